#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab {

// Gives a function at many points of a range. MPFR takes up to a millisecond for erf and erfc, so a function
// that calls one is replaced by a polynomial that matches it to 36 digits, if one does.
class Sampler {
 public:
  Sampler(Expression function, double lo, double hi);

  Real at(double x) const;

 private:
  Real interpolated(double x) const;

  Expression function_;
  // Newton's form of the polynomial, or nothing.
  std::vector<double> nodes_;
  Reals differences_;
  Real largest_ = 0;
};

}  // namespace ulplab
