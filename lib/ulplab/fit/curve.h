#pragma once

#include <map>

#include "ulplab/fit/real.h"

namespace ulplab::fit {

// Samples of a function over a range, denser where it bends. Polynomials are measured against them.
class SampledCurve {
 public:
  // Sampled in place of 0, where a function may be 0/0.
  static constexpr double kNearZero = 0x1p-400;

  struct Peak {
    double x = 0;
    double error = 0;
  };

  // Throws where the function has no real value.
  SampledCurve(exact::Expression function, double lo, double hi, bool relative);

  // The function at each point.
  const std::map<double, Real>& values() const { return values_; }

  // The function at x, or where it is 0/0, its limit.
  Real at(double x) const;

  // The error of the polynomial 0.
  double scale() const { return relative_ ? 1 : largest_; }

  // The size of error that the working precision cannot tell from zero.
  double noise() const { return scale() * 1e-36; }

  // The polynomial's largest error, also between the points. The peaks that it finds are added as points.
  Peak worst(const Reals& coefficients);

 private:
  double off_zero(double x) const;
  void add(double x);
  double error(const Reals& coefficients, double x, const Real& f) const;

  exact::Expression function_;
  double lo_;
  double hi_;
  bool relative_;
  double largest_ = 0;
  std::map<double, Real> values_;
};

}  // namespace ulplab::fit
