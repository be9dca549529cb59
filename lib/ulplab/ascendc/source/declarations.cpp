#include "ulplab/ascendc/source/declarations.h"

#include <algorithm>
#include <utility>

#include "ulplab/base/text.h"

namespace ulplab::ascendc {
namespace {

using Tokens = std::vector<Token>;

bool is_attribute(std::string_view word) {
  return is_one_of(word, {"__attribute__", "alignas", "__declspec"});
}

// The variables of tokens [begin, end), with commas between them. With `share_type`, as in `int a, b`.
std::vector<Variable> variables_in(const Tokens& tokens, size_t begin, size_t end, bool share_type) {
  std::vector<Variable> variables;
  Variable next;
  const auto finish = [&] {
    if (next.type.empty()) std::swap(next.type, next.name);
    if (!next.type.empty() && (next.type != "void" || next.pointer)) variables.push_back(next);
    next = {share_type ? next.type : "", ""};
  };
  for (size_t i = begin; i < end; ++i) {
    const std::string_view text = tokens[i].text;
    if (text == ",") {
      finish();
    } else if (is_one_of(text, {"(", "[", "{"}) || (text == "<" && !next.initialised)) {
      next.array = next.array || (text == "[" && !next.initialised);
      next.initialised = next.initialised || text == "{";
      i = closing(tokens, i);
    } else if (next.initialised || is_attribute(text) ||
               is_one_of(text, {"const", "volatile", "__restrict", "__restrict__"})) {
      continue;
    } else if (tokens[i].is_word()) {
      next.type = std::exchange(next.name, text == "class" ? "typename" : text);
    } else {
      next.pointer = next.pointer || text == "*";
      next.initialised = text == "=" || text == ".";  // a pack needs no argument either
    }
  }
  finish();
  return variables;
}

// The public data members of the class whose body opens at `open`.
std::vector<Variable> members_in(const Tokens& tokens, size_t open, bool is_public) {
  std::vector<Variable> members;
  const size_t end = closing(tokens, open);
  size_t start = open + 1;
  bool is_data = true;
  bool assigned = false;
  for (size_t i = start; i < end; ++i) {
    const std::string_view text = tokens[i].text;
    bool ends = text == ";";
    if (text == ":" && is_one_of(tokens[i - 1].text, {"public", "private", "protected"})) {
      is_public = tokens[i - 1].text == "public";
      is_data = false;
      ends = true;
    } else if (is_one_of(text, {"(", "{"})) {
      if (text == "(" && !assigned && !is_attribute(tokens[i - 1].text)) is_data = false;
      i = closing(tokens, i);
      ends = text == "{" && !is_data;
    } else if (text == "=") {
      assigned = true;
    } else if (!assigned && is_one_of(text, {"static", "using", "typedef", "enum", "struct", "class", "union",
                                             "friend", "operator", ":"})) {
      is_data = false;
    }
    if (!ends) continue;
    if (is_data && is_public)
      std::ranges::copy(variables_in(tokens, start, i, true), std::back_inserter(members));
    start = i + 1;
    is_data = true;
    assigned = false;
  }
  std::erase_if(members, [](const Variable& member) { return member.name.empty() || member.pointer; });
  return members;
}

class DeclarationReader {
 public:
  explicit DeclarationReader(const Tokens& tokens) : tokens_(tokens) {}

  Declarations read() {
    size_t start = 0;
    for (size_t i = 0; i < tokens_.size(); ++i) {
      const std::string_view text = tokens_[i].text;
      if (text == "(") i = closing(tokens_, i);
      if (text == "}" && !scopes_.empty()) scopes_.pop_back();
      if (text == "=" && i > 0 && scopes_.empty()) found_.globals.insert(tokens_[i - 1].text);
      if (text == ";") alias(start, i);
      if (text == "{") i = body(start, i);
      if (is_one_of(text, {";", "{", "}"})) start = i + 1;
    }
    return std::move(found_);
  }

 private:
  size_t find(size_t begin, size_t end, std::initializer_list<std::string_view> words) const {
    while (begin < end && !is_one_of(tokens_[begin].text, words)) ++begin;
    return begin;
  }

  std::string scope() const { return "::" + join(scopes_, ""); }

