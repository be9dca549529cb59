#include "ulplab/meter/rows.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ulplab/ascendc/operator.h"
#include "ulplab/ascendc/launch/row_launch.h"
#include "ulplab/base/error.h"
#include "ulplab/base/mix.h"
#include "ulplab/base/text.h"
#include "ulplab/score/digest.h"
#include "ulplab/number/big_float.h"
#include "ulplab/number/value_text.h"

namespace ulplab {
namespace {

constexpr std::string_view kDefaultRange = "-4:4";
constexpr uint64_t kDefaultElements = uint64_t{1} << 18U;
constexpr uint64_t kFewestRows = 64;
constexpr uint64_t kMostElements = uint64_t{1} << 28U;

// Enough that a row's sum of fp32 values is exact.
constexpr mpfr_prec_t kPrecision = 320;

uint64_t row_length(const Candidate& candidate) { return candidate.options.launch.row.value(); }

Interval<double> ends_of(const Candidate& candidate, const Coverage& coverage) {
  const Format format = format_of(candidate.options.dtype);
  const std::string range = coverage.ranges.empty() ? std::string(kDefaultRange) : coverage.ranges[0];
  std::vector<double> values;
  for (const Axis::Run& run : parse_range(candidate.options.dtype, range).runs)
    values.insert(values.end(), {format.to_double(run.first), format.to_double(run.last)});
  const auto [lo, hi] = std::ranges::minmax(values);
  if (std::isinf(lo) || std::isinf(hi))
    fail("rows are drawn from a finite range, and {} is not one", in_quotes(range));
  return {lo, hi};
}

// Rows differ in spread by up to 8 times, so that their variances meet every cell of a seed table.
void draw_row(Format format, Interval<double> ends, uint64_t row, std::span<Bits> x) {
  uint64_t drawn = 0;
  const auto uniform = [&] { return static_cast<double>(mix(mix(row + 1) + drawn++) >> 11U) * 0x1p-53; };
  const double reach = (ends.hi - ends.lo) / 2;
  const double share = 0.5 + uniform() / 2;
  const double spread = reach * std::ldexp(share, -static_cast<int>(3 * uniform()));
  const double centre = ends.lo + reach + (2 * uniform() - 1) * std::min(spread / 2, reach - spread);
  for (Bits& value : x)
    value = round_to(format, std::clamp(centre + (2 * uniform() - 1) * spread, ends.lo, ends.hi));
}

// gamma and beta, for each element of a row.
std::array<std::vector<double>, 2> affine_of(const Candidate& candidate) {
  const uint64_t length = row_length(candidate);
  std::array<std::vector<double>, 2> affine = {std::vector<double>(length, 1),
                                               std::vector<double>(length, 0)};
  for (const ascendc::Argument& argument : candidate.op->plan().arguments) {
    if (argument.role != ascendc::Role::bound) continue;
    const std::optional<ascendc::Affine> part = ascendc::affine_named(argument.name);
    const std::optional<Type> type = ascendc::dtype_of(argument.type);
    if (!type) continue;
    if (!part) {
      const auto is = [&](const char* value) {
        return argument.contents == ascendc::encode(argument.type, value);
      };
      if (is("0") || is("1")) continue;
      fail("--bind {}: the name does not say whether it is gamma or beta, so it may only be 1 or 0",
           printable(argument.name));
    }
    const size_t size = size_of(argument.type);
    const size_t count = argument.contents.size() / size;
    if (count != 1 && count != length)
      fail("--bind {}: the file has {} elements, and a row has {}", printable(argument.name), count, length);
    for (size_t i = 0; i < length; ++i) {
      Bits bits = 0;
      std::memcpy(&bits, &argument.contents[i % count * size], size);
      affine.at(static_cast<size_t>(*part))[i] = format_of(*type).to_double(bits);
    }
  }
  return affine;
}

class RowScorer {
 public:
  RowScorer(const Candidate& candidate, std::vector<Budget> budgets)
      : format_(format_of(candidate.options.dtype)),
        eps_(parse_real(kFp32, ascendc::eps_of(candidate.options.launch))),
        affine_(affine_of(candidate)),
        budgets_(std::move(budgets)),
        exact_(row_length(candidate), BigFloat(0, kPrecision)) {
    accuracy.over_budget.resize(budgets_.size());
  }

  void score(std::span<const Bits> x, std::span<const Bits> got) {
    compute(x);
    double largest = 0;
    for (const BigFloat& f : exact_) largest = std::max(largest, std::abs(f.to_double()));
    for (size_t i = 0; i < x.size(); ++i) judge({x[i], 0}, got[i], exact_[i], largest);
  }

  Accuracy accuracy;

