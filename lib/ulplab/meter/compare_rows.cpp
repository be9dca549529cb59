// compare() for a function of rows.

#include "ulplab/meter/compare.h"
#include "ulplab/meter/dump_stream.h"
#include "ulplab/meter/measure.h"
#include "ulplab/meter/rows.h"
#include "ulplab/meter/values.h"
#include "ulplab/score/digest.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::meter {
namespace {

// What the workers share.
struct RowTotals {
  Comparison& comparison;
  score::Scoring scoring;
  std::vector<Bits> one_a_row;  // the device's outputs, where there is one for each row
  std::vector<score::Watcher*> watchers{};
  score::RowTally tally{};
};

std::vector<Bits> read_one_a_row(const dump::DumpName& got, Type type, Words& warnings) {
  dump::DumpSet file({}, got, type);
  std::vector<Bits> values;
  for (size_t count = score::kChunkInputs; count == score::kChunkInputs;) {
    if (values.size() >= kMostValues)
      fail("{} has outputs for {} rows or more; compare a part of it", in_quotes(got.text()),
           with_commas(kMostValues));
    values.resize(values.size() + count);
    count = file.read(0, std::span(values).last(count));
    values.resize(values.size() - score::kChunkInputs + count);
  }
  file.finish();
  warnings = file.warnings();
  return values;
}

[[noreturn]] void refuse_count(const Comparison& comparison, size_t outputs) {
  fail("{} gives one value for a row, and {} has {}, which is not one for each row of {} in {}",
       in_quotes(comparison.result.candidate.kernel.function.text), in_quotes(comparison.files.got.text()),
       count_text(outputs, "value"), with_commas(comparison.result.candidate.rows->length),
       in_quotes(comparison.files.inputs[0].text()));
}

class RowComparer final : public BatchWorker {
 public:
  explicit RowComparer(RowTotals& totals)
      : totals_(totals),
        candidate_(totals.comparison.result.candidate),
        scorer_(totals.scoring, candidate_.row_function()) {
    if (totals.comparison.model_mismatches)
      model_ = candidate_.subject->runner(ir::AssumedRounding::nearest, totals.scoring.mpfr_only);
  }

  void work(Batch& batch) override {
    const RowSetting& rows = *candidate_.rows;
    require_whole_rows(in_quotes(totals_.comparison.files.inputs[0].text()), batch.first + batch.chunk.size(),
                       rows.length);
    const uint64_t first = batch.first / rows.length;
    const uint64_t count = batch.chunk.size() / rows.length;
    if (rows.one_output) {
      if (first + count > totals_.one_a_row.size())
        refuse_count(totals_.comparison, totals_.one_a_row.size());
      const std::span<const Bits> own = std::span(totals_.one_a_row).subspan(first, count);
      batch.got.assign(own.begin(), own.end());
    }
    tally_ = {};
    for (uint64_t i = 0; i < count; ++i) {
      scorer_.set_row(slice_of(batch.chunk.view(), i * rows.length, rows.length), rows.outputs());
      scorer_.score(std::span(batch.got).subspan(i * rows.outputs(), rows.outputs()),
                    {row_name(kValuesFamily, first + i)}, tally_);
    }
    modelled_.resize(model_ ? batch.got.size() : 0);
    if (model_) model_(batch.chunk.view(), modelled_);
  }

  void finish(const Batch& batch) override {
    totals_.tally.append(tally_);
    const score::Chunk inputs = inputs_of_outputs(candidate_, batch.chunk);
    for (score::Watcher* watcher : totals_.watchers) watcher->see(inputs, batch.got);
    Comparison& total = totals_.comparison;
    const uint64_t first = batch.first / candidate_.rows->length * candidate_.rows->outputs();
    for (size_t i = 0; i < modelled_.size(); ++i) {
      if (format_of(totals_.scoring.result_type()).same_or_both_nan(batch.got[i], modelled_[i])) continue;
      if ((*total.model_mismatches)++ < kMostMismatches)
        total.first_mismatches.push_back({first + i, inputs.input(i), batch.got[i], modelled_[i]});
    }
  }

 private:
  RowTotals& totals_;
  const Candidate& candidate_;
  score::RowScorer scorer_;
  score::Runner model_;
  score::RowTally tally_;
  AlignedVector<Bits> modelled_;
};

}  // namespace

void compare_rows(Comparison& comparison, dump::DumpSet& dumps, const score::Execution& execution) {
  Result& result = comparison.result;
  const Candidate& candidate = result.candidate;
  const Coverage& coverage = result.coverage;
  const RowSetting& rows = candidate.rows.value();
  check_row_limits(candidate, coverage);
  if (!coverage.ranges.empty() || !coverage.families.empty())
    fail("a dump of rows is scored whole, and takes no {}",
         option_text(coverage.ranges.empty() ? "families" : "range"));
  check_rows_of(dumps, candidate);
  RowTotals totals{comparison, candidate.scoring(coverage), {}};
  if (rows.one_output)
    totals.one_a_row =
        read_one_a_row(comparison.files.got, totals.scoring.result_type(), comparison.warnings);
  score::DigestWatcher digest(totals.scoring.result_type());
  const auto range = watch_output_range(totals.scoring, coverage);
  totals.watchers = {&digest, range.get()};
  std::erase(totals.watchers, nullptr);
  comparison.elements = stream_dumps(dumps, candidate.arity, candidate.launch_length(), execution,
                                     [&] { return std::make_unique<RowComparer>(totals); });
  const uint64_t count = comparison.elements / rows.length;
  if (rows.one_output && count != totals.one_a_row.size()) refuse_count(comparison, totals.one_a_row.size());
  totals.tally.accuracy.over_budget.resize(coverage.budgets.size());
  take_peaks_as_witnesses(coverage.budgets, totals.tally.accuracy);
  result.accuracy = totals.tally.accuracy;
  result.row_places = totals.tally;
  result.families = {{std::string(kValuesFamily), count, true, totals.tally, totals.tally}};
  result.digest = digest.digest();
  if (range) result.strays = range->strays();
  std::ranges::copy(dumps.warnings(), std::back_inserter(comparison.warnings));
}

}  // namespace ulplab::meter
