#include "ulplab/meter/rows.h"

#include "ulplab/base/mix.h"
#include "ulplab/meter/measure.h"
#include "ulplab/number/value_text.h"
#include "ulplab/score/digest.h"

namespace ulplab::meter {
namespace {

constexpr std::string_view kDefaultRange = "-4:4";
constexpr uint64_t kDefaultElements = uint64_t{1} << 18U;
constexpr uint64_t kFewestRows = 64;
constexpr uint64_t kMostElements = uint64_t{1} << 28U;

// Enough that a row's sum of fp32 values is exact.
constexpr mpfr_prec_t kPrecision = 320;

exact::Interval<double> ends_of(const Candidate& candidate, const Coverage& coverage) {
  const Format format = format_of(candidate.options.dtype);
  const std::string range = coverage.ranges.empty() ? std::string(kDefaultRange) : coverage.ranges[0];
  std::vector<double> values;
  for (const score::Axis::Run& run : score::parse_range(candidate.options.dtype, range).runs)
    values.insert(values.end(), {format.to_double(run.first), format.to_double(run.last)});
  const auto [lo, hi] = std::ranges::minmax(values);
  if (std::isinf(lo) || std::isinf(hi))
    fail("rows are drawn from a finite range, and {} is not one", in_quotes(range));
  return {lo, hi};
}

// Rows differ in spread by up to 8 times, so that their variances meet every cell of a seed table.
void draw_row(Format format, exact::Interval<double> ends, uint64_t row, std::span<Bits> x) {
  uint64_t drawn = 0;
  const auto uniform = [&] { return static_cast<double>(mix(mix(row + 1) + drawn++) >> 11U) * 0x1p-53; };
  const double reach = (ends.hi - ends.lo) / 2;
  const double share = 0.5 + uniform() / 2;
  const double spread = reach * std::ldexp(share, -static_cast<int>(3 * uniform()));
  const double centre = ends.lo + reach + (2 * uniform() - 1) * std::min(spread / 2, reach - spread);
  for (Bits& value : x)
    value = round_to(format, std::clamp(centre + (2 * uniform() - 1) * spread, ends.lo, ends.hi));
}

class RowScorer {
 public:
  RowScorer(const Candidate& candidate, const Coverage& coverage)
      : format_(format_of(candidate.options.dtype)),
        rows_(*candidate.rows),
        eps_(parse_real(kFp32, rows_.eps)),
        budgets_(coverage.budgets),
        atol_(coverage.atol),
        exact_(rows_.length, BigFloat(0, kPrecision)) {
    accuracy.over_budget.resize(budgets_.size());
  }

  void score(std::span<const Bits> x, std::span<const Bits> got) {
    compute(x);
    double largest = 0;
    for (const BigFloat& f : exact_) largest = std::max(largest, std::abs(f.to_double()));
    for (size_t i = 0; i < x.size(); ++i) judge({x[i], 0}, got[i], exact_[i], largest);
  }

  score::Accuracy accuracy;

 private:
  void compute(std::span<const Bits> x) {
    for (size_t i = 0; i < x.size(); ++i) mpfr_set_d(exact_[i].get(), format_.to_double(x[i]), MPFR_RNDN);
    rows_.function->compute(exact_, eps_);
    for (size_t i = 0; i < x.size(); ++i) {
      mpfr_mul_d(exact_[i].get(), exact_[i].get(), rows_.gamma[i], MPFR_RNDN);
      mpfr_add_d(exact_[i].get(), exact_[i].get(), rows_.beta[i], MPFR_RNDN);
    }
  }

