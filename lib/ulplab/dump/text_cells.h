#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ulplab::dump {

// Cuts text into cells and lines. Brackets count as spaces, double quotes hold a cell together, and # starts
// a comment.
class CellScanner {
 public:
  enum class Found { cell, empty_cell, end_of_line, end_of_text };

  // Each of `delimiters` ends a cell, even an empty one. With `spaces_separate`, spaces also end a cell.
  CellScanner(std::string_view delimiters, bool spaces_separate);

  // Removes the next token from `text`. Unless `text` is `whole`, a token that may be cut off is left in it.
  Found next(std::string_view& text, bool whole, std::string_view& cell);

 private:
  enum class Class : uint8_t { plain, space, delimiter, line_end };

  Class class_of(char c) const { return classes_[static_cast<unsigned char>(c)]; }
  size_t length_of_cell(std::string_view text) const;
  Found take_cell(std::string_view& text, bool whole, std::string_view& cell);

  std::array<Class, 256> classes_{};
  bool spaces_separate_;
  bool after_cell_ = false;  // whether a cell has been read and its delimiter has not
};

// Recognises #N/A, #DIV/0! and the like, which take the place of a value and are not comments.
bool starts_with_spreadsheet_error(std::string_view text);

}  // namespace ulplab::dump
