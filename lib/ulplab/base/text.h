#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/base/lists.h"

namespace ulplab::inline base {

using Words = std::vector<std::string>;

constexpr bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr bool is_name_character(char c) { return is_ascii_letter(c) || is_decimal_digit(c) || c == '_'; }

std::string_view trim(std::string_view text);

std::string lower_case(std::string_view text);

// The trimmed pieces between separators, empty ones included.
Words split(std::string_view text, std::string_view separator);

std::string join(const Words& parts, std::string_view separator);

// "a", "a and b", or "a, b and c".
std::string joined_with_and(const Words& parts);
std::string joined_with_or(const Words& parts);

// Appends a word, unless it is empty or in the list already.
void add_new(Words& words, const std::string& word);

// The text with control characters and invalid UTF-8 written as \xNN, so that it stays on one line.
std::string printable(std::string_view text);

// A user's text for a message: printable, shortened, in single quotes.
std::string in_quotes(std::string_view text);

// The whole text as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

// 1234567 as "1,234,567".
std::string with_commas(uint64_t count);

// "1 value", "1,024 values"
std::string count_text(uint64_t count, std::string_view noun);

// The `name` member of every row of a table.
template <class Rows>
Words names_of(const Rows& rows) {
  return mapped(rows, [](const auto& row) { return std::string(row.name); });
}

// The keys of a map.
Words keys_of(const auto& map) {
  return mapped(map, [](const auto& entry) { return std::string(entry.first); });
}

// The row of a table with this `name`, or null.
template <class Rows>
auto find_named(const Rows& rows, std::string_view name) -> decltype(&*std::begin(rows)) {
  for (const auto& row : rows) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace ulplab::inline base
