#include "ulplab/meter/compare.h"

#include "ulplab/meter/dump_stream.h"
#include "ulplab/meter/measure.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/score/digest.h"
#include "ulplab/score/scorer.h"
#include "ulplab/score/seen_inputs.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::meter {
namespace {

constexpr uint64_t kShortDump = 4 * score::kChunkInputs;

// The scorer can follow f over consecutive inputs with a polynomial.
bool is_consecutive(const score::Chunk& chunk) {
  return chunk.columns[1].empty() &&
         chunk.x().front() / score::kChunkInputs == chunk.x().back() / score::kChunkInputs &&
         std::ranges::adjacent_find(chunk.x(), [](Bits a, Bits b) { return b != a + 1; }) == chunk.x().end();
}

// What the workers share.
struct Shared {
  Comparison& comparison;
  score::Scoring scoring;
  std::vector<score::Axis> axes;
  score::SeenInputs seen;
  std::vector<score::Watcher*> watchers;
  score::Records records{};
};

class Comparer final : public BatchWorker {
 public:
  explicit Comparer(Shared& shared)
      : shared_(shared), scorer_(shared.scoring, shared.records, score::kTiesAmongFew) {
    const Result& result = shared.comparison.result;
    if (shared.comparison.model_mismatches)
      model_ = result.candidate.subject->runner(ir::AssumedRounding::nearest, result.coverage.mpfr_only);
  }

  void work(Batch& batch) override {
    accuracy_ = {};
    mismatches_ = 0;
    first_mismatches_.clear();
    if (!shared_.comparison.result.coverage.ranges.empty()) keep_those_in_range(batch);
    if (batch.got.empty()) return;
    batch.chunk.consecutive = is_consecutive(batch.chunk);
    batch.chunk.may_repeat = !batch.chunk.consecutive;
    scorer_.set_ties(batch.first < kShortDump ? score::kTiesAmongFew : score::kTiesAmongMany);
    scorer_.score(batch.chunk, batch.got, accuracy_);
    watched_.clear();
    for (const score::Watcher* watcher : shared_.watchers)
      watched_.emplace_back(watcher->fresh())->see(batch.chunk, batch.got);
    if (model_) find_mismatches(batch);
  }

  void finish(const Batch& batch) override {
    if (batch.got.empty()) return;
    Comparison& total = shared_.comparison;
    total.result.accuracy.append(accuracy_);
    shared_.seen.see(batch.chunk);
    for (size_t i = 0; i < watched_.size(); ++i) shared_.watchers[i]->append(*watched_[i]);
    if (total.model_mismatches) *total.model_mismatches += mismatches_;
    for (const Mismatch& mismatch : first_mismatches_) {
      if (total.first_mismatches.size() < kMostMismatches) total.first_mismatches.push_back(mismatch);
    }
  }

 private:
  void keep_those_in_range(Batch& batch) {
    score::Chunk& chunk = batch.chunk;
    kept_.clear();
    for (size_t i = 0; i < chunk.size(); ++i) {
      if (position_among(shared_.axes, chunk.input(i))) kept_.push_back(i);
    }
    const auto keep = [&](AlignedVector<Bits>& column) {
      if (column.empty()) return;
      for (size_t i = 0; i < kept_.size(); ++i) column[i] = column[kept_[i]];
      column.resize(kept_.size());
    };
    std::ranges::for_each(chunk.columns, keep);
    keep(batch.got);
  }

  void find_mismatches(const Batch& batch) {
    const Format format = format_of(shared_.scoring.result_type());
    modelled_.resize(batch.got.size());
    model_(batch.chunk.view(), modelled_);
    for (size_t i = 0; i < modelled_.size(); ++i) {
      const Bits got = batch.got[i];
      if (format.same_or_both_nan(got, modelled_[i])) continue;
      if (mismatches_++ >= kMostMismatches) continue;
      first_mismatches_.push_back(
          {batch.first + (kept_.empty() ? i : kept_[i]), batch.chunk.input(i), got, modelled_[i]});
    }
  }

  Shared& shared_;
  score::Scorer scorer_;
  score::Runner model_;
  AlignedVector<Bits> modelled_;
  std::vector<size_t> kept_;  // with ranges: where in the batch each element was
  score::Accuracy accuracy_;
  std::vector<std::unique_ptr<score::Watcher>> watched_;
  uint64_t mismatches_ = 0;
  std::vector<Mismatch> first_mismatches_;
};

}  // namespace

Comparison compare(const DumpFiles& files, dump::DumpSet& dumps, const Candidate& candidate, bool is_model,
                   const Coverage& coverage, const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  if (coverage.sample || !coverage.values.empty())
    fail("a dump is scored whole, and takes no {}", coverage.sample ? "sample" : "values");
  Comparison comparison{{candidate, coverage, false, {}}, files};
  Result& result = comparison.result;
  if (is_model) comparison.model_mismatches = 0;
  if (candidate.rows) {
    compare_rows(comparison, dumps, execution);
    return comparison;
  }
  const std::vector<score::Axis> axes = axes_for(candidate, coverage);
  Shared shared{comparison, candidate.scoring(coverage), axes, {axes, dumps.size()}, {}};
  const auto standard = coverage.standard ? watch_dump(*coverage.standard, shared.scoring) : nullptr;
  score::DigestWatcher digest(shared.scoring.result_type());
  if (standard) shared.watchers.push_back(standard.get());
  const auto range = watch_output_range(shared.scoring, coverage);
  if (range) shared.watchers.push_back(range.get());
  if (coverage.digest) shared.watchers.push_back(&digest);

  // An element keeps its position in a launch only if batches hold whole launches and skip nothing.
  const size_t launch = candidate.subject->launch_length();
  const bool in_launches = launch <= score::kChunkInputs && coverage.ranges.empty();
  if (!in_launches) candidate.subject->require_elementwise();
  comparison.elements = stream_dumps(dumps, candidate.arity, in_launches ? launch : 1, execution,
                                     [&] { return std::make_unique<Comparer>(shared); });
  if (result.accuracy.positions() == 0)
    fail("no element of {} is in the range {}", in_quotes(files.inputs[0].text()),
         printable(join(coverage.ranges, " and ")));
  take_peaks_as_witnesses(coverage.budgets, result.accuracy);
  result.exhaustive = shared.seen.all();
  result.digest = digest.digest();
  if (standard) result.standard = verdict_of(standard->verdict(), result.accuracy);
  if (range) result.strays = range->strays();
  comparison.warnings = dumps.warnings();
  return comparison;
}

}  // namespace ulplab::meter
