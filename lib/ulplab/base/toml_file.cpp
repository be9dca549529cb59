#include "ulplab/base/toml_file.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::inline base {

toml::table parse_toml(std::string_view text, const std::string& file) {
  // The parser recurses once for each part of a dotted key.
  constexpr size_t kMostDotsInALine = 1000;
  const std::vector<std::string> lines = split(text, "\n");
  for (size_t i = 0; i < lines.size(); ++i) {
    if (static_cast<size_t>(std::ranges::count(lines[i], '.')) > kMostDotsInALine)
      fail("{}:{}: the line has more than {} dots", printable(file), i + 1, kMostDotsInALine);
  }
  try {
    toml::table table = toml::parse(text, std::string_view(file));
    if (const toml::node* schema = table.get("schema");
        schema != nullptr && schema->value_exact<int64_t>() != 1) {
      fail_at(*schema, "this version of ulplab reads schema = 1 only");
    }
    return table;
  } catch (const toml::parse_error& error) {
    fail_at(error.source(), error.description());
  }
}

void fail_at(const toml::source_region& place, std::string_view cause) {
  fail("{}:{}:{}: {}", printable(place.path ? *place.path : ""), place.begin.line, place.begin.column,
       printable(cause));
}

void check_keys(const toml::table& table, std::string_view kind, const std::vector<std::string>& known) {
  for (const auto& [key, value] : table) {
    if (!has_item(known, key.str())) fail_at(key.source(), unknown_name(kind, key.str(), known));
  }
}

const toml::table& as_table(const toml::node& node, std::string_view key) {
  if (!node.is_table()) fail_at(node, fmt::format("{} must be a table", key));
  return *node.as_table();
}

std::string as_string(const toml::node& node, std::string_view key) {
  if (!node.is_string()) fail_at(node, fmt::format("{} must be a string in quotes", key));
  return node.as_string()->get();
}

bool as_bool(const toml::node& node, std::string_view key) {
  if (!node.is_boolean()) fail_at(node, fmt::format("{} must be true or false", key));
  return node.as_boolean()->get();
}

double as_number(const toml::node& node, std::string_view key, double least, double most) {
  const auto number = node.value<double>();
  if (!number || !(*number >= least && *number <= most))
    fail_at(node, fmt::format("{} must be a number from {} to {}", key, least, most));
  return *number;
}

int64_t as_integer(const toml::node& node, std::string_view key, int64_t least, int64_t most) {
  const auto number = node.is_number() ? node.value<int64_t>() : std::nullopt;
  if (!number || *number < least || *number > most)
    fail_at(node, fmt::format("{} must be a whole number from {} to {}", key, least, most));
  return *number;
}

std::vector<std::string> as_strings(const toml::node& node, std::string_view key) {
  if (!node.is_array()) return {as_string(node, key)};
  return mapped(*node.as_array(), [&](const toml::node& item) { return as_string(item, key); });
}

}  // namespace ulplab::inline base
