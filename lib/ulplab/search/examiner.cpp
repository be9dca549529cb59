#include "ulplab/search/examiner.h"

#include "ulplab/base/stop.h"
#include "ulplab/meter/values.h"
#include "ulplab/score/sweep.h"

namespace ulplab::search {
namespace {

constexpr uint64_t kFrontSample = uint64_t{1} << 18U;
constexpr size_t kMostHunts = 6;  // 32 slices

// The inputs that are swept in about a fiftieth of a second.
uint64_t slice_inputs(int arity) { return uint64_t{1} << (arity == 1 ? 23U : 19U); }

// The values of the axis among the `count` patterns from `first`.
score::Axis part_of(const score::Axis& axis, Bits first, Bits count) {
  score::Axis part;
  for (const score::Axis::Run& run : axis.runs) {
    const score::Axis::Run shared{std::max(run.first, first), std::min(run.last, first + (count - 1))};
    if (shared.first <= shared.last) part.runs.push_back(shared);
  }
  return part;
}

// For a sweep that is too short to show its progress.
score::Execution quietly(int threads) {
  return {threads, [stop = thread_stop_token()](uint64_t /*inputs*/) { throw_if_stopped(stop); }};
}

// An output that is worse than every one in the sample is not in it, so adding it counts nothing twice.
void include_if_worse(score::Accuracy& accuracy, const meter::Evaluation& evaluation) {
  const score::Verdict& verdict = evaluation.verdict;
  if (verdict.excused || verdict.skipped) return;
  if (verdict.fault != score::Fault::none || verdict.undecided) {
    if ((verdict.undecided ? accuracy.undecided : accuracy.faults.at(static_cast<size_t>(verdict.fault))) ==
        0)
      accuracy.count({verdict.fault, evaluation.input, evaluation.input, 0, 1, evaluation.got, verdict.want});
    return;
  }
  const auto worse = [&](score::Metric metric) {
    return verdict.error.at(metric) > accuracy.peaks.at(metric).error;
  };
  if (std::ranges::none_of(score::kMetrics, worse)) return;
  accuracy.count(verdict);
  for (const score::Metric metric : score::kMetrics)
    accuracy.peaks.at(metric).consider(
        {verdict.error.at(metric), evaluation.input, evaluation.got, verdict.want});
}

}  // namespace

meter::Coverage full_coverage(const Candidate& candidate, meter::Coverage coverage) {
  coverage.at_bounds = true;
  coverage.survey = true;
  if (!coverage.sample && coverage.values.empty() && width_of(candidate.options.dtype) <= 16 &&
      width_of(candidate.options.dtype) * candidate.arity <= 32)
    coverage.exhaustive = true;
  return coverage;
}

Examiner::Examiner(const Candidate& example, const Constraints& constraints, SearchExecution execution)
    : full_(full_coverage(example, constraints.coverage)),
      sampled_(full_),
      allow_(constraints.allow),
      execution_(std::move(execution)),
      probe_(example, constraints.coverage, allow_),
      axes_(score::parse_axes(example.options.dtype, example.arity, full_.ranges)) {
  const score::InputSet inputs = inputs_for(example, full_);
  const uint64_t slice = slice_inputs(example.arity);
  small_ =
      constraints.coverage.exhaustive || inputs.about() <= (inputs.exhaustive() ? 3 * slice : kFrontSample);
  if (inputs.is_list()) {
    list_ = inputs;
    small_ = inputs.about() <= meter::kDefaultDraws;
  }
  sampled_.exhaustive = false;
  sampled_.survey = false;
  sampled_.sample = kFrontSample;
  const uint64_t columns = count_combinations(std::span<const score::Axis>(axes_).subspan(1));
  if (!inputs.exhaustive() || columns > slice) return;
  slice_patterns_ = std::bit_floor(slice / columns);
  // Together, the hunts may cost at most a quarter of the whole sweep that they try to avoid.
  most_hunts_ = std::min<size_t>(kMostHunts, std::bit_width(inputs.about() / slice / 4));
}

void Examiner::toward_verdict(Trial& trial) {
  if (!catch_up(trial) && !hunt(trial, most_hunts_)) measure(trial, true);
}

bool Examiner::toward_figures(Trial& trial) {
  if (trial.settled) return false;
  if (catch_up(trial) || hunt(trial, std::min<size_t>(most_hunts_, 1))) return true;
  if (trial.result) return false;
  measure(trial, small_);
  return true;
}

meter::Result Examiner::figures(Trial& trial) {
  while (toward_figures(trial)) {
  }
  meter::Result result = *trial.result;
  if (trial.settled && (result.exhaustive || !trial.evidence.fails())) return result;
  for (const score::Input& input : trial.evidence.inputs()) {
    for (const ir::AssumedRounding rounding : roundings_of(trial.candidate)) {
      const meter::Evaluation evaluation = evaluate(trial.candidate, input, rounding, full_.atol);
      if (rounding == ir::AssumedRounding::nearest) include_if_worse(result.accuracy, evaluation);
      if (evaluation.verdict.error[score::kUlp] > result.worst().peaks[score::kUlp].error)
        result.at_bounds->rounding = rounding;
      include_if_worse(result.at_bounds->accuracy, evaluation);
    }
  }
  return result;
}

bool Examiner::catch_up(Trial& trial) {
  throw_if_stopped();
  if (trial.probed == probe_.size()) return false;
  probe_.test(trial.candidate, trial.probed, probe_.size(), trial.evidence);
  trial.probed = probe_.size();
  return true;
}

bool Examiner::hunt(Trial& trial, size_t most_hunts) {
  if (trial.hunts >= most_hunts) return false;
  const Candidate& candidate = trial.candidate;
  const std::vector<double> errors =
      probe_.errors(candidate, full_.budgets.empty() ? score::kUlp : full_.budgets[0].metric);
  std::map<Bits, double> worst;
  for (size_t i = 0; i < errors.size(); ++i) {
    double& error = worst[probe_.input(i)[0] & ~(slice_patterns_ - 1)];
    error = std::max(error, errors[i]);
  }
  for (const Bits slice : trial.slices) worst.erase(slice);

  const score::Scoring scoring = candidate.scoring(full_);
  for (const size_t goal = size_t{1} << trial.hunts++; trial.slices.size() < goal && !worst.empty();) {
    const auto slice = std::ranges::max_element(worst, {}, [](const auto& entry) { return entry.second; });
    std::vector<score::Axis> axes = axes_;
    axes[0] = part_of(axes[0], slice->first, slice_patterns_);
    // If a slice is slow, so is the whole sweep that it leads to, so it is watched as the start of that.
    watched(count_combinations(axes_) * roundings_of(candidate).size(),
            [&](const score::Execution& execution) {
              for (const ir::AssumedRounding rounding : roundings_of(candidate))
                trial.evidence.take(sweep(candidate.runners(rounding, full_.mpfr_only), score::InputSet(axes),
                                          scoring, execution),
                                    allow_);
            });
    trial.slices.push_back(slice->first);
    worst.erase(slice);
    if (trial.evidence.fails()) break;
  }
  share(trial);
  return true;
}

void Examiner::measure(Trial& trial, bool in_full) {
  const meter::Coverage& coverage = in_full ? full_ : sampled_;
  const score::InputSet inputs = !list_    ? inputs_for(trial.candidate, coverage)
                                 : in_full ? *list_
                                           : list_->thinned(kFrontSample);
  const auto run = [&](const score::Execution& execution) {
    trial.result = meter::measure(trial.candidate, inputs, coverage, execution);
  };
  if (in_full) {
    watched(inputs.about() * roundings_of(trial.candidate).size(), run);
  } else {
    run(quietly(execution_.threads));
  }
  trial.settled = in_full;
  trial.evidence.take(trial.result->worst(), allow_);
  share(trial);
}

void Examiner::watched(uint64_t inputs, const std::function<void(const score::Execution&)>& run) const {
  execution_.run_long_sweep ? execution_.run_long_sweep(inputs, run) : run(quietly(execution_.threads));
}

void Examiner::share(const Trial& trial) {
  for (const score::Input& input : trial.evidence.inputs()) {
    if (hard_.insert(input).second) probe_.add(input);
  }
}

}  // namespace ulplab::search
