#pragma once

#include <optional>

#include "ulplab/exact/expression.h"

namespace ulplab::fit {

// A point of the range where the function grows without bound, as 1/x and log(x) do at 0.
std::optional<double> find_pole(const exact::Expression& function, double lo, double hi);

// A zero in the range, other than at x = 0.
std::optional<double> find_zero(const exact::Expression& function, double lo, double hi);

// The m for which the function behaves like x^m at 0, approached from within the range. Returns 0 if the
// function has no zero there, and nothing if no integer power fits.
std::optional<int> order_at_zero(const exact::Expression& function, double lo, double hi);

}  // namespace ulplab::fit
