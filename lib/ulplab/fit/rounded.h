#pragma once

#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

// The nearest number of the format, or the nearest double. It is infinite where that overflows.
double rounded(const Real& value, std::optional<Format> format);

// Searches near the `best` real coefficients for coefficients of `format` with a small largest error at the
// points. The result is never worse than rounding each coefficient on its own. The denominator's lowest
// coefficient that is not zero must be 1, and stays so.
Ratio search_rounded(const std::vector<Point>& points, const Ratio& best, std::optional<Format> format);

}  // namespace ulplab::fit
