#include "ulplab/explain/exact_machine.h"

#include <cmath>

namespace ulplab::explain {
namespace {

// Whether adding this constant may round to an integer: it is 1.5 * 2^k or 2^(p-1), give or take an
// exponent's bias, and so large that the sum keeps few fraction bits.
bool is_shifting_constant(Format format, Bits bits) {
  const int binade = exponent_of(format.to_double(bits));
  if (binade < format.precision / 2 || binade > format.fraction_bits()) return false;
  const int64_t fraction = bits % format.min_normal();
  const int64_t bias = std::min<int64_t>(2 * format.emax + 2, format.min_normal() / 8);
  return std::abs(fraction - format.min_normal() / 2) <= bias ||
         (binade == format.fraction_bits() && fraction <= bias);
}

bool adds_shifting_constant(const lower::Lowered& program, const lower::Step& step) {
  if (!is_float(step.type) || !is_sum(step.op) || step.op == Op::newton) return false;
  for (size_t k = step.op == Op::mad ? 2 : 0; k < step.operands.size() && step.operands.at(k) >= 0; ++k) {
    const lower::Step* addend = &program.steps[step.operands.at(k)];
    if (addend->instruction == "Copy") addend = &program.steps[addend->operands[0]];
    if (addend->op == Op::constant && is_shifting_constant(format_of(step.type), addend->immediate))
      return true;
  }
  return false;
}

}  // namespace

// Such a sum rounds on purpose if the constant is taken off again, or if its bits are read.
ExactMachine::ExactMachine(const lower::Lowered& program)
    : program_(program), shifts_out_fraction_(program.steps.size()) {
  for (const lower::Step& user : program.steps) {
    if (!(user.op == Op::bitcast && is_integer(user.type)) && !adds_shifting_constant(program, user))
      continue;
    for (const int operand : user.operands) {
      if (operand >= 0 && adds_shifting_constant(program, program.steps[operand]))
        shifts_out_fraction_[operand] = true;
    }
  }
}

bool ExactMachine::rounds_to_integer(int step) const {
  const lower::Step& it = program_.steps[step];
  return shifts_out_fraction_[step] || it.op == Op::integral ||
         (it.op == Op::cast && is_integer(it.type) && is_float(it.operand_type));
}

IdealOperands ExactMachine::operands(int step, const Run& run) const {
  static const ir::Ideal none;
  IdealOperands operands{};
  std::ranges::transform(program_.steps[step].operands, operands.begin(),
                         [&](int operand) { return operand >= 0 ? &run[operand] : &none; });
  return operands;
}

ir::Ideal ExactMachine::value(int step, const IdealOperands& operands) const {
  const lower::Step& it = program_.steps[step];
  const ir::Ideal result = apply_exactly(it, *operands[0], *operands[1], *operands[2]);
  return shifts_out_fraction_[step] ? ir::Ideal::of(it.type, result.bits) : result;
}

void ExactMachine::finish(Run& run, int first, const Patch& patch) const {
  for (int step = first; step < std::ssize(run); ++step) {
    if (program_.steps[step].op == Op::input) continue;
    std::optional<ir::Ideal> patched = patch ? patch(step, run) : std::nullopt;
    run[step] = patched ? std::move(*patched) : value(step, operands(step, run));
  }
}

double relative_difference(const BigFloat& a, const BigFloat& b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  const BigFloat ratio = abs(a - b) / std::max(abs(a), abs(b));
  return isnan(ratio) ? 1 : ratio.to_double();
}

}  // namespace ulplab::explain
