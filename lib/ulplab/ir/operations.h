#pragma once

#include <array>
#include <compare>
#include <span>
#include <string_view>

#include "ulplab/number/big_float.h"

namespace ulplab::ir {

// Each has a row in operations.cpp, in this order.
enum class Op : uint8_t {
  // clang-format off
  input, constant,
  add, sub, mul, div, neg, abs, copysign, min, max, mad,
  rec, rsq, newton, sqrt, exp, ln,
  cast, integral, bitcast,
  bit_and, bit_or, bit_xor, shl, sar, shr,
  lt, le, eq, ne, select, lookup,
  row_sum, row_mean, row_max, row_variance, dot,
  flip_sign, fmin, fmax, newton_rsq, fexpa, ldexp, scalef, getexp, getmant,
  exexp, exman, setexp, setman, addexp, to_u8, to_s8, to_u16, to_s16, from_sign_magnitude, lut8, lut16,
  quotient, library,
  count,  // not an operation: the number of rows that the table must have
  // clang-format on
};

// The types that an operation takes and gives. Unless a rule says otherwise, they are all one type.
enum class TypeRule : uint8_t {
  leaf,  // it has no operands
  numbers,
  floats,
  integers,
  comparison,        // from numbers to a mask
  selection,         // the first operand is a mask
  conversion,        // to the type that the instruction states
  reinterpretation,  // to a stated type of the same width
  lookup,            // from an i32 to a stated type
  scaling,           // from a float and an integer of its width to that float
  to_integer,        // from a float to the integer of its width
  to_float,          // from an i32 to fp32, or from an i16 to fp16
  reduction,         // from a row of floats to one; its meaning is that of one step: see reductions.h
};

struct Ideal;
struct Semantics;

// What a meaning is given. Operands that the operation does not have are zero.
template <class T>
struct Operands {
  const Semantics& s;
  T a, b, c;
};

// What an operation computes on the target (for apply) and without rounding (for apply_exactly). A row sets
// the members that its type rule needs, through a function such as on_floats() in operations.cpp.
struct OpMeaning {
  TypeRule rule;
  double (*real)(Operands<double>) = nullptr;  // the odd double (see round_to) of the result
  BigFloat (*exact)(Operands<const BigFloat&>) = nullptr;
  int64_t (*integer)(Operands<int64_t>) = nullptr;  // apply() wraps the result to its type
  bool (*holds)(std::partial_ordering) = nullptr;
  Bits (*bits)(Operands<Bits>) = nullptr;
  Ideal (*ideal)(Operands<const Ideal&>) = nullptr;
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::string_view description;  // for messages: "has no bf16 multiply"
  int operands;
  std::string_view instruction;         // the target's mnemonic
  std::string_view scalar_instruction;  // its form with a scalar operand, if it has one
  // In a .ulp file: an operator, or a call as a message shows it. In a call, "..." stands for any number of
  // further values, and a second form after " or " adds a word such as a rounding mode.
  std::array<std::string_view, 2> spellings;
  OpMeaning meaning;
};

std::span<const OpInfo> operations();
inline const OpInfo& info(Op op) { return operations()[static_cast<size_t>(op)]; }

// Arithmetic is subject to flushing and saturation, and gives the one quiet NaN. All else moves bits.
inline bool is_arithmetic(Op op) { return info(op).meaning.bits == nullptr; }
inline bool is_comparison(Op op) { return info(op).meaning.rule == TypeRule::comparison; }
inline bool is_reduction(Op op) { return info(op).meaning.rule == TypeRule::reduction; }
constexpr bool is_bitwise(Op op) { return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor; }
constexpr bool is_shift(Op op) { return op == Op::shl || op == Op::sar || op == Op::shr; }
constexpr bool is_estimate(Op op) { return op == Op::rec || op == Op::rsq; }
constexpr bool is_piecewise(Op op) { return op == Op::lut8 || op == Op::lut16; }

// Op::fexpa reads an exponent field, and below it this many bits of its table's index.
constexpr int fexpa_index_bits(Format format) { return format.width == 32 ? 6 : 5; }

// The type of operand k, in an operation whose operands are said to have this type.
inline Type operand_type_at(Op op, Type type, size_t k) {
  const TypeRule rule = info(op).meaning.rule;
  if (rule == TypeRule::selection && k == 0) return Type::mask;
  return rule == TypeRule::scaling && k == 1 ? integer_like(type) : type;
}

}  // namespace ulplab::ir
