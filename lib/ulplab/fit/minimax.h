#pragma once

#include <vector>

#include "ulplab/fit/curve.h"
#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

struct Minimax {
  Reals free;              // the coefficients of the form's free terms
  double error = 0;        // over the whole range
  double lower_bound = 0;  // no polynomial of the form does better
  bool converged = false;  // whether the error agrees with the lower bound
};

// The curve's samples as points for the exchange, in order of increasing u.
std::vector<Point> points_of(const SampledCurve& curve, const FitRequest& form);

// All coefficients up to the degree: the pinned ones, the free ones, and zeros for absent terms.
Reals with_pinned(const FitRequest& form, const Reals& free);

// Remez's exchange over the whole range. Error peaks between the samples are added until none is higher.
Minimax minimax(SampledCurve& curve, const FitRequest& form);

}  // namespace ulplab::fit
