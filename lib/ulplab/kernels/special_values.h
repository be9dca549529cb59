#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// Tests for zeros, infinities and NaN that hold on every target.

// Whether the target's comparisons read patterns, as Tenstorrent's do. There, -0 is below +0, a subnormal is
// not zero, and NaN equals itself and has a sign.
bool compares_patterns(const target::Target& target, Type type);

// True for positive finite x, and for nothing else.
Value is_positive_finite(const target::Target& target, Value x);

// 1/x for x a zero or an infinity.
Value swap_zero_and_infinity(Value x);

// `if_nan` where x is NaN, and `otherwise` elsewhere.
Value by_nan(const target::Target& target, Value x, ir::Operand if_nan, ir::Operand otherwise);

// On a target that compares patterns: y, for a function that is NaN below zero, with its results at the zeros
// and subnormals, and at infinity and NaN.
Value with_edges(Setting& setting, Value x, Value y, ir::Operand at_zero, Value at_infinity_or_nan);

// y, for a function that is about x/2 near zero. Where the target flushes, a half that rounds to the least
// normal number is kept from that.
Value with_least_half(Setting& setting, Value x, Value y);

// A recipe is written for IEEE 754's NaN and zeros. This mends its result y on a target that departs from
// them.
Value with_ieee_specials(const Setting& setting, bool has_input_sign, std::span<const Value> inputs, Value y);

}  // namespace ulplab::kernels
