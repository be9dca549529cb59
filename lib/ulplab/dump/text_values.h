#pragma once

#include <string>
#include <string_view>

#include "ulplab/dump/doubts.h"
#include "ulplab/dump/text_digits.h"

namespace ulplab::dump {

// Whether the cell is a value in any of the spellings that TextValues takes, in any dtype.
bool spells_value(std::string_view cell);

// Whether the cell is exactly the hex digits of a pattern of this width, such as 3c00 or 3f800000.
bool is_bare_pattern(std::string_view cell, int width);

// Whether the cell is a bare 16-bit or 32-bit pattern that cannot also be read as a decimal.
bool is_plainly_hex(std::string_view cell);

// Parses the cells of one file, and keeps statistics to find problems that no single cell shows.
class TextValues {
 public:
  // With `bare_hex`, every cell is a bit pattern with no 0x. `may_be_typed` is as in DigitCheck.
  TextValues(Type dtype, bool bare_hex, bool may_be_typed);

  // The error that this throws gives the cause and the way out. The caller adds the file and the line.
  Bits parse(std::string_view cell);

  // Throws if the cells as a whole are ambiguous. The caller puts the file's name before this error's text.
  void check_unambiguous() const;

  // `advice` says how to keep every bit. By default it is to print more digits.
  Doubts doubts(std::string advice = "") const;

  uint64_t cells() const { return cells_; }

  // Whether exactly this many cells are integers, and some are other decimals.
  bool has_decimals_beside(uint64_t integers) const { return integers_ == integers && decimals_ > integers; }

 private:
  Bits parse_pattern(std::string_view cell, std::string_view digits);
  Bits parse_whole(std::string_view cell) const;
  Bits parse_decimal_comma(std::string_view cell);
  Bits parse_decimal(std::string_view cell, std::string_view number);
  Bits rounded(std::string_view cell, std::string_view number, double value, bool in_range) const;
  void note(std::string_view cell, double value, Bits bits, const DecimalSpelling& spelling);

  Type dtype_;
  Format format_;
  bool bare_hex_;
  uint64_t cells_ = 0;

  uint64_t short_patterns_ = 0;  // of four hex digits
  uint64_t long_patterns_ = 0;
  uint64_t decimals_ = 0;
  uint64_t integers_ = 0;
  uint64_t large_integers_ = 0;  // large enough to be bit patterns
  uint64_t pattern_shaped_ = 0;  // decimals that are also bare hex
  uint64_t points_ = 0;
  uint64_t commas_ = 0;
  uint64_t thousands_commas_ = 0;
  std::string first_cell_;
  std::string first_large_integer_;
  std::string first_comma_;

  uint64_t foreign_ = 0;  // cells that match no value of the dtype, to the digits given
  std::string first_foreign_;
  DigitCheck digits_;
};

}  // namespace ulplab::dump
