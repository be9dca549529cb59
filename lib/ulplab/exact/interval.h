#pragma once

#include <cmath>

namespace ulplab::exact {

// What is known of an exact value. One of:
//  - a *point*, lo == hi: exactly that number, signed zero, infinity or NaN;
//  - an *open* interval, lo < hi: a real number strictly between the ends, which may be infinite;
//  - *unknown*, lo > hi.
// Open ends decide the rounding on plateaus: tanh(1e30) is known to be below 1, whatever the precision.
template <class T>
struct Interval {
  T lo;
  T hi;

  static Interval point(const T& value) { return {value, value}; }
  static Interval unknown() { return {T(1), T(0)}; }

  bool is_open() const { return lo < hi; }
  bool is_unknown() const { return lo > hi; }
  bool is_point() const { return !is_open() && !is_unknown(); }
  bool is_nan() const {
    using std::isnan;
    return isnan(lo);
  }

  // Whether it is a zero, an infinity or NaN.
  bool is_special() const {
    using std::isinf;
    return is_point() && (lo == 0.0 || isinf(lo) || is_nan());
  }

  bool straddles_zero() const { return lo < 0.0 && hi > 0.0; }

  // The interval must not straddle zero.
  bool is_negative() const {
    using std::signbit;
    return is_open() ? lo < 0.0 : signbit(lo);
  }

  // The absolute value. The interval must not straddle zero.
  Interval magnitude() const {
    using std::abs;
    return is_negative() ? Interval{abs(hi), abs(lo)} : Interval{abs(lo), abs(hi)};
  }

  Interval operator-() const { return {-hi, -lo}; }
};

}  // namespace ulplab::exact
