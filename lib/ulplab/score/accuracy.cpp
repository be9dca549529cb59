#include "ulplab/score/accuracy.h"

#include <algorithm>
#include <numeric>

namespace ulplab::score {

void Peak::consider(const Peak& other) {
  if (other.error > error || (other && other.error == error && other.input < input)) *this = other;
}

uint64_t Accuracy::inputs() const { return distance[0] + misrounded() + fault_count() + undecided + excused; }

uint64_t Accuracy::fault_count() const { return std::accumulate(faults.begin(), faults.end(), uint64_t{0}); }

uint64_t Accuracy::misrounded() const {
  return std::accumulate(distance.begin() + 1, distance.end(), uint64_t{0});
}

std::optional<double> Accuracy::mean_ulp() const {
  if (with_ulp == 0) return std::nullopt;
  // The sum includes the screen's own error, which could lift the mean of equal errors above their maximum.
  return std::min(ulp_sum / static_cast<double>(with_ulp), peaks[kUlp].error);
}

std::optional<Input> Accuracy::first_fault(std::span<const Fault> allowed) const {
  for (const FaultInterval& interval : fault_intervals) {
    if (std::ranges::count(allowed, interval.fault) == 0) return interval.first;
  }
  return std::nullopt;
}

void Accuracy::count(const Verdict& verdict) {
  ++distance.at(std::ranges::lower_bound(kBucketEnds, verdict.distance) - kBucketEnds.begin());
  if (verdict.error[kUlp] < 0) return;
  ++with_ulp;
  ulp_sum += verdict.error[kUlp];
}

void Accuracy::count(const FaultInterval& interval) {
  (interval.fault == Fault::none ? undecided : faults.at(static_cast<size_t>(interval.fault))) +=
      interval.count;
  record(interval);
}

void Accuracy::record(const FaultInterval& interval) {
  std::vector<FaultInterval>& intervals =
      interval.fault == Fault::none ? undecided_intervals : fault_intervals;
  FaultInterval* last = intervals.empty() ? nullptr : &intervals.back();
  if (last != nullptr && last->fault == interval.fault && last->position + last->count == interval.position) {
    last->last = interval.last;
    last->count += interval.count;
  } else if (size_t& kept = intervals_kept_.at(static_cast<size_t>(interval.fault));
             kept < kMostFaultIntervals) {
    ++kept;
    intervals.push_back(interval);
  } else if (interval.fault != Fault::none) {
    more_fault_intervals = true;
  }
}

void Accuracy::append(const Accuracy& next) {
  const uint64_t offset = positions();
  for (const auto* intervals : {&next.fault_intervals, &next.undecided_intervals}) {
    for (FaultInterval interval : *intervals) {
      interval.position += offset;
      record(interval);
    }
  }
  more_fault_intervals = more_fault_intervals || next.more_fault_intervals;
  skipped += next.skipped;
  undecided += next.undecided;
  excused += next.excused;
  with_ulp += next.with_ulp;
  ulp_sum += next.ulp_sum;
  for (size_t i = 0; i < distance.size(); ++i) distance.at(i) += next.distance.at(i);
  for (size_t i = 0; i < faults.size(); ++i) faults.at(i) += next.faults.at(i);
  for (const Metric metric : kMetrics) peaks.at(metric).consider(next.peaks.at(metric));
  over_budget.resize(std::max(over_budget.size(), next.over_budget.size()));
  for (size_t i = 0; i < next.over_budget.size(); ++i) {
    if (!over_budget[i]) over_budget[i] = next.over_budget[i];
  }
}

}  // namespace ulplab::score
