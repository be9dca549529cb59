#include "ulplab/meter/rows.h"

#include <mutex>

#include "ulplab/meter/measure.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/score/digest.h"
#include "ulplab/score/sweep.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::meter {
namespace {

constexpr uint64_t kTaskElements = uint64_t{1} << 14U;
// MPFR takes a few microseconds for each element of a row, so the peaks of longer rows keep the screen's
// value.
constexpr uint64_t kLongestConfirmedRow = uint64_t{1} << 15U;

// Some rows of one part of the set, and what they came to under each rounding.
struct RowTask {
  size_t part;
  RowSet::Part rows;
  std::vector<score::RowTally> tallies{};
  std::vector<score::Strays> strays{};
  score::DigestWatcher digest;
};

bool is_layernorm(const Candidate& candidate) {
  return candidate.kernel.function.nodes == exact::parse_expression("layernorm").nodes;
}

class RowSweep {
 public:
  RowSweep(const Candidate& candidate, const RowSet& set, const Coverage& coverage)
      : candidate_(candidate),
        set_(set),
        coverage_(coverage),
        rows_(candidate.rows.value()),
        scoring_(candidate.scoring(coverage)),
        range_(watch_output_range(scoring_, coverage)) {
    // Only the order of a ReduceSum is assumed, so it rounds in one way.
    if (coverage.at_bounds && !candidate.assumed().empty() && candidate.assumed() != Words{"ReduceSum"})
      roundings_.insert(roundings_.end(),
                        {ir::AssumedRounding::toward_zero, ir::AssumedRounding::away_from_zero});
    const uint64_t launch = candidate.launch_length();
    const uint64_t each = std::max<uint64_t>(kTaskElements / launch, 1) * launch / rows_.length;
    for (size_t i = 0; i < set.parts().size(); ++i) {
      const RowSet::Part& part = set.parts()[i];
      for (uint64_t at = 0; at < part.count; at += each)
        tasks_.push_back(
            {.part = i,
             .rows = {part.family, part.first + at, std::min(each, part.count - at), part.counted},
             .digest = score::DigestWatcher(scoring_.result_type())});
    }
  }

  Result run(const score::Execution& execution) {
    std::vector<std::vector<score::Runner>> runners(score::threads_for(execution, tasks_.size()));
    for (std::vector<score::Runner>& own : runners)
      own = mapped(roundings_,
                   [&](auto rounding) { return candidate_.subject->runner(rounding, coverage_.mpfr_only); });
    std::atomic<size_t> next = 0;
    std::mutex progress_mutex;
    score::run_on_threads(static_cast<int>(runners.size()), [&](int thread) {
      const DefaultFloatEnvironment environment;
      score::RowScorer scorer(scoring_, candidate_.row_function());
      try {
        for (size_t turn = next++; turn < tasks_.size(); turn = next++) {
          work(tasks_[turn], runners[thread], scorer);
          const std::scoped_lock lock(progress_mutex);
          if (execution.progress) execution.progress(tasks_[turn].rows.count * rows_.length);
        }
      } catch (...) {
        next = tasks_.size();
        throw;
      }
    });
    return result();
  }

 private:
  void work(RowTask& task, const std::vector<score::Runner>& runners, score::RowScorer& scorer) const {
    score::Chunk chunk;
    set_.fill(task.rows, chunk);
    const size_t outputs = rows_.outputs();
    std::vector<AlignedVector<Bits>> got(runners.size(), AlignedVector<Bits>(task.rows.count * outputs));
    for (size_t k = 0; k < runners.size(); ++k) runners[k](chunk.view(), got[k]);
    task.tallies.resize(runners.size());
    for (uint64_t i = 0; i < task.rows.count; ++i) {
      scorer.set_row(slice_of(chunk.view(), i * rows_.length, rows_.length), outputs);
      for (size_t k = 0; k < runners.size(); ++k)
        scorer.score(std::span(got[k]).subspan(i * outputs, outputs),
                     {row_name(task.rows.family, task.rows.first + i), 0, roundings_[k]}, task.tallies[k]);
    }
    if (!task.rows.counted || (!range_ && !coverage_.digest)) return;
    const score::Chunk inputs = inputs_of_outputs(candidate_, chunk);
    task.digest.see(inputs, got[0]);
    for (size_t k = 0; range_ && k < runners.size(); ++k) {
      score::OutputRangeWatcher watcher = *range_;
      watcher.see(inputs, got[k]);
      task.strays.push_back(watcher.strays());
    }
  }

  // The tally under each rounding, of the tasks that are wanted.
  std::vector<score::RowTally> tallies_of(const std::function<bool(const RowTask&)>& wanted) const {
    std::vector<score::RowTally> tallies(roundings_.size());
    for (const RowTask& task : tasks_) {
      for (size_t k = 0; k < tallies.size() && wanted(task); ++k) tallies[k].append(task.tallies[k]);
    }
    return tallies;
  }

  std::pair<score::RowTally, ir::AssumedRounding> worst_of(
      const std::vector<score::RowTally>& tallies) const {
    score::RowTally tally = tallies[0];
    AtBounds worst{roundings_[0], tally.accuracy};
    for (size_t k = 1; k < tallies.size(); ++k) {
      tally.take_places(tallies[k]);
      take_worse(worst, {roundings_[k], tallies[k].accuracy});
      tally.accuracy = worst.accuracy;
    }
    return {std::move(tally), worst.rounding};
  }

