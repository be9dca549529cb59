#pragma once

#include <mpfr.h>

#include <span>

// The screen's elementary functions. They use only IEEE 754's correctly rounded operations and constants from
// MPFR, so their bits and their error are the same with any C library. Each has the special values of C's.
//
// The comments derive each relative error in units of u = 2^-53, the error of one rounding. All are within
// kDoubleError, apart from 2^-1000 where the result underflows.

namespace ulplab::exact {

inline constexpr double kDoubleError = 0x1p-49;  // 16 u

// A bound on the error of `value`, which one of these functions gave.
constexpr double double_error(double value) {
  return (value < 0 ? -value : value) * kDoubleError + 0x1p-1000;
}

namespace doubles {

// An MPFR function's result, rounded to nearest.
double from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x);

// In exponentials.cpp.
double exp(double x);
double exp2(double x);
double exp10(double x);
double expm1(double x);
double log(double x);
double log2(double x);
double log10(double x);
double log1p(double x);
double pow(double x, double y);
double cbrt(double x);
double sinh(double x);
double cosh(double x);
double tanh(double x);
double asinh(double x);
double acosh(double x);
double atanh(double x);
double erf(double x);
double erfc(double x);

// In angles.cpp.
double sin(double x);
double cos(double x);
double tan(double x);
double sinpi(double x);
double cospi(double x);
double tanpi(double x);
double asin(double x);
double acos(double x);
double atan(double x);
double atan2(double y, double x);
double hypot(double x, double y);

// These give the same bits as sin(), cos() and tan().
void sin_of_each(std::span<const double> x, double* y);
void cos_of_each(std::span<const double> x, double* y);
void tan_of_each(std::span<const double> x, double* y);

// sin(x + eighths pi/4 + phase), for a finite x above 1 and |phase| below 2^-11. It is within 14 u of itself,
// 4 u of the phase, and 2^-68.
double sin_beyond(double x, int eighths, double phase);

}  // namespace doubles
}  // namespace ulplab::exact