  void judge(score::Input input, Bits got, const BigFloat& f, double largest) {
    const Bits want = round_to(format_, f.odd_double());
    // Near the mean an output may cancel to zero, which is a small error like any other.
    if (const score::Fault fault = score::fault_of(format_, got, want);
        fault == score::Fault::nan || fault == score::Fault::inf)
      return accuracy.count(score::FaultInterval{fault, input, input, accuracy.positions(), 1});
    if (!format_.is_finite(want)) return accuracy.count(score::Verdict{want});
    mpfr_sub_d(difference_.get(), f.get(), format_.to_double(got), MPFR_RNDN);
    if (atol_ && abs(difference_) <= *atol_) {
      ++accuracy.excused;
      return;
    }
    accuracy.count(
        score::Verdict{want, score::Fault::none, std::abs(format_.ordinal(got) - format_.ordinal(want))});
    const double error = std::abs(difference_.to_double());
    const score::Errors errors = {-1, largest > 0 ? error / largest : -1, error};
    for (const score::Metric metric : {score::kRelative, score::kAbsolute})
      accuracy.peaks.at(metric).consider({errors.at(metric), input, got, want});
    for (size_t k = 0; k < budgets_.size(); ++k) {
      if (errors.at(budgets_[k].metric) > budgets_[k].limit && !accuracy.over_budget[k])
        accuracy.over_budget[k] = input;
    }
  }

  Format format_;
  const RowReference& rows_;
  double eps_;
  std::vector<score::Budget> budgets_;
  std::optional<double> atol_;
  std::vector<BigFloat> exact_;
  BigFloat difference_;
};

}  // namespace

void refuse_rows(const Candidate& candidate) {
  if (candidate.rows)
    fail("{} is a function of a whole row, so only measure and check score it",
         candidate.rows->function->name);
}

uint64_t row_inputs(const Candidate& candidate, const Coverage& coverage) {
  const std::string_view name = candidate.rows.value().function->name;
  if (std::ranges::count(coverage.budgets, score::kUlp, &score::Budget::metric) > 0)
    fail("{} has outputs near 0, so it is not scored in ULP; limit max_abs or max_rel", name);
  if (coverage.exhaustive || coverage.ignore_subnormals || coverage.standard || !coverage.values.empty() ||
      coverage.ranges.size() > 1)
    fail("{} is scored on seeded rows from one range, so it takes no {}, {}, {}, {} or second {}", name,
         option_text("exhaustive"), option_text("ignore_subnormals"), option_text("standard"),
         option_text("values"), option_text("range"));
  ends_of(candidate, coverage);
  const uint64_t length = candidate.rows->length;
  const uint64_t rows = coverage.sample.value_or(std::max(kDefaultElements / length, kFewestRows));
  if (rows == 0 || rows > kMostElements / length)
    fail("{} counts rows here, and takes 1 to {} of this length, not {}", option_text("sample"),
         with_commas(kMostElements / length), with_commas(rows));
  return rows * length;
}

Result sweep_rows(const Candidate& candidate, const Coverage& coverage, const score::Execution& execution,
                  ir::AssumedRounding rounding) {
  const uint64_t total = row_inputs(candidate, coverage);
  const uint64_t length = candidate.rows->length;
  const uint64_t launch = candidate.subject->launch_length();
  const exact::Interval<double> ends = ends_of(candidate, coverage);
  const score::Runner run = candidate.subject->runner(rounding, coverage.mpfr_only);
  RowScorer scorer(candidate, coverage);
  score::DigestWatcher digest(candidate.options.dtype);
  const score::Scoring scoring = candidate.scoring(coverage);
  const auto range = watch_output_range(scoring, coverage);
  score::Chunk chunk;
  std::vector<Bits> got;
  for (uint64_t first = 0; first < total; first += launch) {
    chunk.columns[0].resize(std::min(launch, total - first));
    got.resize(chunk.columns[0].size());
    const auto row_at = [&](auto& column, uint64_t at) { return std::span(column).subspan(at, length); };
    for (uint64_t at = 0; at < got.size(); at += length)
      draw_row(format_of(candidate.options.dtype), ends, (first + at) / length, row_at(chunk.columns[0], at));
    run(chunk.view(), got);
    for (uint64_t at = 0; at < got.size(); at += length)
      scorer.score(row_at(chunk.columns[0], at), row_at(got, at));
    digest.see(chunk, got);
    if (range) range->see(chunk, got);
    if (execution.progress) execution.progress(got.size());
  }
  Result result{candidate, coverage, false, std::move(scorer.accuracy)};
  if (coverage.ranges.empty()) result.coverage.ranges = {std::string(kDefaultRange)};
  result.digest = digest.digest();
  if (range) result.strays = range->strays();
  return result;
}

}  // namespace ulplab::meter
