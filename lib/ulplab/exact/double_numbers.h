#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>

#include "ulplab/exact/double_functions.h"
#include "ulplab/exact/functions.h"
#include "ulplab/exact/interval.h"

namespace ulplab::exact {

// The screen's arithmetic. Each operation on doubles returns an interval that holds the exact result.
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

  static I fmod(double a, double b);
  static I call(const RealFunction& f, double x);
  static I call2(const RealFunction2& f, double x, double y);
  static I literal(const std::string& text);
  static bool holds_integer(const I& open) { return !(std::floor(open.lo) + 1 >= open.hi); }
  static I pi() { return beside(std::numbers::pi, 1); }

 private:
  static bool regular(double x) { return std::isfinite(x) && x != 0; }

  // Whether x is so far from overflow and underflow that a double holds a product's rounding error exactly.
  static bool moderate(double x) { return std::abs(x) > 0x1p-900 && std::abs(x) < 0x1p1000; }

  // The interval from `rounded` to the next double in the direction of `error`'s sign, or the point itself if
  // `error` is 0. The code does not branch on that sign, because it is unpredictable.
  static I beside(double rounded, double error) {
    const auto bits = std::bit_cast<int64_t>(rounded);
    const int64_t up = (bits >> 63) | 1;
    return {std::bit_cast<double>(bits - up * static_cast<int64_t>(error < 0)),
            std::bit_cast<double>(bits + up * static_cast<int64_t>(error > 0))};
  }

  // Bounds on a nonzero real number, given its approximation `value`: a result of a function, or one that
  // has overflowed or underflowed.
  static I widened(double value) {
    const double size = std::min(std::abs(value), 0x1p1023);
    const I around{std::max(size - double_error(size), 0.0), std::abs(value) + double_error(size)};
    return std::signbit(value) ? -around : around;
  }
};

}  // namespace ulplab::exact
