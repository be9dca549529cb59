#include "ulplab/score/profile.h"

#include <algorithm>
#include <numeric>

#include "ulplab/base/lists.h"
#include "ulplab/number/rounding.h"
#include "ulplab/score/scorer.h"

namespace ulplab::score {
namespace {

constexpr int64_t kMostBins = 512;
constexpr int kLinearBins = 400;
constexpr int kTiesInABin = 2;

// A linear axis suits a few binades, or a modest range around zero, where nearly all bit patterns are tiny.
bool reads_best_linear(double lo, double hi) {
  const double most = std::max(std::abs(lo), std::abs(hi));
  if (lo == hi || std::isinf(most)) return false;
  return lo <= 0 && hi >= 0 ? most <= 1024 : most <= 32 * std::min(std::abs(lo), std::abs(hi));
}

void add_later(ProfileBin& bin, const ProfileBin& later) {
  if (bin.fault_count() == 0) bin.first_fault = later.first_fault;
  bin.inputs += later.inputs;
  bin.peak.consider(later.peak);
  for (size_t i = 0; i < bin.faults.size(); ++i) bin.faults.at(i) += later.faults.at(i);
}

void keep_worse(ProfileBin& bin, const ProfileBin& other) {
  bin.peak.consider(other.peak);
  if (other.fault_count() <= bin.fault_count()) return;
  bin.faults = other.faults;
  bin.first_fault = other.first_fault;
}

}  // namespace

struct ProfileWatcher::Layout {
  Scoring scoring;
  Format format;
  bool linear = false;
  std::vector<int64_t> starts{};   // the ordinal at which each bin starts, then the one past the last
  std::vector<Records> records{};  // for each bin, then for NaN

  size_t bins() const { return starts.size() - 1; }

  size_t bin_of(Bits x) const {
    if (format.is_nan(x)) return bins();
    return std::ranges::upper_bound(starts, format.ordinal(x)) - starts.begin() - 1;
  }
};

uint64_t ProfileBin::fault_count() const {
  return std::accumulate(faults.begin(), faults.end(), uint64_t{0});
}

void Profile::take_worse(const Profile& other) {
  for (size_t i = 0; i < bins.size(); ++i) keep_worse(bins[i], other.bins.at(i));
  keep_worse(nan, other.nan);
}

ProfileWatcher::ProfileWatcher(const Scoring& scoring, const Axis& axis)
    : layout_(std::make_shared<Layout>(Layout{scoring, format_of(scoring.dtype)})) {
  Layout& layout = *layout_;
  const Format format = layout.format;
  layout.scoring.budgets.clear();
  const auto [first, last] =
      std::ranges::minmax(mapped(ends_of(format, axis), [&](Bits x) { return format.ordinal(x); }));
  const double lo = format.to_double(format.from_ordinal(first));
  const double hi = format.to_double(format.from_ordinal(last));
  layout.linear = reads_best_linear(lo, hi);
  layout.starts = {first};
  if (layout.linear) {
    for (int i = 1; i < kLinearBins; ++i) {
      const int64_t start =
          format.ordinal(round_to(format, lo + (hi - lo) * i / kLinearBins, Rounding::ceil));
      if (start > layout.starts.back() && start <= last) layout.starts.push_back(start);
    }
  } else {
    // The width is a power of two, so that a large sweep's chunks are seldom split between bins.
    int64_t width = 1;
    while (width * kMostBins < last - first) width *= 2;
    for (int64_t start = (first & -width) + width; start <= last; start += width)
      layout.starts.push_back(start);
  }
  layout.starts.push_back(last + 1);
  layout.records = std::vector<Records>(layout.bins() + 1);
  // Only the ULP peak is needed. Infinite records make the scorer skip its search in the other metrics.
  for (Records& records : layout.records) {
    for (const Metric metric : {kRelative, kAbsolute}) records.raise(metric, exact::kInfinity);
  }
}

std::unique_ptr<Watcher> ProfileWatcher::fresh() const {
  auto watcher = std::make_unique<ProfileWatcher>(*this);
  watcher->seen_.clear();
  return watcher;
}

void ProfileWatcher::see(const Chunk& chunk, std::span<const Bits> got) {
  Layout& layout = *layout_;
  Chunk part{{}, chunk.consecutive};
  for (size_t first = 0, end = 0; first < got.size(); first = end) {
    // Patterns rise through a chunk. So in a binary format, those of one sign in one bin are together.
    const size_t bin = layout.bin_of(chunk.x()[first]);
    const auto with_first = [&](Bits x) {
      return layout.format.sign(x) == layout.format.sign(chunk.x()[first]) && layout.bin_of(x) == bin;
    };
    const auto rest = std::span(chunk.x()).subspan(first);
    end = first + ((layout.format.is_binary() ? std::ranges::partition_point(rest, with_first)
                                              : std::ranges::find_if_not(rest, with_first)) -
                   rest.begin());
    const bool whole = end - first == got.size();
    const Columns columns = slice_of(chunk.view(), first, end - first);
    for (size_t k = 0; k < columns.size() && !whole; ++k)
      part.columns[k].assign(columns[k].begin(), columns[k].end());
    Accuracy found;
    Scorer(layout.scoring, layout.records[bin], kTiesInABin)
        .score(whole ? chunk : part, got.subspan(first, end - first), found);
    add_later(seen_[bin], {0, 0, found.inputs(), found.peaks[kUlp], found.faults,
                           found.fault_intervals.empty() ? Input{} : found.fault_intervals[0].first});
  }
}

void ProfileWatcher::append(const Watcher& next) {
  for (const auto& [index, bin] : dynamic_cast<const ProfileWatcher&>(next).seen_)
    add_later(seen_[index], bin);
}

Profile ProfileWatcher::result(const Peak& peak) const {
  const Layout& layout = *layout_;
  std::vector<ProfileBin> bins(layout.bins() + 1);
  for (const auto& [index, bin] : seen_) bins[index] = bin;
  if (peak) {
    for (ProfileBin& bin : bins) bin.peak.error = std::min(bin.peak.error, peak.error);
    bins[layout.bin_of(peak.input[0])].peak = peak;
  }
  Profile profile{layout.linear, {bins.begin(), bins.end() - 1}, bins.back()};
  for (size_t i = 0; i < layout.bins(); ++i) {
    profile.bins[i].first = layout.format.from_ordinal(layout.starts[i]);
    profile.bins[i].last = layout.format.from_ordinal(layout.starts[i + 1] - 1);
  }
  profile.nan.first = profile.nan.last = layout.format.quiet_nan();
  return profile;
}

}  // namespace ulplab::score
