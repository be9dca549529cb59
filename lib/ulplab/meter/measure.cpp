#include "ulplab/meter/measure.h"

#include "ulplab/meter/rows.h"
#include "ulplab/meter/values.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/number/value_text.h"
#include "ulplab/score/digest.h"
#include "ulplab/score/edges.h"
#include "ulplab/score/sweep.h"
#include "ulplab/score/tolerance.h"

namespace ulplab::meter {
namespace {

// For a subject of several inputs.
uint64_t default_sample(Format format, size_t arity) {
  return uint64_t{1} << (format.width != 16 ? 24U : arity == 2 ? 18U : 22U);
}

bool sweeps_bounds(const Candidate& candidate, const Coverage& coverage) {
  return coverage.at_bounds && !candidate.assumed().empty();
}

Result sweep_once(const Candidate& candidate, const score::InputSet& inputs, const Coverage& coverage,
                  const score::Scoring& scoring, const score::Execution& execution,
                  ir::AssumedRounding rounding) {
  const auto standard = coverage.standard ? watch_sweep(*coverage.standard, scoring, inputs) : nullptr;
  const auto monotonic = coverage.survey ? score::MonotonicWatcher::make(scoring, inputs.axes()) : nullptr;
  const auto profile =
      coverage.profile ? std::make_unique<score::ProfileWatcher>(scoring, inputs.axes()[0]) : nullptr;
  const auto range = watch_output_range(scoring, coverage);
  score::DigestWatcher digest(scoring.result_type());
  std::vector<score::Watcher*> watchers = {
      standard.get(), monotonic.get(), profile.get(), range.get(),
      coverage.digest && rounding == ir::AssumedRounding::nearest ? &digest : nullptr};
  std::erase(watchers, nullptr);
  Result result{candidate, coverage, inputs.exhaustive(),
                sweep(candidate.runners(rounding, coverage.mpfr_only), inputs, scoring, execution, watchers,
                      candidate.subject->launch_length())};
  if (standard) result.standard = verdict_of(standard->verdict(), result.accuracy);
  if (range) result.strays = range->strays();
  if (monotonic && result.accuracy.undecided == 0) result.monotonicity = monotonic->result();
  if (profile) result.profile = profile->result(result.accuracy.peaks[score::kUlp]);
  result.digest = digest.digest();
  return result;
}

// Runs one sweep, and two more if the coverage asks for the bounds of assumed instructions.
Result with_bounds(const std::function<Result(ir::AssumedRounding)>& sweep) {
  Result result = sweep(ir::AssumedRounding::nearest);
  if (result.coverage.at_bounds) result.at_bounds = {ir::AssumedRounding::nearest, result.accuracy};
  if (!sweeps_bounds(result.candidate, result.coverage)) return result;
  for (const ir::AssumedRounding rounding :
       {ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero}) {
    Result other = sweep(rounding);
    take_worse(*result.at_bounds, {rounding, std::move(other.accuracy)});
    if (result.profile) result.profile->take_worse(*other.profile);
    if (result.standard && result.standard->passed && !other.standard->passed)
      result.standard = other.standard;
    if (result.monotonicity && !result.monotonicity->first && other.monotonicity)
      result.monotonicity = other.monotonicity;
    if (result.strays.count == 0 && other.strays.count > 0) {
      result.strays = other.strays;
      result.strays_at_bounds = true;
    }
  }
  return result;
}

// With several inputs, each value stands in all of them, and then in each one beside 1 in the others.
std::vector<Evaluation> special_values(const Candidate& candidate, const score::InputSet& swept,
                                       std::optional<double> atol) {
  const Format format = format_of(candidate.options.dtype);
  std::vector<Bits> values;
  const Bits last_subnormal = format.from_ordinal(format.ordinal(format.min_normal()) - 1);
  for (const Bits size : {Bits{0}, Bits{1}, last_subnormal, format.min_normal(), format.one(),
                          format.max_finite(), format.infinity()}) {
    for (const Bits value : {size, size | format.sign_bit()}) {
      if (!has_item(values, value) && !format.is_nan(value)) values.push_back(value);
    }
  }
  values.push_back(format.quiet_nan());
  const auto everywhere = [&](Bits value) {
    score::Input input{};
    std::fill_n(input.begin(), candidate.arity, value);
    return input;
  };
  std::vector<score::Input> inputs;
  for (const Bits value : values) {
    inputs.push_back(everywhere(value));
    if (candidate.arity == 1 || value == format.one()) continue;
    for (int k = 0; k < candidate.arity; ++k) inputs.emplace_back(everywhere(format.one())).at(k) = value;
  }
  std::vector<Evaluation> evaluations;
  for (const score::Input& input : inputs) {
    if (swept.covers(input))
      evaluations.push_back(evaluate(candidate, input, ir::AssumedRounding::nearest, atol));
  }
  return evaluations;
}

}  // namespace

void take_worse(AtBounds& worst, AtBounds other) {
  if (other.accuracy.peaks[score::kUlp].error > worst.accuracy.peaks[score::kUlp].error)
    std::swap(worst, other);
  score::Accuracy& into = worst.accuracy;
  score::Accuracy& from = other.accuracy;
  if (from.fault_count() > into.fault_count()) {
    std::swap(into.fault_intervals, from.fault_intervals);
    std::swap(into.faults, from.faults);
    into.more_fault_intervals = from.more_fault_intervals;
  }
  // Every class of fault keeps an input that shows it, since the others may be allowed.
  for (const score::FaultInterval& interval : from.fault_intervals) {
    if (into.faults.at(static_cast<size_t>(interval.fault)) == 0) into.fault_intervals.push_back(interval);
  }
  for (size_t i = 0; i < into.faults.size(); ++i)
    into.faults.at(i) = std::max(into.faults.at(i), from.faults.at(i));
  for (const score::Metric metric : {score::kRelative, score::kAbsolute})
    into.peaks.at(metric).consider(from.peaks.at(metric));
  for (size_t i = 0; i < into.over_budget.size(); ++i) {
    if (!into.over_budget[i]) into.over_budget[i] = from.over_budget[i];
  }
}

std::unique_ptr<score::OutputRangeWatcher> watch_output_range(const score::Scoring& scoring,
                                                              const Coverage& coverage) {
  return coverage.output_range ? std::make_unique<score::OutputRangeWatcher>(scoring, *coverage.output_range)
                               : nullptr;
}

standards::StandardVerdict verdict_of(standards::StandardVerdict verdict, const score::Accuracy& accuracy) {
  verdict.passed = verdict.passed && accuracy.undecided == 0;
  return verdict;
}

std::vector<score::Axis> axes_for(const Candidate& candidate, const Coverage& coverage) {
  for (const auto& [option, given] :
       {std::pair("range", &coverage.ranges), std::pair("values", &coverage.values)}) {
    if (given->empty() || std::ssize(*given) == candidate.arity) continue;
    fail("{} has {}, so give {} {}", printable(candidate.kernel.source), arity_text(candidate.arity),
         option_text(option),
         candidate.arity == 1   ? "once"
         : candidate.arity == 2 ? "twice, once for each"
                                : "once for each");
  }
  return score::parse_axes(candidate.options.dtype, candidate.arity, coverage.ranges);
}

Coverage sampled_if_wide(Coverage coverage, Type dtype, int arity) {
  if (!coverage.sample && !coverage.exhaustive && width_of(dtype) * arity > 16)
    coverage.sample = uint64_t{1} << 20U;
  return coverage;
}

score::InputSet inputs_for(Type dtype, std::vector<score::Axis> axes, const exact::Expression& function,
                           const Coverage& coverage, std::optional<Type> out_dtype) {
  const DefaultFloatEnvironment environment;
  if (coverage.exhaustive && coverage.sample)
    fail("{} and {} contradict each other; give one", option_text("sample"), option_text("exhaustive"));
  if (coverage.exhaustive || (axes.size() == 1 && !coverage.sample)) return score::InputSet(std::move(axes));
  return {axes, coverage.sample.value_or(default_sample(format_of(dtype), axes.size())),
          edge_inputs(format_of(dtype), axes, function, format_of(out_dtype.value_or(dtype)))};
}

score::InputSet inputs_for(const Candidate& candidate, const Coverage& coverage) {
  const DefaultFloatEnvironment environment;
  refuse_rows(candidate);
  if (!coverage.families.empty())
    fail("{} is for a function of rows, such as layernorm, not {}", option_text("families"),
         in_quotes(candidate.kernel.function.text));
  candidate.subject->require_elementwise();
  if (coverage.standard)
    check_standard_applies(*coverage.standard, candidate.options.result_type(), candidate.kernel.function);
  std::vector<score::Axis> axes = axes_for(candidate, coverage);
  if (!coverage.values.empty()) return listed_inputs(coverage, candidate.options);
  return inputs_for(candidate.options.dtype, std::move(axes), candidate.kernel.function, coverage,
                    candidate.options.out_dtype);
}

uint64_t work_of(const Candidate& candidate, const Coverage& coverage) {
  if (!candidate.rows)
    return inputs_for(candidate, coverage).about() * (sweeps_bounds(candidate, coverage) ? 3 : 1);
  check_row_limits(candidate, coverage);
  return RowSet(candidate, coverage).rows() * candidate.rows->length;
}

Result measure(const Candidate& candidate, const Coverage& coverage, const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  if (candidate.rows) return measure_rows(candidate, RowSet(candidate, coverage), coverage, execution);
  return measure(candidate, inputs_for(candidate, coverage), coverage, execution);
}

Result measure(const Candidate& candidate, const score::InputSet& inputs, const Coverage& coverage,
               const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  const score::Scoring scoring = candidate.scoring(coverage);
  Result result = with_bounds([&](ir::AssumedRounding rounding) {
    return sweep_once(candidate, inputs, coverage, scoring, execution, rounding);
  });
  if (coverage.survey) result.special_values = special_values(candidate, inputs, coverage.atol);
  if (inputs.is_list()) result.values_digest = inputs.list_digest();
  return result;
}

score::Input parse_input(const Candidate& candidate, std::string_view text) {
  const std::vector<std::string> values = split(text, ",");
  if (std::ssize(values) != candidate.arity)
    fail("{} has {}{}, and {} is {}", printable(candidate.kernel.source), arity_text(candidate.arity),
         candidate.arity == 1 ? "" : ", written " + std::string("A,B,C,D").substr(0, 2 * candidate.arity - 1),
         in_quotes(trim(text)), count_text(values.size(), "value"));
  score::Input input{};
  for (size_t i = 0; i < values.size(); ++i)
    input.at(i) = parse_value(format_of(candidate.options.dtype), values[i]);
  return input;
}

Evaluation evaluate(const Candidate& candidate, score::Input input, ir::AssumedRounding rounding,
                    std::optional<double> atol) {
  const DefaultFloatEnvironment environment;
  refuse_rows(candidate);
  Evaluation evaluation{input, 0, {}};
  candidate.runners(rounding)()(score::chunk_of({&input, 1}, candidate.arity).view(), {&evaluation.got, 1});
  const Format format = format_of(candidate.options.dtype);
  const Format result = format_of(candidate.options.result_type());
  evaluation.verdict =
      score::judge_exactly(candidate.kernel.function, result, exact::point_of(format, input), evaluation.got);
  if (atol) {
    exact::Screen screen(candidate.kernel.function);
    score::Tolerance(*atol, screen, format, result, true).excuse(evaluation.verdict, input, evaluation.got);
  }
  return evaluation;
}

}  // namespace ulplab::meter
