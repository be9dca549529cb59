#pragma once

#include <array>
#include <cmath>

#include "ulplab/exact/functions.h"
#include "ulplab/number/big_float.h"
#include "ulplab/number/rounding.h"

namespace ulplab::exact {

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// The number hi + lo, where lo is far smaller than hi.
struct DoubleDouble {
  double hi = 0;
  double lo = 0;

  // The result of an MPFR function at doubles. `hi` has only this many bits.
  template <class Function, class... Doubles>
  static DoubleDouble of(mpfr_prec_t bits, Function function, Doubles... operands) {
    BigFloat value(0, 128);
    function(value.get(), BigFloat(operands).get()..., MPFR_RNDN);
    BigFloat head(0, bits);
    mpfr_set(head.get(), value.get(), MPFR_RNDN);
    mpfr_sub(value.get(), value.get(), head.get(), MPFR_RNDN);
    return {head.to_double(), value.to_double()};
  }

  double rounded() const { return hi + lo; }
};

// The error is a few times 2^-53 of the product's low part.
inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.hi * b.hi;
  return {product, std::fma(a.hi, b.hi, -product) + (a.hi * b.lo + a.lo * b.hi)};
}

// For |x| below 2^51.
inline double nearest_whole(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

// c[0] + c[1] x + c[2] x^2 + ...
template <size_t kCount>
double polynomial(double x, const std::array<double, kCount>& c) {
  double sum = c[kCount - 1];
#pragma GCC unroll 20
  for (size_t k = 2; k <= kCount; ++k) sum = sum * x + c[kCount - k];
  return sum;
}

}  // namespace ulplab::exact
