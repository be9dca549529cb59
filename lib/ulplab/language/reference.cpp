#include "ulplab/language/reference.h"

#include <algorithm>
#include <array>

#include "ulplab/base/error.h"
#include "ulplab/number/operands.h"

namespace ulplab::language {
namespace {

constexpr std::array<std::string_view, kMostOperands> kByPosition = {"x", "y", "z", "w"};

// Files name a rounded constant after the exact one, as in `param ln2 = 0.6931`, and are judged by the exact
// one. So no param hides these.
constexpr std::array<std::string_view, 3> kExactConstants = {"pi", "e", "ln2"};

// The names in an expression that are called, or those that are not.
std::vector<std::string_view> names_in(std::string_view text, bool called) {
  std::vector<std::string_view> names;
  for (size_t at = 0; at < text.size();) {
    const bool number = is_decimal_digit(text[at]) || text[at] == '.';
    size_t end = at;
    while (end < text.size() && (is_name_character(text[end]) || (number && text[end] == '.'))) ++end;
    if (!number && end > at && trim(text.substr(end)).starts_with('(') == called)
      names.push_back(text.substr(at, end - at));
    at = std::max(end, at + 1);
  }
  return names;
}

std::vector<std::string_view> values_named_in(std::string_view text) { return names_in(text, false); }

std::string with_replacements(std::string_view text, const exact::Constants& replacements) {
  std::string result;
  const char* done = text.data();
  for (const std::string_view name : values_named_in(text)) {
    const auto found = std::ranges::find(replacements, name, &exact::Constants::value_type::first);
    if (found == replacements.end()) continue;
    result.append(done, name.data());
    result += found->second.starts_with('-') ? fmt::format("({})", found->second) : found->second;
    done = name.data() + name.size();
  }
  return result.append(done, text.data() + text.size());
}

exact::Constants visible(exact::Constants parameters, std::string_view text,
                         const std::vector<std::string>& inputs) {
  std::erase_if(parameters, [&](const auto& parameter) {
    const std::string& name = parameter.first;
    return has_item(kExactConstants, name) || has_item(inputs, name) ||
           (name == trim(text) && has_item(exact::function_names(), name));
  });
  return parameters;
}

}  // namespace

std::vector<std::string_view> names_called_in(std::string_view text) { return names_in(text, true); }

exact::Expression reference_of(std::string_view text, const std::vector<std::string>& inputs,
                               const exact::Constants& parameters) {
  const exact::Constants seen = visible(parameters, text, inputs);
  exact::parse_expression(text, inputs, seen);  // so that an error quotes the text as it is written
  return exact::parse_expression(with_replacements(text, seen), inputs);
}

// With one or two inputs, x and y go by position unless the text also uses a name that only the file has.
GivenReference given_reference(std::string_view text, const std::vector<std::string>& inputs,
                               const exact::Constants& parameters) {
  const std::vector<std::string> positions(kByPosition.begin(), kByPosition.begin() + inputs.size());
  const auto is_own = [&](std::string_view name) {
    return has_item(inputs, name) && !has_item(positions, name) && !has_item(kExactConstants, name);
  };
  if (inputs.size() <= 2 && std::ranges::none_of(values_named_in(text), is_own)) {
    // An input too many is left for the caller to refuse, unless a param has that name.
    std::vector<std::string> all = positions;
    for (size_t i = all.size(); i < kByPosition.size(); ++i) {
      if (std::ranges::count(parameters, kByPosition.at(i), &exact::Constants::value_type::first) > 0) break;
      all.emplace_back(kByPosition.at(i));
    }
    return {reference_of(text, all, parameters), true};
  }
  exact::Constants aliases;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!has_item(inputs, positions[i]) &&
        std::ranges::count(parameters, positions[i], &exact::Constants::value_type::first) == 0)
      aliases.emplace_back(positions[i], inputs[i]);
  }
  exact::Constants known = visible(parameters, text, inputs);
  for (const auto& alias : aliases) known.emplace_back(alias.first, "1");
  exact::parse_expression(text, inputs, known);  // as in reference_of()
  return {reference_of(with_replacements(text, aliases), inputs, parameters), false};
}

std::vector<std::string> misleading_names(std::string_view text, const std::vector<std::string>& inputs,
                                          const exact::Constants& parameters, bool by_position) {
  const std::vector<std::string_view> used = values_named_in(text);
  std::vector<std::string> warnings;
  for (const auto& [name, value] : parameters) {
    if (has_item(kExactConstants, name) && has_item(used, name))
      warnings.push_back(fmt::format(
          "in the exact function, {0} is the constant and not the param; rename the param to use it there",
          name));
  }
  for (size_t i = 0; by_position && i < inputs.size(); ++i) {
    const std::string_view name = kByPosition.at(i);
    if (inputs[i] != name && has_item(inputs, name) && has_item(used, name))
      warnings.push_back(fmt::format("in {}, {} is the {} input, which the file calls {}",
                                     option_text("function"), name, i == 0 ? "first" : "second", inputs[i]));
  }
  return warnings;
}

}  // namespace ulplab::language