  // Where only the plain rows are counted and they have no fault, the faults of the other families stand in
  // the result. Checks of LayerNorm operators were first written for plain rows alone, so those are not
  // failed for the range of their dtype, but only for a large mean.
  void add_other_faults(std::vector<score::RowTally>& totals) const {
    const bool by_range_too = candidate_.subject->program() != nullptr || !is_layernorm(candidate_);
    const std::vector<score::RowTally> others = tallies_of([&](const RowTask& task) {
      return !task.rows.counted && (by_range_too || task.rows.family == "large_mean");
    });
    for (size_t k = 0; k < totals.size(); ++k) {
      if (totals[k].accuracy.fault_count() > 0) continue;
      score::RowTally faults{.faults = others[k].faults};
      faults.faults.back() = {};
      faults.accuracy.faults = others[k].accuracy.faults;
      faults.accuracy.fault_intervals = others[k].accuracy.fault_intervals;
      faults.accuracy.more_fault_intervals = others[k].accuracy.more_fault_intervals;
      totals[k].append(faults);
    }
  }

  // Where terms cancel, the screen's bounds are wide beside the error's last digits.
  void confirm_peaks(score::RowTally& tally) const {
    if (rows_.length > kLongestConfirmedRow || !cancels(candidate_.row_function())) return;
    score::RowScorer scorer(scoring_, candidate_.row_function());
    score::Chunk chunk;
    for (const score::Metric metric : {score::kRelative, score::kAbsolute}) {
      const score::RowPlace& place = tally.peaks.at(metric);
      if (!place) continue;
      set_.fill(*set_.find(place.row), chunk);
      scorer.set_row(chunk.view(), rows_.outputs());
      score::Peak& peak = tally.accuracy.peaks.at(metric);
      peak.error = scorer.confirmed(metric, place.element, peak.got);
    }
  }

  Result result() const {
    std::vector<score::RowTally> totals = tallies_of([](const RowTask& task) { return task.rows.counted; });
    add_other_faults(totals);
    for (score::RowTally& total : totals) {
      if (set_.rows() > 1) confirm_peaks(total);
      total.accuracy.over_budget.resize(coverage_.budgets.size());
      take_peaks_as_witnesses(coverage_.budgets, total.accuracy);
    }
    Result result{candidate_, coverage_, false, totals[0].accuracy};
    ir::AssumedRounding rounding{};
    std::tie(result.row_places, rounding) = worst_of(totals);
    if (coverage_.at_bounds) result.at_bounds = {rounding, result.row_places.accuracy};
    for (size_t i = 0; i < set_.parts().size(); ++i) {
      const RowSet::Part& part = set_.parts()[i];
      const auto tallies = tallies_of([&](const RowTask& task) { return task.part == i; });
      result.families.push_back({part.family, part.count, part.counted, tallies[0], worst_of(tallies).first});
      if (!part.counted && is_layernorm(candidate_)) result.coverage.ranges = {std::string(kPlainRange)};
    }
    score::DigestWatcher digest(scoring_.result_type());
    for (const RowTask& task : tasks_) digest.append(task.digest);
    result.digest = digest.digest();
    for (size_t k = 0; k < roundings_.size() && range_ && result.strays.count == 0; ++k) {
      for (const RowTask& task : tasks_) {
        if (task.strays.empty()) continue;
        const uint64_t before = result.strays.count;
        if (before == 0) result.strays = task.strays[k];
        result.strays.count = before + task.strays[k].count;
      }
      result.strays_at_bounds = k > 0 && result.strays.count > 0;
    }
    return result;
  }

  const Candidate& candidate_;
  const RowSet& set_;
  const Coverage& coverage_;
  const RowSetting& rows_;
  score::Scoring scoring_;
  std::unique_ptr<score::OutputRangeWatcher> range_;
  std::vector<ir::AssumedRounding> roundings_ = {ir::AssumedRounding::nearest};
  std::vector<RowTask> tasks_;
};

}  // namespace

void refuse_rows(const Candidate& candidate) {
  if (candidate.rows)
    fail("{} works on whole rows, and this needs a kernel of single values",
         in_quotes(candidate.kernel.source));
}

void check_row_limits(const Candidate& candidate, const Coverage& coverage) {
  const std::string name = in_quotes(candidate.kernel.function.text);
  if (std::ranges::count(coverage.budgets, score::kUlp, &score::Budget::metric) > 0 &&
      cancels(candidate.row_function()))
    fail("{} has outputs near 0, so it is not scored in ULP; limit {} or {}", name, option_text("max_abs"),
         option_text("max_rel"));
  if (coverage.standard)
    fail("{} is scored on whole rows, and {} judges functions of single values", name,
         option_text("standard"));
}

Result measure_rows(const Candidate& candidate, const RowSet& rows, const Coverage& coverage,
                    const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  check_row_limits(candidate, coverage);
  return RowSweep(candidate, rows, coverage).run(execution);
}

std::vector<score::RowPlace> worst_places(const Result& result) {
  std::vector<score::RowPlace> places = {result.row_places.largest_error(), result.row_places.first_fault()};
  for (const FamilyResult& family : result.families) {
    if (!places.back()) places.back() = family.worst.first_fault();
  }
  std::erase(places, score::RowPlace());
  return places;
}

score::Chunk inputs_of_outputs(const Candidate& candidate, const score::Chunk& rows) {
  if (!candidate.rows->one_output) return rows;
  score::Chunk firsts;
  for (size_t at = 0; at < rows.size(); at += candidate.rows->length)
    firsts.push_back(rows.input(at), candidate.arity);
  return firsts;
}

}  // namespace ulplab::meter