  // What tokens [start, open) begin. Returns the last token that it has dealt with.
  size_t body(size_t start, size_t open) {
    if (const size_t word = find(start, open, {"namespace"}); word < open) {
      std::string name;
      for (size_t i = word + 1; i < open; ++i) name += tokens_[i].text;
      scopes_.push_back(name.empty() ? "" : name + "::");
      return open;
    }
    if (open > start && tokens_[open - 1].text.starts_with('"')) {
      scopes_.emplace_back();
      return open;
    }
    const size_t head = tokens_[start].text == "template" ? closing(tokens_, start + 1) + 1 : start;
    if (head + 1 < open && is_one_of(tokens_[head].text, {"struct", "class"}) &&
        is_one_of(tokens_[head + 2].text, {"{", ":", "final"}))
      found_.classes.insert(tokens_[head + 1].text);
    if (find(start, open, {kEntryMark}) < open) {
      entry(start, open);
    } else if (const size_t word = find(start, open, {"struct", "class", "template", "enum"});
               word < open && is_one_of(tokens_[word].text, {"struct", "class"})) {
      record(word, open);
    } else if (launches(start, open)) {
      found_.launchers.insert(open);
    }
    return closing(tokens_, open);
  }

  void alias(size_t start, size_t end) {
    if (find(start, end, {"*"}) == end) return;
    if (tokens_[start].text == "using") pointer_types_.insert(tokens_[start + 1].text);
    if (tokens_[start].text == "typedef") pointer_types_.insert(tokens_[end - 1].text);
  }

  // Whether it is a function that is main, launches a kernel, or calls the runtime or the host's API.
  bool launches(size_t start, size_t open) const {
    if (open == start || tokens_[open - 1].text != ")") return false;
    if (find(start, open, {"main"}) < open) return true;
    for (size_t i = start, end = closing(tokens_, open); i < end; ++i) {
      const std::string_view text = tokens_[i].text;
      if (reads(tokens_, i, {"<", "<", "<"}) || text.starts_with("aclrt") ||
          text.starts_with("PlatformAscendC") || reads(tokens_, i, {"gert", "::"}) ||
          reads(tokens_, i, {"ge", "::", "Shape"}) || text == "TensorShape" ||
          is_one_of(text,
                    {"aclInit", "SaveToBuffer", "aclFloat16ToFloat", "ACLRT_LAUNCH_KERNEL", "ICPU_RUN_KF"}))
        return true;
    }
    return false;
  }

  void entry(size_t start, size_t open) {
    EntryPoint entry;
    if (const size_t word = find(start, open, {"template"}); word + 1 < open) {
      start = closing(tokens_, word + 1);
      entry.template_parameters = variables_in(tokens_, word + 2, start, false);
    }
    size_t list = find(start, open, {"("});
    while (list < open && is_attribute(tokens_[list - 1].text))
      list = find(closing(tokens_, list), open, {"("});
    if (list >= open) return;
    const Token& name = tokens_[list - 1];
    entry.name = name.text;
    entry.scope = scope();
    entry.parameters = variables_in(tokens_, list + 1, closing(tokens_, list), false);
    for (Variable& parameter : entry.parameters) {
      parameter.pointer = parameter.pointer || pointer_types_.contains(parameter.type);
      parameter.of_record = find_named(found_.records, parameter.type) != nullptr;
    }
    entry.file = path_of(name);
    entry.line = name.line;
    entry.at = list - 1;
    found_.entries.push_back(std::move(entry));
  }

  void record(size_t word, size_t open) {
    Record record{"", scope(), {}};
    const size_t colon = find(word, open, {":"});
    for (size_t i = word + 1; i < colon; ++i) {
      if (tokens_[i].text == "(") i = closing(tokens_, i);
      if (i < colon && tokens_[i].is_word() && !is_attribute(tokens_[i].text) && tokens_[i].text != "final")
        record.name = tokens_[i].text;
    }
    const size_t after = closing(tokens_, open) + 1;
    if (word > 0 && tokens_[word - 1].text == "typedef" && after < tokens_.size())
      record.name = tokens_[after].text;
    for (size_t i = colon; i < open; ++i) {
      if (const Record* base = find_named(found_.records, tokens_[i].text)) record.members = base->members;
    }
    std::ranges::copy(members_in(tokens_, open, tokens_[word].text == "struct"),
                      std::back_inserter(record.members));
    for (size_t i = open; i < after; ++i)
      record.has_constructor =
          record.has_constructor || (reads(tokens_, i, {record.name, "("}) && !reads(tokens_, i + 2, {")"}));
    if (!record.name.empty()) found_.records.push_back(std::move(record));
  }

  const Tokens& tokens_;
  std::vector<std::string> scopes_;
  std::set<std::string_view> pointer_types_;
  Declarations found_;
};

}  // namespace

Declarations declarations_in(const Tokens& tokens) { return DeclarationReader(tokens).read(); }

}  // namespace ulplab::ascendc
