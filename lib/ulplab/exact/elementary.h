#pragma once

#include <span>

namespace ulplab {

// exp and log of a block of floats, as doubles that round like the exact values in every mode and every
// format up to fp32. Vector arithmetic gives nearly all of them, and MPFR those that are too close to call.
// The length is a multiple of kWidestVector.
void roundable_exp(std::span<const float> x, double* result);
void roundable_log(std::span<const float> x, double* result);

}  // namespace ulplab
