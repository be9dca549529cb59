#pragma once

#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

// The best quotient on a grid. Its denominator is positive at every point.
struct Corrected {
  Ratio ratio{};           // it has fewer terms than were allowed if more would gain nothing
  double lower_bound = 0;  // no quotient with the terms allowed does better; 0 if that is not proved
};

// The minimax quotient at the points, with up to `p_terms` and `q_terms` coefficients. An error below `noise`
// is not pursued. `start` may be the result for fewer points, which saves time.
Corrected best_ratio(const std::vector<Point>& points, size_t p_terms, size_t q_terms, double noise,
                     const Ratio& start = {});

// Scales both lists so that the denominator's lowest term that is not zero has the coefficient 1.
Ratio normalised(Ratio ratio);

}  // namespace ulplab::fit
