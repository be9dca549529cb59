#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab::fit {

// The zeros of a polynomial from lo to hi, in order. A constant has none.
std::vector<double> zeros_of(const Reals& polynomial, double lo, double hi);

// The zeros of its derivative.
std::vector<double> turns_of(const Reals& polynomial, double lo, double hi);

}  // namespace ulplab::fit
