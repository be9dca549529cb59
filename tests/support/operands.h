#pragma once

#include <algorithm>
#include <random>
#include <vector>

#include "ulplab/number/big_float.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {

inline const std::vector<Type> kDtypes = float_types();

// Zeros, the ends of the subnormal and normal ranges, values near 1, infinities and NaNs; for an integer,
// the ends of its range and values that floats cannot hold.
std::vector<Bits> edge_operands(Type type);

// A random pattern. Half are close to 1 or have few bits set, so that sums cancel and results tie.
Bits random_operand(Type type, std::mt19937& random);

// MPFR's own rounding of `exact` into a format, which shares no code with round_to().
Bits round_with_mpfr(Format format, const BigFloat& exact, Rounding mode = Rounding::rint);

}  // namespace ulplab::test
