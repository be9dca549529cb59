#pragma once

#include <array>
#include <string_view>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

// The modes of Ascend's Cast: to nearest with ties to even, to nearest with ties away from zero, down, up,
// toward zero, and to the odd neighbour.
enum class Rounding : uint8_t { rint, round, floor, ceil, trunc, odd };

inline constexpr std::array kRoundings = {Rounding::rint, Rounding::round, Rounding::floor,
                                          Rounding::ceil, Rounding::trunc, Rounding::odd};

std::string_view name_of(Rounding mode);
Rounding parse_rounding(std::string_view name);

// Rounds once. Overflow follows IEEE 754, and NaN becomes the positive quiet NaN.
//
// A value that no double holds rounds correctly through its *odd double*: of its two neighbouring doubles,
// the one whose last bit is set. That keeps it off every tie and every value of a narrower format.
Bits round_to(Format format, double value, Rounding mode = Rounding::rint);

// The integral double next to `value` in this mode.
double round_to_integral(double value, Rounding mode);

// The odd double of a + b.
double odd_sum(double a, double b);

}  // namespace ulplab::inline number
