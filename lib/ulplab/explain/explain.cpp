#include "ulplab/explain/explain.h"

#include "ulplab/explain/loss.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::explain {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

// Each effect takes a run of the program. Together they take about this many steps at most.
constexpr int kMostEffectSteps = 1'000'000;

ir::AssumedRounding worst_rounding(const meter::Candidate& candidate, score::Input input) {
  const auto badness = [&](ir::AssumedRounding assumed_rounding) {
    const score::Verdict verdict = evaluate(candidate, input, assumed_rounding).verdict;
    return verdict.fault != score::Fault::none ? exact::kInfinity : verdict.error[score::kUlp];
  };
  return std::max(
      {ir::AssumedRounding::nearest, ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero},
      [&](ir::AssumedRounding a, ir::AssumedRounding b) { return badness(a) < badness(b); });
}

Mishap mishap_of(const lower::Step& step, const IdealOperands& in, Bits bits, const BigFloat& exact) {
  const auto differs_without = [&](bool ir::Semantics::*mode) {
    ir::Semantics plain = step;
    plain.*mode = false;
    return step.*mode && apply(plain, in[0]->bits, in[1]->bits, in[2]->bits) != bits;
  };
  if (differs_without(&ir::Semantics::flush)) return Mishap::flush;
  if (differs_without(&ir::Semantics::saturate)) return Mishap::saturation;
  if (!is_float(step.type) || (!is_arithmetic(step.op) && step.op != Op::lookup)) return Mishap::none;
  const Format format = format_of(step.type);
  const auto any = [&](auto test) {
    return std::ranges::any_of(in, [&](const ir::Ideal* x) { return test(x->real); });
  };
  if (format.is_nan(bits))
    return any([](const BigFloat& x) { return isnan(x); }) ? Mishap::none : Mishap::nan;
  if (step.op == Op::lookup || any([](const BigFloat& x) { return isinf(x); })) return Mishap::none;
  // The exponential of a large number is past even MPFR's range.
  if (isinf(exact) && step.op != Op::exp) return Mishap::pole;
  if (format.is_inf(bits) || abs(exact) >= power_of_two(format.emax + 1)) return Mishap::overflow;
  const bool inexact = exact != format.to_double(bits) || step.op == Op::exp;
  return !format.is_normal(bits) && inexact ? Mishap::underflow : Mishap::none;
}

// Traces one step. Its effect is worked out later.
TracedStep traced(const Runs& runs, int index) {
  const lower::Step& step = runs.program().steps[index];
  const ir::Ideal& real = runs.real()[index];
  const IdealOperands operands = runs.machine().operands(index, runs.real());
  const ir::Ideal exact = step.op == Op::input ? real : runs.machine().value(index, operands);
  TracedStep out{real.bits, exact.real.to_double()};
  out.mishap = mishap_of(step, operands, real.bits, exact.real);
  out.rounds_to_integer = runs.machine().rounds_to_integer(index);
  if (exact.same_as(real)) return out;
  out.effect = kNoValue;
  if (!is_float(step.type)) return out;
  const int spacing = format_of(step.type).ulp_exponent(exponent_of(exact.real.to_double(MPFR_RNDZ)));
  const double rounding = ir::times_power_of_two(real.real - exact.real, -spacing).to_double();
  out.rounding = std::isfinite(rounding) ? rounding : kNoValue;
  return out;
}

// Picks the steps whose effects are worked out. These are all the inexact steps. In a very long program,
// bisection picks the stretch of them that holds the largest change.
std::span<const int> affordable(const Runs& runs, std::span<const int> inexact) {
  const size_t most = std::max(1, kMostEffectSteps / runs.size());
  while (inexact.size() > most) {
    const size_t half = inexact.size() / 2;
    const double first = runs.badness(runs.real_until(inexact.front()));
    const double middle = runs.badness(runs.real_until(inexact[half]));
    const double last = runs.badness(runs.real_until(inexact.back() + 1));
    inexact =
        std::isinf(middle) || middle - first > last - middle ? inexact.first(half) : inexact.subspan(half);
  }
  return inexact;
}

// A step's effect is how far the result moves when that step, after all before it, is also rounded. So the
// effects add up to the rounding error. Returns the step at which the result last turns into a fault.
int add_effects(const Runs& runs, std::vector<TracedStep>& steps) {
  std::vector<int> inexact;
  for (int i = 0; i < runs.size(); ++i) {
    if (std::isnan(steps[i].effect)) inexact.push_back(i);
  }
  const std::span<const int> chosen = affordable(runs, inexact);
  if (chosen.empty()) return -1;
  int turning_point = -1;
  Run before = runs.real_until(chosen.front());
  for (const int step : chosen) {
    Run after = runs.real_until(step + 1);
    const bool unmoved = relative_difference(runs.result(after), runs.result(before)) == 0;
    steps[step].effect = unmoved ? 0 : runs.ulps(runs.result(after), runs.result(before));
    if (std::isinf(runs.badness(after)) && !std::isinf(runs.badness(before))) turning_point = step;
    before = std::move(after);
  }
  return turning_point;
}

}  // namespace

std::string_view name_of(Mishap mishap) {
  constexpr auto kNames = std::to_array<std::string_view>({"none", "nan", "overflow", "pole", "underflow",
                                                           "flush", "saturation", "cancellation", "rounding",
                                                           "wrap", "estimate", "zero_sign", "lost_nan"});
  static_assert(kNames.size() == static_cast<size_t>(Mishap::lost_nan) + 1);
  return kNames.at(static_cast<size_t>(mishap));
}

bool is_lost(const score::Verdict& verdict) {
  return verdict.fault != score::Fault::none || verdict.error[score::kUlp] > kOrdinaryError;
}

Explanation explain(const meter::Candidate& candidate, score::Input input, bool at_bounds) {
  const DefaultFloatEnvironment environment;
  const ir::AssumedRounding assumed_rounding =
      at_bounds ? worst_rounding(candidate, input) : ir::AssumedRounding::nearest;
  Explanation explanation{evaluate(candidate, input, assumed_rounding), assumed_rounding};
  explanation.calls = candidate.subject->calls(std::span(input).first(candidate.arity), assumed_rounding);
  if (explanation.calls) return explanation;
  const lower::Lowered program = candidate.lowered().with_rounding(assumed_rounding);
  const Runs runs(program, candidate.kernel.function, input);
  for (int i = 0; i < runs.size(); ++i) explanation.steps.push_back(traced(runs, i));
  const int turning_point = add_effects(runs, explanation.steps);
  const BigFloat& ideal = runs.result(runs.method());
  explanation.method_result = isnan(ideal) ? kNoValue : ideal.to_double();
  explanation.total = runs.error(runs.real());
  explanation.method = runs.error(runs.method());
  explanation.rounding = runs.ulps(runs.result(runs.real()), runs.result(runs.method()));
  if (is_lost(explanation.evaluation.verdict))
    explanation.loss = find_loss(runs, explanation.steps, turning_point);
  return explanation;
}

}  // namespace ulplab::explain
