// Follows a NaN, an infinity or a zero back from the result to the step that made it.

#include "ulplab/explain/loss.h"

namespace ulplab::explain {
namespace {

class Tracer {
 public:
  Tracer(const Runs& runs, std::span<const TracedStep> traced) : runs_(runs), traced_(traced) {}

  std::optional<Loss> first_nan() const {
    const int step = origin(runs_.program().result, passing([](const BigFloat& x) { return isnan(x); }));
    if (step < 0) return std::nullopt;
    if (runs_.step(step).op == Op::select) return written_by(step);
    const std::vector<bool> infinite = passing([](const BigFloat& x) { return isinf(x); });
    for (const int operand : runs_.step(step).operands) {
      const int earlier = operand < 0 ? -1 : origin(operand, infinite);
      if (earlier >= 0 && traced_[earlier].mishap == Mishap::overflow)
        return Loss{Mishap::nan, step, earlier};
    }
    return Loss{Mishap::nan, step};
  }

  std::optional<Loss> first_infinity() const {
    const int step = origin(runs_.program().result, passing([](const BigFloat& x) { return isinf(x); }));
    if (step < 0) return std::nullopt;
    if (runs_.step(step).op == Op::select) return written_by(step);
    const auto is_infinite = [&](size_t k) {
      return constant_operand(runs_.program(), runs_.step(step), k) != nullptr &&
             isinf(runs_.real()[runs_.step(step).operands.at(k)].real);
    };
    // An infinity of the wrong sign has another cause. So has an overflow that no experiment confirmed.
    if (runs_.format().is_inf(runs_.want())) return std::nullopt;
    if (traced_[step].mishap == Mishap::pole) return Loss{Mishap::pole, step};
    return is_infinite(0) || is_infinite(1) || is_infinite(2) ? std::optional(Loss{Mishap::overflow, step})
                                                              : std::nullopt;
  }

  // The last instruction that reads a NaN, or the bits of one, and gives a number.
  std::optional<Loss> lost_nan() const {
    const std::vector<bool> nan = passing([](const BigFloat& x) { return isnan(x); });
    const std::vector<bool> live = runs_.live();
    for (int i = runs_.size(); i-- > 0;) {
      const lower::Step& step = runs_.step(i);
      if (!live[i] || step.instruction.empty() || step.type == Type::mask || nan[i]) continue;
      const auto reads_nan = [&](int operand) {
        if (operand < 0 || runs_.step(operand).type != Type::mask) return operand >= 0 && nan[operand];
        return std::ranges::any_of(runs_.step(operand).operands,
                                   [&](int compared) { return compared >= 0 && nan[compared]; });
      };
      if (std::ranges::any_of(step.operands, reads_nan)) return Loss{Mishap::lost_nan, i};
    }
    return std::nullopt;
  }

  // Products and conversions pass a zero's sign on. The step before those has set it.
  std::optional<Loss> lost_sign() const {
    const std::vector<bool> zero = passing([](const BigFloat& x) { return x == 0; });
    for (int step = runs_.program().result; step >= 0; step = passing_operand(step, zero)) {
      const Op op = runs_.step(step).op;
      if (is_sum(op) || op == Op::abs || op == Op::integral || op == Op::min || op == Op::max)
        return Loss{Mishap::zero_sign, step};
    }
    return std::nullopt;
  }

 private:
  // For each step, whether it gives a value that passes the test, or the bits of such a value.
  std::vector<bool> passing(bool (*test)(const BigFloat&)) const {
    std::vector<bool> passes(runs_.size());
    for (int i = 0; i < runs_.size(); ++i) {
      const Op op = runs_.step(i).op;
      const bool copies = op == Op::bitcast || op == Op::bit_or || op == Op::bit_and;
      passes[i] = is_float(runs_.step(i).type) ? test(runs_.real()[i].real)
                                               : copies && passing_operand(i, passes) >= 0;
    }
    return passes;
  }

  int passing_operand(int step, const std::vector<bool>& passes) const {
    const auto& operands = runs_.step(step).operands;
    if (runs_.step(step).op == Op::select) {
      const int chosen = operands.at(traced_[operands[0]].bits != 0 ? 1 : 2);
      return passes[chosen] ? chosen : -1;
    }
    const auto* found =
        std::ranges::find_if(operands, [&](int operand) { return operand >= 0 && passes[operand]; });
    return found == operands.end() ? -1 : *found;
  }

  // Walks back from a step through the values that pass, to the first of them.
  int origin(int step, const std::vector<bool>& passes) const {
    if (!passes[step]) return -1;
    while (traced_[step].mishap == Mishap::none && passing_operand(step, passes) >= 0) {
      const int operand = passing_operand(step, passes);
      if (runs_.step(operand).op == Op::constant) break;
      step = operand;
    }
    return runs_.step(step).instruction.empty() ? -1 : step;
  }

  Loss written_by(int select) const {
    const int side = traced_[runs_.step(select).operands[0]].bits != 0 ? 1 : 2;
    return {Mishap::constant,
            select,
            -1,
            0,
            {Change::Kind::constant, select, runs_.format().to_double(runs_.want()), side}};
  }

  const Runs& runs_;
  std::span<const TracedStep> traced_;
};

}  // namespace

std::optional<Loss> first_nan(const Runs& runs, std::span<const TracedStep> steps) {
  return Tracer(runs, steps).first_nan();
}

std::optional<Loss> special_value(const Trials& trials, std::span<const TracedStep> steps) {
  const Runs& runs = trials.here();
  const Tracer tracer(runs, steps);
  const score::Fault fault = runs.output(runs.real()).fault;
  std::optional<Loss> loss = tracer.first_nan();
  if (!loss && fault == score::Fault::nan) loss = tracer.lost_nan();
  if (!loss && fault == score::Fault::zero_sign) loss = tracer.lost_sign();
  if (!loss && fault == score::Fault::inf) loss = tracer.first_infinity();
  if (!loss) return std::nullopt;
  loss->share = runs.error(runs.real());
  // The trace shows where the value comes from. An experiment shows whether another value there would do.
  std::vector<Change> tries = {loss->cause};
  if (loss->kind != Mishap::constant) {
    const double own = runs.real()[loss->step].real.to_double();
    tries = mapped(std::array{runs.format().to_double(runs.want()), -own, 0.0, 1.0, -1.0}, [&](double value) {
      return Change{Change::Kind::result, loss->step, value};
    });
  }
  for (const Change& change : tries) {
    if (!is_float(runs.step(loss->step).type) || runs.severity(runs.changed({&change, 1})) > kOrdinaryError)
      continue;
    loss->cause = change;
    // The value is for this input alone, so the neighbours say nothing.
    loss->experiment = Experiment{{change}, runs.output(runs.changed({&change, 1})), true};
    break;
  }
  return loss;
}

}  // namespace ulplab::explain
