#include "ulplab/explain/loss.h"

namespace ulplab::explain {
namespace {

// Of the suspects of one kind, this many are repaired one at a time.
constexpr size_t kMostSuspects = 16;

struct Repair {
  size_t suspect = 0;
  Run run;
};

class LossFinder {
 public:
  LossFinder(const Runs& runs, std::span<const TracedStep> traced)
      : runs_(runs), steps_(runs.program().steps), traced_(traced) {}

  std::optional<Loss> find(int turning_point) const {
    const double method = runs_.badness(runs_.method());
    // If the method itself has no correct bit, no rounding is to blame.
    if (is_gross(method)) {
      if (auto loss = in_method(); loss || std::isinf(method)) return loss;
    }
    if (!std::isinf(runs_.badness(runs_.real()))) {
      const double rounding = runs_.ulps(runs_.result(runs_.real()), runs_.result(runs_.method()));
      return std::abs(rounding) >= method ? in_rounding(rounding) : in_method();
    }
    std::optional<Loss> nan = first_nan();
    if (turning_point < 0) return nan;
    if (!nan) return blame(turning_point);
    if (turning_point != nan->step) nan->after = turning_point;
    return nan;
  }

 private:
  using Test = bool (*)(const BigFloat&);

  bool is_gross(double ulps) const {
    return ulps >= power_of_two(format_of(steps_[runs_.program().result].type).fraction_bits());
  }

  // Walks back from the result through values that pass the test, and through the bits of such values, to
  // the first of them.
  int origin(Test test) const {
    std::vector<bool> passes(steps_.size());
    for (size_t i = 0; i < passes.size(); ++i) {
      const bool copies =
          steps_[i].op == Op::bitcast || steps_[i].op == Op::bit_or || steps_[i].op == Op::bit_and;
      passes[i] =
          is_float(steps_[i].type) ? test(runs_.real()[i].real) : copies && passing_operand(i, passes) >= 0;
    }
    int step = runs_.program().result;
    if (!passes[step]) return -1;
    while (traced_[step].mishap == Mishap::none && passing_operand(step, passes) >= 0) {
      const int operand = passing_operand(step, passes);
      if (steps_[operand].op == Op::constant) break;
      step = operand;
    }
    return steps_[step].instruction.empty() ? -1 : step;
  }

  int passing_operand(size_t step, const std::vector<bool>& passes) const {
    const auto& operands = steps_[step].operands;
    if (steps_[step].op == Op::select) {
      const int chosen = operands.at(traced_[operands[0]].bits != 0 ? 1 : 2);
      return passes[chosen] ? chosen : -1;
    }
    const auto* found =
        std::ranges::find_if(operands, [&](int operand) { return operand >= 0 && passes[operand]; });
    return found == operands.end() ? -1 : *found;
  }

  std::optional<Loss> first_nan() const {
    const int step = origin([](const BigFloat& x) { return isnan(x); });
    return step < 0 ? std::nullopt : std::optional(Loss{Mishap::nan, step});
  }

  // What the rounding of this step does.
  Loss blame(int step) const {
    if (traced_[step].mishap != Mishap::none) return {traced_[step].mishap, step};
    const Growth growth = growth_of(runs_, runs_.real_until(step), runs_.real_until(step + 1), step);
    const bool narrows = steps_[step].op == Op::cast;
    if (growth.cancellation < 0 || narrows) return {Mishap::rounding, step, -1, growth.gain};
    return {Mishap::cancellation, growth.cancellation, step, growth.cancelled_bits};
  }

  // An ordinary rounding moves the result by up to 1 ULP, and by 2 where it may go either way.
  std::optional<Loss> in_rounding(double total) const {
    const auto push = [&](const TracedStep& step) {
      return std::isnan(step.effect) ? 0 : total < 0 ? -step.effect : step.effect;
    };
    const auto largest = std::ranges::max_element(traced_, {}, push);
    if (!(push(*largest) > 0.5)) return std::nullopt;
    const Loss loss = blame(static_cast<int>(largest - traced_.begin()));
    const bool ordinary =
        loss.kind == Mishap::rounding && loss.amount <= 2 && push(*largest) <= kOrdinaryError;
    return ordinary ? std::nullopt : std::optional(loss);
  }

  std::optional<Loss> in_method() const {
    const std::vector<Wrap> wraps = wraps_in(runs_.program(), runs_.method());
    if (auto loss = in_wraps(wraps)) return loss;
    if (auto loss = in_estimates()) return loss;
    if (auto loss = in_specials()) return loss;
    return is_gross(runs_.badness(runs_.method())) ? any_wrap(wraps) : std::nullopt;
  }

  std::optional<Loss> in_specials() const {
    if (auto loss = first_nan()) return loss;
    const score::Fault fault = runs_.fault(runs_.real());
    if (fault == score::Fault::nan && !isnan(runs_.result(runs_.real()))) return lost_nan();
    if (fault == score::Fault::zero_sign) return lost_sign();
    const int infinity = fault == score::Fault::inf ? origin([](const BigFloat& x) { return isinf(x); }) : -1;
    if (infinity < 0) return std::nullopt;
    return Loss{traced_[infinity].mishap == Mishap::none ? Mishap::overflow : traced_[infinity].mishap,
                infinity};
  }

