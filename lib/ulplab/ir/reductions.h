#pragma once

#include <span>

#include "ulplab/ir/semantics.h"

namespace ulplab::ir {

// Whether a sum of this many terms adds its repeats lane by lane. See Semantics::lanes.
constexpr bool adds_by_lane(int64_t lanes, int64_t terms) { return terms > lanes && terms <= 4 * lanes; }

// The definition of every reduction. `b` is the second row of Op::dot. Lowering has made a mean a sum.
Bits reduce_row(const Semantics& s, std::span<const Bits> a, std::span<const Bits> b = {});

// c + a . b on a matrix unit, where c and the result are fp32. Each block's result is the next one's c.
Bits matrix_dot(const Semantics& s, std::span<const Bits> a, std::span<const Bits> b, Bits c);

}  // namespace ulplab::ir
