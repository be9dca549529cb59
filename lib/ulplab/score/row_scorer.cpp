#include "ulplab/score/row_scorer.h"

#include "ulplab/base/lists.h"

namespace ulplab::score {
namespace {

bool replaces(const Peak& other, Peak peak) {
  const Peak before = peak;
  peak.consider(other);
  return peak.error != before.error || peak.input != before.input;
}

double middle_of(exact::Interval<double> f) { return f.lo / 2 + f.hi / 2; }

}  // namespace

void RowTally::take_places(const RowTally& other) {
  for (const Metric metric : kMetrics) {
    if (replaces(other.accuracy.peaks.at(metric), accuracy.peaks.at(metric)))
      peaks.at(metric) = other.peaks.at(metric);
  }
  for (size_t i = 0; i < faults.size(); ++i) {
    if (!faults.at(i)) faults.at(i) = other.faults.at(i);
  }
}

void RowTally::append(const RowTally& next) {
  take_places(next);
  accuracy.append(next.accuracy);
}

const RowPlace& RowTally::first_fault(std::span<const Fault> allowed) const {
  for (const Fault fault : kFaults) {
    const RowPlace& place = faults.at(static_cast<size_t>(fault));
    if (place && !has_item(allowed, fault)) return place;
  }
  return faults.back();
}

const RowPlace& RowTally::largest_error() const {
  return peaks[kUlp] ? peaks[kUlp] : peaks[kRelative] ? peaks[kRelative] : peaks[kAbsolute];
}

RowScorer::RowScorer(const Scoring& scoring, exact::RowFunction function)
    : scoring_(scoring),
      format_(format_of(scoring.result_type())),
      cancels_(cancels(function)),
      first_level_(exact::RowReference::kScreen + (scoring.mpfr_only ? 1 : 0)),
      reference_(std::move(function), format_of(scoring.dtype)) {}

void RowScorer::set_row(const Columns& row, size_t outputs) {
  row_ = row;
  reference_.set_row(row);
  bounds_.resize(outputs);
  largest_ = 0;
  for (size_t i = 0; i < outputs; ++i) {
    exact::Interval<double>& f = bounds_[i];
    int level = first_level_;
    do {
      f = reference_.at(i, level);
    } while (!want_within(format_, f) && ++level < exact::RowReference::kLevels);
    const double size = std::abs(middle_of(f));
    if (level < exact::RowReference::kLevels && size > largest_ && std::isfinite(size)) {
      largest_ = size;
      largest_at_ = i;
    }
  }
}

std::optional<Verdict> RowScorer::judge_within_bounds(exact::Interval<double> f, Bits got) const {
  if (!cancels_) return judge_within(format_, f, got);
  const std::optional<exact::Want> want = wanted_within(format_, f);
  if (!want || want->kind != exact::Want::Kind::rounded || !format_.is_finite(got)) {
    std::optional<Verdict> verdict = judge_within(format_, f, got);
    if (verdict) verdict->error[kUlp] = -1;
    return verdict;
  }
  if (f.hi - f.lo > kWidestBounds * format_.ulp_at(largest_)) return std::nullopt;
  return Verdict{want->bits,
                 Fault::none,
                 std::abs(format_.ordinal(got) - format_.ordinal(want->bits)),
                 {-1, -1, std::abs(format_.to_double(got) - middle_of(f))}};
}

Verdict RowScorer::judge(size_t element, Bits got) {
  exact::Interval<double> f = bounds_[element];
  std::optional<Verdict> verdict = judge_within_bounds(f, got);
  for (int level = first_level_ + 1; !verdict && level < exact::RowReference::kLevels; ++level) {
    f = reference_.at(element, level);
    verdict = judge_within_bounds(f, got);
  }
  if (!verdict) return {.undecided = true};
  if (verdict->skipped || (scoring_.ignore_subnormals && (format_.is_subnormal(verdict->want) ||
                                                          scoring_.skips(operands_at(row_, element)))))
    return {.skipped = true};
  if (scoring_.atol && format_.is_finite(verdict->want) &&
      std::abs(format_.to_double(got) - middle_of(f)) <= *scoring_.atol)
    return {.want = verdict->want, .excused = true};
  const double error = verdict->error[kAbsolute];
  verdict->error[kRelative] =
      error >= 0 && largest_ >= format_.to_double(format_.min_normal()) ? error / largest_ : -1;
  return *verdict;
}

void RowScorer::score(std::span<const Bits> got, RowPlace place, RowTally& tally) {
  Accuracy& accuracy = tally.accuracy;
  for (place.element = 0; place.element < got.size(); ++place.element) {
    const size_t i = place.element;
    const Verdict verdict = judge(i, got[i]);
    if (verdict.skipped || verdict.excused) {
      ++(verdict.excused ? accuracy.excused : accuracy.skipped);
      continue;
    }
    if (verdict.fault != Fault::none || verdict.undecided) {
      const Input input = operands_at(row_, i);
      accuracy.count(FaultInterval{verdict.fault, input, input, accuracy.positions(), 1});
      if (RowPlace& first = tally.faults.at(static_cast<size_t>(verdict.fault)); !first) first = place;
      continue;
    }
    accuracy.count(verdict);
    for (const Metric metric : kMetrics) {
      Peak& peak = accuracy.peaks.at(metric);
      const double error = verdict.error.at(metric);
      if (error < 0 || error < peak.error) continue;
      if (const Peak here{error, operands_at(row_, i), got[i], verdict.want}; replaces(here, peak)) {
        peak = here;
        tally.peaks.at(metric) = place;
      }
    }
  }
}

double RowScorer::confirmed(Metric metric, size_t element, Bits got) {
  if (wanted_within(format_, bounds_[element]).value_or(exact::Want()).replaces_f())
    return judge(element, got).error.at(metric);
  const double error = reference_.distance(element, format_.to_double(got));
  return metric == kRelative ? error / reference_.distance(largest_at_, 0) : error;
}

}  // namespace ulplab::score
