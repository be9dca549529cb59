#pragma once

#include <optional>

#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

// The nearest number of the type, or the nearest double. It is infinite where that overflows.
double rounded(const Real& value, std::optional<Type> type);

// Searches near the `best` real coefficients for coefficients of `type` with a small largest error at the
// points. The result is never worse than rounding each coefficient on its own.
Reals search_rounded(const std::vector<Point>& points, const Reals& best, std::optional<Type> type);

}  // namespace ulplab::fit
