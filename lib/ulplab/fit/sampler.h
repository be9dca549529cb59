#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab::fit {

// Evaluates a function at many points of a range. MPFR takes up to a millisecond for erf and erfc, so a
// function that calls them is replaced by an interpolating polynomial, if one matches it to 36 digits.
class Sampler {
 public:
  Sampler(exact::Expression function, double lo, double hi);

  Real at(double x) const;

 private:
  Real interpolated(double x) const;

  exact::Expression function_;
  // The polynomial in Newton's form. If there is none, `nodes_` is empty.
  std::vector<double> nodes_;
  Reals differences_;
  Real largest_ = 0;
};

}  // namespace ulplab::fit
