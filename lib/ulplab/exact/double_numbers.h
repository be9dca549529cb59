#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>

#include "ulplab/exact/functions.h"
#include "ulplab/exact/interval.h"

namespace ulplab {

// The screen's numbers: operations on doubles that say on which side the exact result lies.
struct DoubleNumbers {
  using Number = double;
  using I = Interval<double>;

  static I add(double a, double b) {
    const double sum = a + b;
    if (!std::isfinite(sum)) return std::isfinite(a) && std::isfinite(b) ? widened(sum) : I::point(sum);
    const double b_part = sum - a;
    return beside(sum, (a - (sum - b_part)) + (b - b_part));
  }

  static I multiply(double a, double b) {
    const double product = a * b;
    if (!moderate(product)) return regular(a) && regular(b) ? widened(product) : I::point(product);
    return beside(product, std::fma(a, b, -product));
  }

  static I divide(double a, double b) {
    const double quotient = a / b;
    if (!moderate(quotient) || !moderate(a))
      return regular(a) && regular(b) ? widened(quotient) : I::point(quotient);
    return beside(quotient, std::fma(-quotient, b, a) * std::copysign(1.0, b));
  }

  static I call(const RealFunction& f, double x);
  static I call2(const RealFunction2& f, double x, double y);
  static I literal(const std::string& text);
  static bool holds_integer(const I& open) { return !(std::floor(open.lo) + 1 >= open.hi); }
  static I pi() { return beside(std::numbers::pi, 1); }

 private:
  static bool regular(double x) { return std::isfinite(x) && x != 0; }

  // Far enough from the ends of the range that a product's rounding error is a double.
  static bool moderate(double x) { return std::abs(x) > 0x1p-900 && std::abs(x) < 0x1p1000; }

  // The exact result is `rounded` plus something of the sign of `error`, and within a step of it. There
  // is no branch on that sign, which is a coin toss.
  static I beside(double rounded, double error) {
    const auto bits = std::bit_cast<int64_t>(rounded);
    const int64_t up = (bits >> 63) | 1;
    return {std::bit_cast<double>(bits - up * static_cast<int64_t>(error < 0)),
            std::bit_cast<double>(bits + up * static_cast<int64_t>(error > 0))};
  }

  // A real number other than zero, of which `value` is the C library's or an overflowed or underflowed
  // result.
  static I widened(double value) {
    const double size = std::min(std::abs(value), 0x1p1023);
    const I around{std::max(size - library_error(size), 0.0), std::abs(value) + library_error(size)};
    return std::signbit(value) ? -around : around;
  }
};

}  // namespace ulplab
