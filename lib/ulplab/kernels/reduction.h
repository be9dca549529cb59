#pragma once

#include <optional>

#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {

// ln 2 = hi + lo, where hi is so short that its product with any exponent is exact (Cody and Waite).
struct SplitLn2 {
  double hi;
  double lo;
};

// Nothing where the arithmetic is wide enough to do without, or, in bf16, too narrow to split.
std::optional<SplitLn2> split_ln2(const Setting& setting);

// A small argument r, from lo to hi. It is the total of `parts`, whose head is exact.
struct Remainder {
  Value r;
  Sum parts;
  double lo;
  double hi;
};

// An argument that is small as it stands.
Remainder remainder_of(Value r, double lo, double hi);

// The share of the goal for a polynomial whose argument is not reduced, and so has larger rounding errors.
double unreduced_share(const Setting& setting);

// x = n ln 2 + r, with |r| a little over ln(2)/2 at the most.
struct Reduced {
  Value n;
  Remainder remainder;
};

// x's rest, if it has one, is what rounding its head lost.
Reduced reduce_by_ln2(const Setting& setting, const Sum& x);

}  // namespace ulplab::kernels
