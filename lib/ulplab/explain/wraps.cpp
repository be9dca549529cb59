#include "ulplab/explain/loss.h"

#include <cmath>

namespace ulplab::explain {
namespace {

// An integer that never overflows. A float's sign bit is kept apart from it.
struct Unbounded {
  double value = 0;
  bool negative = false;
  bool read_from_float = false;
  int step = -1;  // the arithmetic that gave it, if any
};

// The bits of n + 1.5 * 2^23 hold n at the bottom, and the shift that follows is meant to drop the rest.
double shifted_part(Type type, const Unbounded& x, double held) {
  return x.read_from_float ? std::remainder(held, power_of_two(width_of(type) / 2)) : held;
}

Unbounded unbounded(const lower::Lowered& program, int index, const Run& run,
                    const std::vector<Unbounded>& earlier) {
  const lower::Step& step = program.steps[index];
  const auto operand = [&](size_t k) {
    return step.operands.at(k) >= 0 ? earlier[step.operands.at(k)] : Unbounded{};
  };
  const auto bits = [&](size_t k) { return run[step.operands.at(k)].bits; };
  const Unbounded a = operand(0);
  const Unbounded b = operand(1);
  const bool read = a.read_from_float || b.read_from_float;
  const Bits sign_bit = Bits{1} << (width_of(step.type) - 1);
  const Op op = step.op;
  if (op == Op::bitcast && is_integer(step.operand_type)) return a;
  if (op == Op::bitcast)
    return {static_cast<double>(run[index].bits & ~sign_bit), (run[index].bits & sign_bit) != 0, true};
  if (op == Op::select) return operand(bits(0) != 0 ? 1 : 2);
  if (op == Op::add) return {a.value + b.value, a.negative != b.negative, read, index};
  if (op == Op::sub) return {a.value - b.value, a.negative != b.negative, read, index};
  if (op == Op::mul) return {a.value * b.value, false, read, index};
  if (op == Op::shl) {
    const double part = shifted_part(step.type, a, ir::value_of(step.type, bits(0)));
    return {std::ldexp(part, static_cast<int>(step.immediate)), false, false, index};
  }
  if (op == Op::cast) return {ir::value_of(step.type, run[index].bits), false, false, index};
  if (op != Op::bit_or) return {ir::value_of(step.type, run[index].bits), false, read};
  for (const size_t k : {0, 1}) {
    const Unbounded other = operand(1 - k);
    if (bits(k) == sign_bit && operand(k).step < 0) return {other.value, true, read, other.step};
  }
  return {a.value + b.value, a.negative || b.negative, read, std::max(a.step, b.step)};
}

}  // namespace

std::vector<Wrap> wraps_in(const lower::Lowered& program, const Run& run) {
  constexpr double kFarthestField = 1e6;
  std::vector<Wrap> wraps;
  std::vector<Unbounded> integers(run.size());
  for (int i = 0; i < std::ssize(run); ++i) {
    const lower::Step& step = program.steps[i];
    if (is_integer(step.type)) integers[i] = unbounded(program, i, run, integers);
    if (step.op != Op::bitcast || !is_float(step.type) || !is_integer(step.operand_type)) continue;
    const Format format = format_of(step.type);
    const Unbounded& pattern = integers[step.operands[0]];
    const double scaled = pattern.value / format.min_normal();
    const double field = std::floor(scaled);
    if (pattern.step < 0 || !std::isfinite(field) || (field >= 1 && field <= 2 * format.emax)) continue;
    const BigFloat significand((pattern.negative ? -1 : 1) * (1 + (scaled - field)));
    const auto exponent =
        static_cast<int64_t>(std::clamp(field, -kFarthestField, kFarthestField)) - format.emax;
    wraps.push_back({pattern.step, i, field, ir::times_power_of_two(significand, exponent)});
  }
  return wraps;
}

}  // namespace ulplab::explain
