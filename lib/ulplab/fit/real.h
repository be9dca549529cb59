#pragma once

#include <boost/multiprecision/mpfr.hpp>
#include <vector>

#include "ulplab/exact/oracle.h"

namespace ulplab::fit {

// The fitter's numbers have 56 digits, and the function is evaluated to 48.
using Real = boost::multiprecision::number<
    boost::multiprecision::mpfr_float_backend<56, boost::multiprecision::allocate_stack>,
    boost::multiprecision::et_off>;
using Reals = std::vector<Real>;

inline constexpr mpfr_prec_t kFunctionBits = 160;

// The function at x, or NaN where it has no value.
template <class Number = Real>
Number real_at(const exact::Expression& function, double x, mpfr_prec_t bits = kFunctionBits) {
  const BigFloat value = approximate(function, x, bits);
  Number f;
  mpfr_set(f.backend().data(), value.get(), MPFR_RNDN);
  return f;
}

// c[0] + c[1] x + ...
template <class Coefficients>
Real horner(const Coefficients& c, const Real& x) {
  Real sum = 0;
  for (auto term = c.rbegin(); term != c.rend(); ++term) {
    sum *= x;
    sum += *term;
  }
  return sum;
}

// sum += factor * vector
inline void add_multiple(Reals& sum, const Real& factor, const Reals& vector) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += factor * vector[i];
}

// The coefficients of a quotient p / q, constant term first. A polynomial's q is 1.
struct Ratio {
  Reals p;
  Reals q = {1};
};

}  // namespace ulplab::fit
