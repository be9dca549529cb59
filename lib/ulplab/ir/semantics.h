#pragma once

#include <memory>

#include "ulplab/ir/seed_table.h"

namespace ulplab::ir {

// How an instruction whose bits are not known is rounded.
enum class AssumedRounding : uint8_t { nearest, toward_zero, away_from_zero };

// How fp32 sums and products are made. Tenstorrent's two chips make all of them in a partly fused unit.
enum class MultiplyAdd : uint8_t { ieee, wormhole, blackhole };

// What a minimum or a maximum does with NaN. A comparison can be `ordered` too.
enum class NanRule : uint8_t {
  propagate,
  number,   // it gives the other operand
  second,   // it gives the second operand, as it also does for equal ones
  ordered,  // it orders the patterns: -NaN < -inf < -0 < +0 < +inf < +NaN
};

// Whose rules an instruction follows at its special values. dialects.cpp has them.
enum class Dialect : uint8_t { plain, tensix, arm, x86 };

// An operation, together with the properties of the target and its modes that decide the result's bits.
struct Semantics : Operation {
  bool flush = false;     // subnormal operands and results become zeros
  bool saturate = false;  // below 32 bits, infinities become finite and NaN zero; integer Add does not wrap
  bool fused = false;     // mad
  bool nan_is_unequal = true;
  bool integral_keeps_negative_zero = true;
  AssumedRounding rounding = AssumedRounding::nearest;
  int slack = 0;                                    // further steps in the direction of `rounding`
  std::shared_ptr<const std::vector<Bits>> dump{};  // a device's result for each 16-bit operand
  int64_t group = 1;       // a reduction takes a row in groups of this many, and adds their results in order
  int64_t lanes = 0;       // a sum of two to four repeats of this many terms first adds them lane by lane
  int alignment_bits = 0;  // dot: the fraction bits that a term keeps beside its group's largest; 0 for all
  MultiplyAdd multiply_add = MultiplyAdd::ieee;
  NanRule nan_rule = NanRule::propagate;
  Dialect dialect = Dialect::plain;
  std::shared_ptr<const Segments> segments{};  // rec, rsq

  // Whether every bit of its NaN is the chip's own. All other arithmetic gives the positive quiet NaN.
  bool has_own_nan() const {
    return multiply_add != MultiplyAdd::ieee || nan_rule == NanRule::ordered || dialect == Dialect::tensix;
  }
};

inline constexpr Bits kTrue = ~Bits{0};

// The definition of every instruction, one element at a time. All faster paths must give these bits.
Bits apply(const Semantics& s, Bits a = 0, Bits b = 0, Bits c = 0);

// Rounds an exact result to the operation's type, as its target does. An integer type saturates, and e4m3
// overflows to NaN.
Bits round_result(const Semantics& s, double exact);

// The result of a comparison whose operands are in this order.
bool comparison_holds(const Semantics& s, std::partial_ordering order);

// The low bits of `value` that an integer type holds: as a pattern, and as a signed number.
constexpr Bits wrap_to(Type type, int64_t value) { return value & (kTrue >> (32 - width_of(type))); }
constexpr int64_t signed_value(Type type, int64_t value) {
  return value << (64 - width_of(type)) >> (64 - width_of(type));
}

// The value of a pattern. A true mask is -1.
constexpr double value_of(Type type, Bits bits) {
  return is_float(type) || is_byte(type) ? format_of(type).to_double(bits)
                                         : static_cast<double>(signed_value(type, bits));
}

// What a lookup gives for an index outside its table.
constexpr Bits missing_entry(Type type) { return (is_float(type) ? format_of(type) : kFp32).quiet_nan(); }

}  // namespace ulplab::ir
