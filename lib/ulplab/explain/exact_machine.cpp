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
  const double added = std::abs(format.to_double(bits)) - std::ldexp(1.5, binade);
  return std::abs(fraction - format.min_normal() / 2) <= bias || added == format.bias ||
         (binade == format.fraction_bits() && fraction <= bias);
}

// Gives 0 if the step adds none.
double shifting_constant_of(const lower::Lowered& program, const lower::Step& step) {
  if (!is_float(step.type) || !is_sum(step.op) || step.op == Op::newton) return 0;
  for (size_t k = step.op == Op::mad ? 2 : 0; k < step.operands.size(); ++k) {
    const lower::Step* addend = constant_operand(program, step, k);
    if (addend != nullptr && is_shifting_constant(format_of(step.type), addend->immediate))
      return ir::value_of(step.type, addend->immediate) * (step.op == Op::sub && k == 1 ? -1 : 1);
  }
  return 0;
}

// Whether the step subtracts the shifting constant that the step before it has added.
bool takes_constant_off(const lower::Lowered& program, const lower::Step& step) {
  return std::ranges::any_of(step.operands, [&](int operand) {
    while (operand >= 0 && program.steps[operand].op == Op::cast)
      operand = program.steps[operand].operands[0];
    const double added = operand < 0 ? 0 : shifting_constant_of(program, program.steps[operand]);
    return added > 0 && shifting_constant_of(program, step) < 0;
  });
}

}  // namespace

const lower::Step* constant_operand(const lower::Lowered& program, const lower::Step& step, size_t operand) {
  if (step.operands.at(operand) < 0) return nullptr;
  const lower::Step* source = &program.steps[step.operands.at(operand)];
  if (source->instruction == "Copy") source = &program.steps[source->operands[0]];
  return source->op == Op::constant ? source : nullptr;
}

int first_reader(const lower::Lowered& program, int step,
                 const std::function<bool(const lower::Step&)>& test) {
  std::vector<int> same = {step};
  for (int i = step + 1; i < std::ssize(program.steps); ++i) {
    const lower::Step& user = program.steps[i];
    if (std::ranges::find_first_of(user.operands, same) == user.operands.end()) continue;
    if (user.op == Op::bitcast) same.push_back(i);
    if (user.op != Op::bitcast && test(user)) return i;
  }
  return -1;
}

BigFloat refined_seed(Op op, const BigFloat& x, BigFloat y, int newton_steps) {
  using ir::operator*;
  BigFloat exact = ir::estimated(op, x);
  if (newton_steps == 0 || mpfr_regular_p(exact.get()) == 0) return exact;
  for (int i = 0; i < newton_steps; ++i)
    y = op == Op::rec ? y * (BigFloat(2) - x * y) : y * (BigFloat(3) - x * y * y) / BigFloat(2);
  return y;
}

std::optional<Seed> seed_at(const lower::Lowered& program, int step) {
  const auto& steps = program.steps;
  const lower::Step& it = steps[step];
  if (it.table) return Seed{it.op, it.operands[0], step};
  if (it.op != Op::bitcast || !is_float(it.type) || !is_integer(it.operand_type)) return std::nullopt;
  const lower::Step& difference = steps[it.operands[0]];
  const lower::Step* constant = difference.op == Op::sub ? constant_operand(program, difference, 0) : nullptr;
  if (constant == nullptr) return std::nullopt;
  const lower::Step* taken = &steps[difference.operands[1]];
  const bool halves = (taken->op == Op::shr || taken->op == Op::sar) && taken->immediate == 1;
  if (halves) taken = &steps[taken->operands[0]];
  // The constant is a little under two exponent biases, or one and a half.
  const Format format = format_of(it.type);
  const double shortfall =
      (halves ? 1.5 : 2) * format.bias - static_cast<double>(constant->immediate) / format.min_normal();
  if (taken->op != Op::bitcast || taken->operand_type != it.type || shortfall <= 0 || shortfall > 0.25)
    return std::nullopt;
  return Seed{halves ? Op::rsq : Op::rec, taken->operands[0], it.operands[0]};
}

// Such a sum rounds on purpose if the constant is taken off again, or if its bits are read.
ExactMachine::ExactMachine(const lower::Lowered& program)
    : program_(program), rounding_constants_(program.steps.size()) {
  for (const lower::Step& user : program.steps) {
    if (!(user.op == Op::bitcast && is_integer(user.type)) && shifting_constant_of(program, user) == 0)
      continue;
    for (const int operand : user.operands) {
      if (operand >= 0 && !takes_constant_off(program, program.steps[operand]))
        rounding_constants_[operand] = shifting_constant_of(program, program.steps[operand]);
    }
  }
}

bool ExactMachine::rounds_to_integer(int step) const {
  const lower::Step& it = program_.steps[step];
  return rounding_constants_[step] != 0 || it.op == Op::integral ||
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
  return rounding_constants_[step] != 0 ? ir::Ideal::of(it.type, result.bits) : result;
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
