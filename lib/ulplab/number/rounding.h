#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

// The modes of Ascend's Cast: to nearest with ties to even, to nearest with ties away from zero, down, up,
// toward zero, and to the odd neighbour.
enum class Rounding : uint8_t { rint, round, floor, ceil, trunc, odd };

inline constexpr std::array kRoundings = {Rounding::rint, Rounding::round, Rounding::floor,
                                          Rounding::ceil, Rounding::trunc, Rounding::odd};

std::string_view name_of(Rounding mode);
Rounding parse_rounding(std::string_view name);

// A format's own way of rounding to nearest: ties go away from zero in HiFloat8, and elsewhere to even.
constexpr Rounding nearest_mode(Format format) {
  return format.is_tapered() ? Rounding::round : Rounding::rint;
}

// Whether this mode takes a number far beyond the finite values to an infinity, and not to the last of them.
constexpr bool rounds_outward(Rounding mode, bool negative) {
  return mode == Rounding::rint || mode == Rounding::round ||
         mode == (negative ? Rounding::floor : Rounding::ceil);
}

// Rounds once. Overflow follows IEEE 754, but saturates in a format with no infinity. NaN becomes the
// positive quiet NaN, or the integer 0. A bool is true for all but zero.
//
// A value that no double holds rounds correctly through its *odd double*: of its two neighbouring doubles,
// the one whose last bit is set. That keeps it off every tie and every value of a narrower format.
Bits round_to(Format format, double value, Rounding mode);
inline Bits round_to(Format format, double value) { return round_to(format, value, nearest_mode(format)); }

// Whether the value is infinite, or rounds to a number beyond the format's finite ones. Nothing overflows a
// bool.
bool overflows(Format format, double value, Rounding mode);
inline bool overflows(Format format, double value) { return overflows(format, value, nearest_mode(format)); }

// Whether every value of `narrow` is one of `wide`.
bool holds_all(Format wide, Format narrow);

// The integral double next to `value` in this mode.
double round_to_integral(double value, Rounding mode);

// Knuth's two-sum: a + b is exactly the first plus the second, unless it overflows.
constexpr std::pair<double, double> two_sum(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

// The odd double of a + b.
double odd_sum(double a, double b);

}  // namespace ulplab::inline number
