#include "ulplab/ascendc/source/host_program.h"

#include <algorithm>
#include <cstdlib>

#include "ulplab/base/error.h"

namespace ulplab::ascendc {
namespace {

// How many a tiling function may read by position where no definition names them.
constexpr int kUndefinedAttributes = 32;

std::optional<std::string> item_as(std::string_view type, const std::string& item) {
  if (type == "bool") {
    const std::string word = lower_case(item);
    if (word == "true" || word == "1") return "1";
    if (word == "false" || word == "0") return "0";
    return {};
  }
  if (type == "int") return parse_integer(item) ? std::optional(item) : std::nullopt;
  char* end = nullptr;
  std::strtof(item.c_str(), &end);
  return !item.empty() && *end == '\0' ? std::optional(item) : std::nullopt;
}

// A list may stand in brackets, and have commas, semicolons or spaces between its items.
std::optional<std::string> value_as(std::string_view type, std::string value) {
  if (type == "string") return value;
  if (!type.starts_with("list_")) return item_as(type, std::string(trim(value)));
  std::ranges::replace_if(
      value, [](char c) { return std::string_view("[]{},;").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> items;
  for (const std::string& piece : split(value, " ")) {
    if (piece.empty()) continue;
    const std::optional<std::string> item = item_as(type.substr(type.find('_') + 1), piece);
    if (!item) return {};
    items.push_back(*item);
  }
  return join(items, ",");
}

std::string type_of(const std::string& value) {
  for (const char* type : {"int", "float", "bool", "list_int", "list_float"}) {
    if (value_as(type, value)) return type;
  }
  return "string";
}

}  // namespace

std::vector<Attribute> attributes_with(const Host& host, const std::map<std::string, std::string>& typed) {
  std::vector<Attribute> attributes = host.attributes;
  const bool defined = !host.inputs.empty() || !host.outputs.empty();
  for (int i = 0; !defined && i < kUndefinedAttributes; ++i) attributes.push_back({std::to_string(i), ""});
  for (const auto& [name, value] : typed) {
    const auto attribute = std::ranges::find(attributes, name, &Attribute::name);
    if (attribute == attributes.end()) {
      if (!defined)
        fail("{} has no definition to name its attributes; pass {} and so on", host.name,
             option_text("attr", "0=VALUE"));
      if (attributes.empty())
        fail("{} has no attributes; leave out {} {}", host.name, option_text("attr"), in_quotes(name));
      fail("{}: {}", host.name, unknown_name("attribute", name, names_of(attributes)));
    }
    if (!defined) attribute->type = type_of(value);
    if (!value_as(attribute->type, value))
      fail("the attribute {} of {} is of type {}, and {} is not", printable(name), host.name, attribute->type,
           in_quotes(value));
    attribute->default_value = value;
  }
  return attributes;
}

std::string machine_text(const Attribute& attribute) {
  return attribute.default_value ? value_as(attribute.type, *attribute.default_value).value_or("") : "";
}

}  // namespace ulplab::ascendc
