#include "ulplab/dump/text_cells.h"

#include <algorithm>
#include <utility>

#include "ulplab/base/text.h"

namespace ulplab::dump {

bool starts_with_spreadsheet_error(std::string_view text) {
  if (!text.starts_with('#')) return false;
  const size_t end = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ/0", 1);
  return text.starts_with("#N/A") ||
         (end != std::string_view::npos && end > 2 && (text[end] == '!' || text[end] == '?'));
}

CellScanner::CellScanner(std::string_view delimiters, bool spaces_separate)
    : spaces_separate_(spaces_separate) {
  const auto set = [&](std::string_view characters, Class kind) {
    for (const unsigned char c : characters) classes_.at(c) = kind;
  };
  set(" \t[]", Class::space);
  set(delimiters, Class::delimiter);
  set("\r\n", Class::line_end);
}

CellScanner::Found CellScanner::next(std::string_view& text, bool whole, std::string_view& cell) {
  while (!text.empty()) {
    const Class kind = class_of(text[0]);
    if (kind == Class::line_end) {
      if (text == "\r" && !whole) break;
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
      after_cell_ = false;
      return Found::end_of_line;
    }
    if (kind != Class::plain) {
      text.remove_prefix(1);
      if (kind == Class::delimiter && !std::exchange(after_cell_, false)) return Found::empty_cell;
    } else if (text[0] == '#' && !starts_with_spreadsheet_error(text)) {
      const auto end = std::ranges::find_if(text, [&](char c) { return class_of(c) == Class::line_end; });
      if (end == text.end() && !whole) break;
      text.remove_prefix(end - text.begin());
    } else {
      return take_cell(text, whole, cell);
    }
  }
  return Found::end_of_text;
}

size_t CellScanner::length_of_cell(std::string_view text) const {
  size_t length = 1;
  for (bool quoted = text[0] == '"'; quoted && length < text.size(); ++length) {
    if (class_of(text[length]) == Class::line_end) break;
    // Two quotes stand for one.
    if (text[length] == '"') quoted = length + 1 < text.size() && text[length + 1] == '"' && ++length > 0;
  }
  const Class last_inside = spaces_separate_ ? Class::plain : Class::space;
  while (length < text.size() && class_of(text[length]) <= last_inside) ++length;
  return length;
}

CellScanner::Found CellScanner::take_cell(std::string_view& text, bool whole, std::string_view& cell) {
  const size_t length = length_of_cell(text);
  if (length == text.size() && !whole) return Found::end_of_text;
  cell = text.substr(0, length);
  text.remove_prefix(length);
  if (!spaces_separate_) cell = trim(cell.substr(0, cell.find(" #")));
  if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"')
    cell = trim(cell.substr(1, cell.size() - 2));
  after_cell_ = true;
  return Found::cell;
}

}  // namespace ulplab::dump
