#pragma once

#include <memory>

#include "ulplab/ir/program.h"

namespace ulplab {

// How an instruction whose bits are not known is rounded.
enum class AssumedRounding : uint8_t { nearest, toward_zero, away_from_zero };

// An operation, with all else that decides its bits on one target in one mode.
struct Semantics : Operation {
  bool flush = false;     // subnormal operands and results become zeros
  bool saturate = false;  // 16-bit infinities become finite and NaN zero; integer Add does not wrap
  bool fused = false;     // mad
  bool nan_is_unequal = true;
  bool integral_keeps_negative_zero = true;
  AssumedRounding rounding = AssumedRounding::nearest;
  int slack = 0;                                    // further steps in the direction of `lean`
  std::shared_ptr<const std::vector<Bits>> dump{};  // a device's result for each 16-bit operand
};

inline constexpr Bits kTrue = ~Bits{0};

// The definition of every instruction, one element at a time. All faster paths must give these bits.
Bits apply(const Semantics& s, Bits a = 0, Bits b = 0, Bits c = 0);

// The value of a signed integer, or of a float.
double value_of(Type type, Bits bits);

}  // namespace ulplab
