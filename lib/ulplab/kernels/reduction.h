#pragma once

#include <optional>

#include "ulplab/kernels/setting.h"

namespace ulplab {

// ln 2 = hi + lo, where hi is so short that its product with any exponent is exact (Cody and Waite).
struct SplitLn2 {
  double hi;
  double lo;
};

// Nothing where the arithmetic is wide enough to do without, or, in bf16, too narrow to split.
std::optional<SplitLn2> split_ln2(const Setting& setting);

// x = n ln 2 + r with |r| <= reach. r is head + tail, rounded; head is exact and tail is small.
struct Reduced {
  Value n;
  Value r;
  Value head;
  std::optional<Value> tail;
  double reach;
};

Reduced reduce_by_ln2(const Setting& setting, Value x);

// factor * P(x) + tail, of whichever of the two there are.
std::optional<Value> small_terms(Setting& setting, std::optional<Value> tail, Value factor, Value x,
                                 std::span<const double> c);

}  // namespace ulplab
