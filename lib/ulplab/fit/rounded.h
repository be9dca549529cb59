#pragma once

#include <optional>

#include "ulplab/fit/exchange.h"

namespace ulplab {

// The nearest number of the type, or the nearest double. It is infinite where that overflows.
double rounded(const Real& value, std::optional<Type> type);

// Coefficients of that type whose largest error at the points is small, given the best real ones. They are
// never worse than those rounded one by one.
Reals search_rounded(const std::vector<Point>& points, const Reals& best, std::optional<Type> type);

}  // namespace ulplab