  // The suspect whose repair, alone or with all the others, takes away most of the method's error.
  std::optional<Repair> best_repair(const std::vector<int>& suspects,
                                    const std::function<BigFloat(size_t, const Run&)>& right_value) const {
    const auto repaired = [&](size_t first, size_t last) {
      return runs_.patched([&](int step, const Run& run) -> std::optional<ir::Ideal> {
        const size_t k = std::ranges::lower_bound(suspects, step) - suspects.begin();
        if (k < first || k >= last || suspects[k] != step) return std::nullopt;
        BigFloat value = right_value(k, run);
        const Bits bits = round_to(format_of(steps_[step].type), value.odd_double());
        return ir::Ideal{std::move(value), bits};
      });
    };
    std::optional<Repair> best;
    double least = runs_.badness(runs_.method()) / 4;
    const auto consider = [&](size_t first, size_t last) {
      Run run = repaired(first, last);
      if (!(runs_.badness(run) < least)) return;
      least = runs_.badness(run);
      best = {first, std::move(run)};
    };
    for (size_t k = 0; k < std::min(suspects.size(), kMostSuspects); ++k) consider(k, k + 1);
    if (!best && suspects.size() > 1) consider(0, suspects.size());
    return best;
  }

  std::optional<Loss> in_wraps(const std::vector<Wrap>& wraps) const {
    std::vector<int> suspects;
    suspects.reserve(wraps.size());
    for (const Wrap& wrap : wraps) suspects.push_back(wrap.reinterpretation);
    const auto repair = best_repair(suspects, [&](size_t k, const Run&) { return wraps[k].meant; });
    if (!repair) return std::nullopt;
    return Loss{Mishap::wrap, wraps[repair->suspect].step, -1, wraps[repair->suspect].field};
  }

  // Far outside its range a kernel fails in several ways, and no one repair helps. A wrap that reaches the
  // result is still the sign that the input needed a clamp.
  std::optional<Loss> any_wrap(std::span<const Wrap> wraps) const {
    for (const Wrap& wrap : wraps.first(std::min(wraps.size(), kMostSuspects))) {
      const Run run = runs_.patched([&](int step, const Run&) {
        return step == wrap.reinterpretation ? std::optional(ir::Ideal{wrap.meant}) : std::nullopt;
      });
      if (relative_difference(runs_.result(run), runs_.result(runs_.method())) > 0)
        return Loss{Mishap::wrap, wrap.step, -1, wrap.field};
    }
    return std::nullopt;
  }

  std::optional<Loss> in_estimates() const {
    std::vector<int> suspects;
    for (int i = 0; i < runs_.size(); ++i) {
      if (steps_[i].table) suspects.push_back(i);
    }
    const auto repair = best_repair(suspects, [&](size_t k, const Run& run) {
      return estimated(steps_[suspects[k]].op, run[steps_[suspects[k]].operands[0]].real);
    });
    if (!repair) return std::nullopt;
    const int step = suspects[repair->suspect];
    const Growth growth = growth_of(runs_, repair->run, runs_.method(), step);
    if (growth.cancellation >= 0)
      return Loss{Mishap::cancellation, growth.cancellation, step, growth.cancelled_bits};
    return Loss{Mishap::estimate, step, -1,
                relative_difference(repair->run[step].real, runs_.method()[step].real)};
  }

  // The last instruction that reads a NaN and gives a number.
  std::optional<Loss> lost_nan() const {
    const auto is_nan = [&](int step) { return step >= 0 && isnan(runs_.real()[step].real); };
    for (int i = runs_.size(); i-- > 0;) {
      const bool gives_number = !steps_[i].instruction.empty() && steps_[i].type != Type::mask && !is_nan(i);
      if (gives_number && std::ranges::any_of(steps_[i].operands, is_nan)) return Loss{Mishap::lost_nan, i};
    }
    return std::nullopt;
  }

  // Products and conversions pass a zero's sign on. The step before those has set it.
  std::optional<Loss> lost_sign() const {
    std::vector<bool> zero;
    zero.reserve(steps_.size());
    for (int i = 0; i < runs_.size(); ++i)
      zero.push_back(is_float(steps_[i].type) && runs_.real()[i].real == 0);
    for (int step = runs_.program().result; step >= 0; step = passing_operand(step, zero)) {
      const Op op = steps_[step].op;
      if (is_sum(op) || op == Op::abs || op == Op::integral || op == Op::min || op == Op::max)
        return Loss{Mishap::zero_sign, step};
    }
    return std::nullopt;
  }

  const Runs& runs_;
  const std::vector<lower::Step>& steps_;
  std::span<const TracedStep> traced_;
};

}  // namespace

std::optional<Loss> find_loss(const Runs& runs, std::span<const TracedStep> steps, int turning_point) {
  return LossFinder(runs, steps).find(turning_point);
}

}  // namespace ulplab::explain
