#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab {

// Whether the cell is a value in any of the spellings that TextValues takes, in any dtype.
bool spells_value(std::string_view cell);

// 3c00, or 3f800000: hex digits alone, as many as a pattern of this width has.
bool is_bare_pattern(std::string_view cell, int width);

// Whether it is hex digits that no decimal could be.
bool is_plainly_hex(std::string_view cell);

// Reads the cells of one file, and keeps what shows only in all of them together.
class TextValues {
 public:
  // With `bare_hex`, every cell is a bit pattern with no 0x.
  TextValues(Type dtype, bool bare_hex);

  // Throws the cause and the way out.
  Bits parse(std::string_view cell);

  // Throws if the cells could as well have meant something else. Here and below the text follows the
  // file's name.
  void check_unambiguous() const;

  std::vector<std::string> warnings() const;

 private:
  // What the text of a decimal shows.
  struct Spelling {
    int digits = 0;  // significant, less trailing zeros
    int decimals = 0;
    bool point = false;
    bool exponent = false;
  };

  static Spelling spelling_of(std::string_view number);
  Bits parse_pattern(std::string_view cell, std::string_view digits);
  Bits parse_decimal_comma(std::string_view cell);
  Bits parse_decimal(std::string_view cell, std::string_view number);
  Bits rounded(std::string_view cell, std::string_view number, double value, bool in_range) const;
  void note(std::string_view cell, double value, Bits bits, Spelling spelling);

  Type dtype_;
  Format format_;
  bool bare_hex_;
  uint64_t cells_ = 0;

  uint64_t short_patterns_ = 0;  // of four hex digits
  uint64_t long_patterns_ = 0;
  uint64_t integers_ = 0;
  uint64_t large_integers_ = 0;  // of the size that bit patterns are
  uint64_t pattern_shaped_ = 0;  // decimals that are also bare hex
  uint64_t points_ = 0;
  uint64_t commas_ = 0;
  uint64_t thousands_commas_ = 0;
  std::string first_cell_;
  std::string first_large_integer_;
  std::string first_comma_;

  uint64_t inexact_ = 0;
  uint64_t foreign_ = 0;  // not a value of the dtype, to the digits given
  std::string first_foreign_;
  int most_digits_ = 0;
  int least_decimals_ = std::numeric_limits<int>::max();
  int most_decimals_ = 0;
  double least_inexact_ = std::numeric_limits<double>::infinity();
};

}  // namespace ulplab
