#pragma once

#include <span>

namespace ulplab::exact {

// exp and log of a block of floats, as doubles that round like the exact values in every mode and every
// format up to fp32. SIMD code computes nearly all of them, and MPFR those very near a rounding boundary. The
// length must be a multiple of kWidestVector.
void roundable_exp(std::span<const float> x, double* result);
void roundable_log(std::span<const float> x, double* result);

}  // namespace ulplab::exact
