#include "ulplab/explain/explain.h"

#include "ulplab/explain/loss.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::explain {
namespace {

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

ir::AssumedRounding worst_rounding(const meter::Candidate& candidate, score::Input input) {
  const auto badness = [&](ir::AssumedRounding assumed_rounding) {
    const score::Verdict verdict = evaluate(candidate, input, assumed_rounding).verdict;
    return verdict.fault != score::Fault::none ? exact::kInfinity : verdict.error[score::kUlp];
  };
  return std::max(
      {ir::AssumedRounding::nearest, ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero},
      [&](ir::AssumedRounding a, ir::AssumedRounding b) { return badness(a) < badness(b); });
}

// Flushing is a part of the meaning of Tenstorrent's instructions, so it is told by IEEE 754's result.
bool is_flushed_by_tensix(const lower::Step& step, const IdealOperands& in, Bits bits) {
  if (!is_float(step.type) || !is_arithmetic(step.op) || step.nan_rule == ir::NanRule::ordered) return false;
  ir::Semantics ieee{ir::Operation(step)};
  const auto result = [&](bool fused, bool flush) {
    ieee.fused = fused;
    ieee.flush = flush;
    return apply(ieee, in[0]->bits, in[1]->bits, in[2]->bits);
  };
  // Like an unfused multiply-add, it flushes its product too.
  return !format_of(step.type).same_or_both_nan(result(true, false), bits) &&
         result(false, true) != result(false, false);
}

Mishap mishap_of(const lower::Step& step, const IdealOperands& in, Bits bits, const BigFloat& exact) {
  const auto differs_without = [&](bool ir::Semantics::*mode) {
    ir::Semantics plain = step;
    plain.*mode = false;
    return step.*mode && apply(plain, in[0]->bits, in[1]->bits, in[2]->bits) != bits;
  };
  if (step.has_own_nan() ? is_flushed_by_tensix(step, in, bits) : differs_without(&ir::Semantics::flush))
    return Mishap::flush;
  if (differs_without(&ir::Semantics::saturate)) return Mishap::saturation;
  if (!is_float(step.type) || (!is_arithmetic(step.op) && step.op != Op::lookup)) return Mishap::none;
  const Format format = format_of(step.type);
  const auto any = [&](auto test) {
    return std::ranges::any_of(in, [&](const ir::Ideal* x) { return test(x->real); });
  };
  if (!format.has_infinity && overflows(format, exact.odd_double())) return Mishap::overflow;
  if (format.is_nan(bits))
    return any([](const BigFloat& x) { return isnan(x); }) ? Mishap::none : Mishap::nan;
  if (step.op == Op::cast && isnan(in[0]->real)) return Mishap::lost_nan;
  if (step.op == Op::lookup || any([](const BigFloat& x) { return isinf(x); })) return Mishap::none;
  // The exponential of a large number is past even MPFR's range.
  if (isinf(exact) && step.op != Op::exp) return Mishap::pole;
  if (format.is_inf(bits) || abs(exact) >= power_of_two(format.emax + 1)) return Mishap::overflow;
  const bool inexact = exact != format.to_double(bits) || step.op == Op::exp;
  return !format.is_normal(bits) && inexact ? Mishap::underflow : Mishap::none;
}

TracedStep traced(const Runs& runs, int index, double effect) {
  const lower::Step& step = runs.program().steps[index];
  const ir::Ideal& real = runs.real()[index];
  const IdealOperands operands = runs.machine().operands(index, runs.real());
  const ir::Ideal exact = step.op == Op::input ? real : runs.machine().value(index, operands);
  TracedStep out{real.bits, exact.real.to_double(), 0, effect};
  out.mishap = mishap_of(step, operands, real.bits, exact.real);
  out.rounds_to_integer = runs.machine().rounds_to_integer(index);
  if (exact.same_as(real) || !is_float(step.type)) return out;
  const int spacing = format_of(step.type).ulp_exponent(exponent_of(exact.real.to_double(MPFR_RNDZ)));
  const double rounding = ir::times_power_of_two(real.real - exact.real, -spacing).to_double();
  out.rounding = std::isfinite(rounding) ? rounding : kNoValue;
  return out;
}

}  // namespace

std::string_view name_of(Mishap mishap) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"none", "nan", "overflow", "pole", "underflow", "flush", "saturation", "cancellation", "rounding",
       "absorption", "estimate", "literal", "constant", "branch", "wrap", "exponent_field",
       "rounding_constant", "zero_sign", "lost_nan"});
  static_assert(kNames.size() == static_cast<size_t>(Mishap::lost_nan) + 1);
  return kNames.at(static_cast<size_t>(mishap));
}

std::string_view name_of(Change::Kind kind) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"exact", "table", "constant", "result", "unclamped", "unwrapped", "unmasked", "normalised", "whole"});
  static_assert(kNames.size() == static_cast<size_t>(Change::Kind::whole) + 1);
  return kNames.at(static_cast<size_t>(kind));
}

bool is_lost(const Explanation& explanation) {
  const score::Verdict& verdict = explanation.evaluation.verdict;
  const lower::Lowered& program = explanation.program;
  if (verdict.distance > 0 && !program.steps.empty() && program.steps[program.result].type == Type::boolean)
    return true;
  return verdict.fault != score::Fault::none || verdict.error[score::kUlp] > kOrdinaryError;
}

Explanation explain(const meter::Candidate& candidate, score::Input input, bool at_bounds,
                    std::span<const score::Axis> swept) {
  const DefaultFloatEnvironment environment;
  const ir::AssumedRounding assumed_rounding =
      at_bounds ? worst_rounding(candidate, input) : ir::AssumedRounding::nearest;
  Explanation out{evaluate(candidate, input, assumed_rounding), assumed_rounding};
  if (out.evaluation.verdict.skipped)
    fail("{} is NaN at this input, and {} has no NaN, so the output is not judged; eval shows it",
         in_quotes(candidate.kernel.function.text), dtype_name(candidate.options.result_type()));
  out.calls = candidate.subject->calls(std::span(input).first(candidate.arity), assumed_rounding);
  out.program = (out.calls ? out.calls->program : candidate.lowered()).with_rounding(assumed_rounding);
  if (out.program.steps.empty()) return out;
  const ExactMachine machine(out.program);
  const Runs runs(machine, candidate.kernel.function, format_of(candidate.options.dtype), input);
  const Effects effects = effects_of(runs);
  for (int i = 0; i < runs.size(); ++i) out.steps.push_back(traced(runs, i, effects.ulps[i]));
  const Run method = runs.real_until(0);
  out.method_result = isnan(runs.result(method)) ? kNoValue : runs.result(method).to_double();
  out.total = runs.error(runs.real());
  out.method = runs.error(method);
  out.rounding = runs.ulps(runs.result(runs.real()), runs.result(method));
  diagnose(Trials(candidate, assumed_rounding, runs, swept),
           suspects_in(runs, out.steps, exact_literals(candidate)), out);
  return out;
}

}  // namespace ulplab::explain
