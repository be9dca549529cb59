#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/number/format.h"

namespace ulplab::dump {

// How a decimal was written.
struct DecimalSpelling {
  explicit DecimalSpelling(std::string_view number);

  int digits = 0;    // significant digits, without trailing zeros
  int order = 0;     // the least power of ten that is above its size
  int decimals = 0;  // the places that it reaches after the point, with its exponent applied
  int padded = 0;    // significant digits, with trailing zeros
  bool point = false;
  bool exponent = false;
};

// Finds out whether the decimals of a file were printed with enough digits to tell the dtype's values apart.
//
// One cell does not show this, since 0.1 is both a rounded number and the shortest name of one value. So the
// printer is taken to keep as many digits, and as many decimals, as any cell of the file has.
class DigitCheck {
 public:
  // With `may_be_typed`, a few short decimals are taken to be meant as they are written.
  DigitCheck(Format format, bool may_be_typed);

  // `value` is the cell's own, and `error` its distance from the nearest value of the dtype.
  void see(std::string_view cell, const DecimalSpelling& spelling, double value, double error);

  // A cell that may have been printed from another value than the nearest, if there is one.
  std::optional<std::string> doubtful_cell() const;

 private:
  struct Least {
    double size = std::numeric_limits<double>::infinity();
    std::string cell{};

    void see(double candidate, std::string_view text);
  };

  bool lacks_digits() const;
  bool lacks_decimals() const;

  Format format_;
  bool may_be_typed_;
  int most_digits_ = 0;
  int most_decimals_ = std::numeric_limits<int>::min();
  int least_decimals_ = std::numeric_limits<int>::max();
  bool exponents_ = false;
  Least ulp_;

  // The rest is of the cells that are not exact. A relative figure is in units of ten to the cell's order.
  uint64_t inexact_ = 0;
  std::vector<uint64_t> by_binade_;  // from emin up
  Least inexact_ulp_;
  Least relative_ulp_;
  double most_relative_error_ = 0;
  double widest_ulp_ = 0;  // among those with the most decimals
};

}  // namespace ulplab::dump
