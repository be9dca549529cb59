#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab {

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

// The trimmed pieces between separators, empty ones included.
std::vector<std::string> split(std::string_view text, std::string_view separator);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The text with control characters and invalid UTF-8 written as \xNN, so that it stays on one line.
std::string printable(std::string_view text);

// A user's text for a message: printable, shortened, in single quotes.
std::string in_quotes(std::string_view text);

// The whole text as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

// 1234567 as "1,234,567".
std::string with_commas(uint64_t count);

// The `name` member of every row of a table.
template <class Rows>
std::vector<std::string> names_of(const Rows& rows) {
  std::vector<std::string> names;
  names.reserve(std::size(rows));
  for (const auto& row : rows) names.emplace_back(row.name);
  return names;
}

// The row of a table with this `name`, or null.
template <class Rows>
auto find_named(const Rows& rows, std::string_view name) -> decltype(&*std::begin(rows)) {
  for (const auto& row : rows) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace ulplab
