// Expansions for a unit that has few instructions, such as Tenstorrent's.

#include "ulplab/lower/passes.h"

namespace ulplab::lower {
namespace {

using ir::Value;

bool is_zero_constant(Value value) {
  const ir::Instruction& it = value.program->instructions[value.index];
  return it.op == Op::constant && it.immediate == 0;
}

// The unit tests whether a pattern is negative or is zero. So it tests a difference, which wraps or rounds.
std::optional<Value> by_difference(Op op, Value a, Value b, const Target& target) {
  const target::InstructionSpec* test = target.find("Compares", a.type());
  if (test == nullptr || test->scalars.value != target::Scalars::zero) return std::nullopt;
  if (op == Op::eq || op == Op::ne) {
    if (is_zero_constant(a) || is_zero_constant(b)) return std::nullopt;
    return call(op, {is_float(a.type()) ? bits(a) - bits(b) : a - b, 0});
  }
  if (target.has(op, a.type()) || is_zero_constant(op == Op::lt ? b : a)) return std::nullopt;
  return op == Op::lt ? a - b < 0 : b - a >= 0;
}

// Adding 2^23 to a magnitude rounds it to nearest. The other modes correct that.
Value by_shifting(Value x, Rounding mode) {
  const double whole_from = power_of_two(x.format().fraction_bits());
  const Value size = copysign(x, 0) + 0;  // which flushes it
  const Value nearest = (size + whole_from) - whole_from;
  const Value down = select(size < nearest, nearest - 1, nearest);
  const Value up = select(nearest < size, nearest + 1, nearest);
  const Value rounded = mode == Rounding::rint    ? nearest
                        : mode == Rounding::trunc ? down
                        : mode == Rounding::round ? select(size - down < 0.5, down, down + 1)
                        : mode == Rounding::floor ? select(x < 0, up, down)
                                                  : select(x < 0, down, up);
  return select(bits(copysign(x, 0)) < round_to(x.format(), whole_from), copysign(rounded, x), x);
}

// Each half converts exactly, and only their sum rounds.
Value by_halves(Value i) {
  const Value high = call(Op::from_sign_magnitude, {shr(i ^ 0x80000000, 16)}) - 0x8000;
  return high * 0x10000 + call(Op::from_sign_magnitude, {i & 0xffff});
}

}  // namespace

std::optional<Value> from_simpler(const ir::Instruction& instruction, std::span<const Value> operands,
                                  const Target& target) {
  const Op op = instruction.op;
  const Type type = instruction.type;
  if (is_comparison(op)) return by_difference(op, operands[0], operands[1], target);
  if (op == Op::neg && is_integer(type) && !target.has(Op::mul, type) && target.is_scheduled())
    return 0 - operands[0];
  if (op == Op::sar && target.has(op, type) && target.find("ShiftRight", type)->logical.value) {
    const Bits sign = format_of(type).sign_bit();
    return shr(operands[0] ^ sign, static_cast<int>(instruction.immediate)) - (sign >> instruction.immediate);
  }
  if (op != Op::integral && op != Op::cast) return std::nullopt;
  const target::InstructionSpec* cast = target.conversion(instruction.operand_type, type, instruction.mode);
  if (cast == nullptr || !cast->expand.value) return std::nullopt;
  if (op == Op::integral && instruction.mode != Rounding::odd)
    return by_shifting(operands[0], instruction.mode);
  if (instruction.operand_type == Type::i32 && type == Type::fp32 && instruction.mode == Rounding::rint)
    return by_halves(operands[0]);
  throw Unsupported(
      fmt::format("{} expands the Cast from {} to {} in mode {}, and only rounding to an integral "
                  "float and i32 to fp32 can be expanded",
                  printable(target.name), name_of(instruction.operand_type), name_of(type),
                  name_of(instruction.mode)),
      instruction.origin);
}

}  // namespace ulplab::lower