 private:
  void compute(std::span<const Bits> x) {
    BigFloat mean(0, kPrecision);
    BigFloat root(0, kPrecision);
    for (const Bits value : x) mpfr_add_d(mean.get(), mean.get(), format_.to_double(value), MPFR_RNDN);
    mpfr_div_ui(mean.get(), mean.get(), x.size(), MPFR_RNDN);
    for (size_t i = 0; i < x.size(); ++i) {
      mpfr_d_sub(exact_[i].get(), format_.to_double(x[i]), mean.get(), MPFR_RNDN);
      mpfr_fma(root.get(), exact_[i].get(), exact_[i].get(), root.get(), MPFR_RNDN);
    }
    mpfr_div_ui(root.get(), root.get(), x.size(), MPFR_RNDN);
    mpfr_add_d(root.get(), root.get(), eps_, MPFR_RNDN);
    mpfr_rec_sqrt(root.get(), root.get(), MPFR_RNDN);
    for (size_t i = 0; i < x.size(); ++i) {
      mpfr_ptr f = exact_[i].get();
      mpfr_mul(f, f, root.get(), MPFR_RNDN);
      mpfr_mul_d(f, f, affine_[0][i], MPFR_RNDN);
      mpfr_add_d(f, f, affine_[1][i], MPFR_RNDN);
    }
  }

  void judge(Input input, Bits got, const BigFloat& f, double largest) {
    const Bits want = round_to(format_, f.odd_double());
    // Near the mean an output may cancel to zero, which is a small error like any other.
    if (const Fault fault = fault_of(format_, got, want); fault == Fault::nan || fault == Fault::inf)
      return accuracy.count(FaultInterval{fault, input, input, accuracy.positions(), 1});
    if (!format_.is_finite(want)) return accuracy.count(Verdict{want});
    accuracy.count(Verdict{want, Fault::none, std::abs(format_.ordinal(got) - format_.ordinal(want))});
    mpfr_sub_d(difference_.get(), f.get(), format_.to_double(got), MPFR_RNDN);
    const double error = std::abs(difference_.to_double());
    const Errors errors = {-1, largest > 0 ? error / largest : -1, error};
    for (const Metric metric : {kRelative, kAbsolute})
      accuracy.peaks.at(metric).consider({errors.at(metric), input, got, want});
    for (size_t k = 0; k < budgets_.size(); ++k) {
      if (errors.at(budgets_[k].metric) > budgets_[k].limit && !accuracy.over_budget[k])
        accuracy.over_budget[k] = input;
    }
  }

  Format format_;
  double eps_;
  std::array<std::vector<double>, 2> affine_;
  std::vector<Budget> budgets_;
  std::vector<BigFloat> exact_;
  BigFloat difference_;
};

}  // namespace

bool is_row_function(std::string_view function) {
  return ascendc::letters_of(trim(function)) == kRowFunction;
}

uint64_t row_inputs(const Candidate& candidate, const Coverage& coverage) {
  const bool in_ulp = std::ranges::count(coverage.budgets, kUlp, &Budget::metric) > 0;
  if (in_ulp)
    fail("{} has outputs near 0, so it is not scored in ULP; limit max_abs or max_rel", kRowFunction);
  if (coverage.exhaustive || coverage.ignore_subnormals || coverage.standard || coverage.ranges.size() > 1)
    fail(
        "{} is scored on seeded rows from one range, so it takes no --exhaustive, --ignore-subnormals, "
        "--standard or second --range",
        kRowFunction);
  ends_of(candidate, coverage);
  affine_of(candidate);
  const uint64_t length = row_length(candidate);
  const uint64_t rows = coverage.sample.value_or(std::max(kDefaultElements / length, kFewestRows));
  if (rows == 0 || rows > kMostElements / length)
    fail("--sample counts rows here, and takes 1 to {} of this length, not {}",
         with_commas(kMostElements / length), with_commas(rows));
  return rows * length;
}

Result sweep_rows(const Candidate& candidate, const Coverage& coverage, const Execution& execution,
                  AssumedRounding rounding) {
  const uint64_t total = row_inputs(candidate, coverage);
  const uint64_t length = row_length(candidate);
  const uint64_t launch = candidate.op->plan().length;
  const Interval<double> ends = ends_of(candidate, coverage);
  const Runner run = candidate.subject(rounding, coverage.mpfr_only)();
  RowScorer scorer(candidate, coverage.budgets);
  DigestWatcher digest(candidate.options.dtype);
  Chunk chunk;
  std::vector<Bits> got;
  for (uint64_t first = 0; first < total; first += launch) {
    chunk.x.resize(std::min(launch, total - first));
    got.resize(chunk.x.size());
    const auto row_at = [&](auto& column, uint64_t at) { return std::span(column).subspan(at, length); };
    for (uint64_t at = 0; at < got.size(); at += length)
      draw_row(format_of(candidate.options.dtype), ends, (first + at) / length, row_at(chunk.x, at));
    run(chunk.x, {}, got);
    for (uint64_t at = 0; at < got.size(); at += length) scorer.score(row_at(chunk.x, at), row_at(got, at));
    digest.see(chunk, got);
    if (execution.progress) execution.progress(got.size());
  }
  Result result{candidate, coverage, false, std::move(scorer.accuracy)};
  if (coverage.ranges.empty()) result.coverage.ranges = {std::string(kDefaultRange)};
  result.digest = digest.digest();
  return result;
}

}  // namespace ulplab
