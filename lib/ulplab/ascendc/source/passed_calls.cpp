#include "ulplab/ascendc/source/passed_calls.h"

#include <fmt/format.h>

#include <set>

namespace ulplab::ascendc {
namespace {

using Tokens = std::vector<Token>;
using NameSet = std::set<std::string_view>;

// Those whose first parameter is a local tensor.
NameSet functions_in(std::string_view headers) {
  constexpr std::string_view kList = "(const LocalTensor<";
  NameSet names;
  for (size_t at = headers.find(kList); at != std::string_view::npos; at = headers.find(kList, at + 1)) {
    const size_t start = headers.rfind(' ', at) + 1;
    names.insert(headers.substr(start, at - start));
  }
  return names;
}

// The bracket that the token stands within, or the end of the statement before it.
std::string_view enclosing(const Tokens& tokens, size_t at) {
  for (int depth = 0; at-- > 0;) {
    if (is_one_of(tokens[at].text, {")", "}"})) ++depth;
    if (is_one_of(tokens[at].text, {"(", "{"}) && depth-- == 0) return tokens[at].text;
    if (depth == 0 && is_one_of(tokens[at].text, {";", "<"})) return tokens[at].text;
  }
  return ";";
}

// Whether the operator declares something of this name here: a type, a function, a variable or an enumerator.
bool declares(const Tokens& tokens, size_t at) {
  const Token& before = tokens[at - 1];
  if (before.is_word()) return before.text != "return";
  if (is_one_of(before.text, {",", "{"}))
    return !is_one_of(tokens[at + 1].text, {"<", "("}) && is_one_of(enclosing(tokens, at), {"{", ";"});
  return is_one_of(before.text, {">", "*"}) || (before.text == "&" && tokens[at - 2].is_word());
}

// One for each template argument of tokens (open, close). Only isSetMask and its like are no types.
std::vector<std::string_view> kinds_of(const Tokens& tokens, size_t open, size_t close) {
  std::vector<std::string_view> kinds;
  for (size_t i = open; i < close; ++i) {
    if (i > open && tokens[i].text == "<") i = closing(tokens, i);
    if (i != open && tokens[i].text != ",") continue;
    kinds.emplace_back(is_one_of(tokens[i + 1].text, {"true", "false", "isSetMask"}) ? "bool" : "class");
  }
  return kinds;
}

PassedCall stand_in(size_t first, size_t last, const Token& name,
                    const std::vector<std::string_view>& kinds) {
  std::string parameters;
  std::vector<std::string> arguments;
  for (const std::string_view kind : kinds) {
    arguments.push_back(fmt::format("P{}_", arguments.size()));
    parameters += fmt::format("{} {}, ", kind, arguments.back());
  }
  const std::string own = fmt::format("ulplab_passed_{}", last);
  const std::string head =
      fmt::format("template <{}class... Types_> void {}(Types_... all)", parameters, own);
  return {first, last, " ::" + own, head + ";",
          fmt::format("#line {} \"{}\"\n{} {{ AscendC::{}<{}>(all...); }}\n", name.line, name.file, head,
                      name.text, fmt::join(arguments, ", "))};
}

}  // namespace

std::vector<PassedCall> passed_calls(const Tokens& tokens, std::string_view headers) {
  const NameSet functions = functions_in(headers);
  NameSet own;
  std::vector<PassedCall> found;
  for (size_t i = 3; i + 2 < tokens.size(); ++i) {
    if (!functions.contains(tokens[i].text)) continue;
    if (declares(tokens, i)) own.insert(tokens[i].text);
    size_t first = reads(tokens, i - 2, {"AscendC", "::"}) ? i - 2 : i;
    if (first < i && tokens[first - 1].text == "::") --first;
    const size_t end = tokens[i + 1].text == "<" ? closing(tokens, i + 1) : i;
    if (end + 1 < tokens.size() && is_one_of(tokens[end + 1].text, {",", ")", ";", ">", "}"}) &&
        is_one_of(tokens[first - 1].text, {"(", ",", "<", "=", "&", "{", "return"}))
      found.push_back(stand_in(first, i, tokens[i], kinds_of(tokens, i + 1, end)));
  }
  std::erase_if(found, [&](const PassedCall& call) {
    return call.first == call.last && own.contains(tokens[call.last].text);
  });
  return found;
}

}  // namespace ulplab::ascendc
