#include "ulplab/explain/loss.h"

namespace ulplab::explain {
namespace {

// Marks the whole numbers that come from rounding, and their multiples. Subtracting one is a range reduction:
// it is meant to cancel, and an error that shows there was made before it.
std::vector<bool> counts_in(const Runs& runs) {
  const std::vector<lower::Step>& steps = runs.program().steps;
  std::vector<bool> counts(steps.size());
  for (int i = 0; i < runs.size(); ++i) {
    const auto& operands = steps[i].operands;
    const auto is_count = [&](int operand) { return operand >= 0 && counts[operand]; };
    const auto is_fixed = [&](int operand) {
      return operand < 0 || counts[operand] || steps[operand].op == Op::constant;
    };
    counts[i] = runs.machine().rounds_to_integer(i) ||
                (std::ranges::any_of(operands, is_count) && std::ranges::all_of(operands, is_fixed));
  }
  return counts;
}

// The operand whose difference between the runs moves this step the most, or -1 if none differs.
int carrier(const Runs& runs, const Run& clean, const Run& perturbed, int step) {
  int best = -1;
  double most = -1;
  for (size_t k = 0; k < 3; ++k) {
    const int operand = runs.program().steps[step].operands.at(k);
    if (operand < 0 || clean[operand].same_as(perturbed[operand])) continue;
    IdealOperands operands = runs.machine().operands(step, clean);
    operands.at(k) = &perturbed[operand];
    const double moved = relative_difference(runs.machine().value(step, operands).real, clean[step].real);
    if (moved > most) best = operand;
    most = std::max(most, moved);
  }
  return best;
}

double cancelled_bits(const Runs& runs, const Run& run, int step) {
  const lower::Step& sum = runs.program().steps[step];
  const BigFloat term =
      sum.op == Op::newton ? BigFloat(2) : run[sum.operands[sum.op == Op::mad ? 2 : 0]].real;
  return std::log2(std::abs(term.to_double())) - std::log2(std::abs(run[step].real.to_double()));
}

}  // namespace

// Walks from the result back to the source. Only the part of a relative error that lasts to the result
// counts, so a Newton residual, which cancels and is then scaled down, is passed over.
Growth growth_of(const Runs& runs, const Run& clean, const Run& perturbed, int source) {
  const std::vector<lower::Step>& steps = runs.program().steps;
  const auto difference = [&](int step) {
    return relative_difference(clean[step].real, perturbed[step].real);
  };
  double lasting = difference(runs.program().result);
  Growth growth{lasting / difference(source)};
  if (!(growth.gain > 2)) return growth;
  int steepest = -1;
  double steepest_rise = 2;
  for (int step = runs.program().result; step > source;) {
    const int operand = carrier(runs, clean, perturbed, step);
    if (operand < 0) break;
    const double before = is_float(steps[operand].type) ? std::min(lasting, difference(operand)) : lasting;
    if (lasting / before > steepest_rise) {
      steepest = step;
      steepest_rise = lasting / before;
    }
    lasting = before;
    step = operand;
  }
  if (steepest < 0 || !is_sum(steps[steepest].op) || !is_float(steps[steepest].type)) return growth;
  const std::vector<bool> counts = counts_in(runs);
  if (std::ranges::any_of(steps[steepest].operands,
                          [&](int operand) { return operand >= 0 && counts[operand]; }))
    return growth;
  growth.cancellation = steepest;
  growth.cancelled_bits = cancelled_bits(runs, clean, steepest);
  return growth;
}

}  // namespace ulplab::explain
