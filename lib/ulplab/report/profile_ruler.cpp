#include "ulplab/report/profile_ruler.h"

#include <cmath>

#include "ulplab/number/rounding.h"

namespace ulplab::report {
namespace {

constexpr size_t kMarginBins = 3;      // stay in view on each side of an error
constexpr double kShortestRun = 0.08;  // as a share of the axis
constexpr size_t kMostRuns = 4;
constexpr double kBandShare = 0.06;  // of the width of all that is not squeezed

}  // namespace

std::vector<BinRun> quiet_runs(const Rows& rows) {
  const score::Profile& layout = *rows[0]->profile;
  const size_t count = layout.bins.size();
  double most = 0;
  for (const ResultRow* row : rows) {
    for (const score::ProfileBin& bin : row->profile->bins) most = std::max(most, bin.peak.error);
  }
  // Beside a large error, outputs that are as good as correctly rounded do not matter.
  const double harmless = most > 2 ? 0.55 : most / 10;
  std::vector<bool> in_view(count);
  for (const ResultRow* row : rows) {
    for (size_t i = 0; i < count; ++i) {
      const score::ProfileBin& bin = row->profile->bins.at(i);
      if (bin.fault_count() == 0 && bin.peak.error <= harmless) continue;
      for (size_t k = i - std::min(i, kMarginBins); k < std::min(count, i + kMarginBins + 1); ++k)
        in_view[k] = true;
    }
  }
  const ProfileRuler ruler(*rows[0]);
  std::vector<BinRun> runs;
  for (size_t first = 0; first < count; ++first) {
    size_t end = first;
    while (end < count && !in_view[end]) ++end;
    const double share = (ruler.edge(end) - ruler.edge(first)) / (ruler.edge(count) - ruler.edge(0));
    // A band in the middle of a linear axis would spoil the shape of the curve.
    const bool at_an_end = first == 0 || end == count;
    if (share >= kShortestRun && end - first < count && (at_an_end || !layout.linear))
      runs.push_back({first, end});
    first = end;
  }
  std::ranges::stable_sort(runs, std::greater(), [](const BinRun& run) { return run.end - run.first; });
  runs.resize(std::min(runs.size(), kMostRuns));
  std::ranges::sort(runs, {}, &BinRun::first);
  return runs;
}

ProfileRuler::ProfileRuler(const ResultRow& row, const std::vector<BinRun>& squeezed)
    : format_(format_of(row.dtype)), profile_(*row.profile) {
  double in_view = plain_edge(profile_.bins.size()) - plain_edge(0);
  for (const BinRun& run : squeezed) {
    bands_.push_back({plain_edge(run.first), plain_edge(run.end)});
    in_view -= bands_.back().to - bands_.back().from;
  }
  band_width_ = kBandShare * in_view;
}

double ProfileRuler::place(Bits x) const {
  return profile_.linear ? format_.to_double(x) : static_cast<double>(format_.ordinal(x));
}

double ProfileRuler::plain_edge(size_t i) const {
  if (i < profile_.bins.size()) return place(profile_.bins[i].first);
  return place(profile_.bins.back().last) + (profile_.linear ? 0 : 1);
}

double ProfileRuler::after_squeezing(double at) const {
  double removed = 0;
  for (const auto& [from, to] : bands_)
    removed += std::clamp((at - from) / (to - from), 0.0, 1.0) * (to - from - band_width_);
  return at - removed;
}

bool ProfileRuler::is_squeezed(double at) const {
  return std::ranges::any_of(bands_, [&](const Band& band) { return band.from < at && at < band.to; });
}

render::Scale ProfileRuler::linear_scale(double room) const {
  const double first = plain_edge(0);
  const double last = plain_edge(profile_.bins.size());
  const double lo = !bands_.empty() && bands_.front().from == first ? bands_.front().to : first;
  const double hi = !bands_.empty() && bands_.back().to == last ? bands_.back().from : last;
  render::Scale scale = render::linear_scale("x", lo, hi, std::max(1, static_cast<int>(0.9 / room)));
  if (lo != first) scale.ticks.insert(scale.ticks.begin(), {first, render::rounded_text(first)});
  if (hi != last) scale.ticks.push_back({last, render::rounded_text(last)});
  for (render::Tick& tick : scale.ticks) tick.at = after_squeezing(tick.at);
  scale.lo = edge(0);
  scale.hi = edge(profile_.bins.size());
  return scale;
}

render::Scale ProfileRuler::scale(double room) const {
  if (profile_.linear) return linear_scale(room);
  render::Scale scale{"x (nearly logarithmic on each side of 0)", edge(0), edge(profile_.bins.size())};
  const auto offer = [&](double value, std::string text, bool even_in_a_band = false) {
    const double plain = place(round_to(format_, value));
    const double at = after_squeezing(plain);
    const auto crowds = [&](const render::Tick& tick) {
      return std::abs(tick.at - at) < room * (scale.hi - scale.lo);
    };
    if (at >= scale.lo && at < scale.hi && (even_in_a_band || !is_squeezed(plain)) &&
        std::ranges::none_of(scale.ticks, crowds))
      scale.ticks.push_back({at, std::move(text)});
  };
  const auto offer_decades = [&](int step, double factor) {
    for (int decade = -40; decade <= 38; ++decade) {
      const double value = factor * std::pow(10.0, decade);
      if (decade % step != 0 || !format_.is_normal(round_to(format_, value))) continue;
      for (const double signed_value : {value, -value}) offer(signed_value, render::tick_text(signed_value));
    }
  };
  for (const double value : {0.0, 1.0, -1.0, exact::kInfinity, -exact::kInfinity})
    offer(value, render::tick_text(value), std::abs(value) != 1);
  for (const int step : {10, 5, 2, 1}) offer_decades(step, 1);
  if (const double fit = 1 / room; static_cast<double>(scale.ticks.size()) < fit / 3) {
    for (const double factor : {5, 2}) offer_decades(1, factor);
  }
  for (const Bits x : {profile_.bins.front().first, profile_.bins.back().last})
    offer(format_.to_double(x), render::rounded_text(format_.to_double(x)), true);
  std::ranges::sort(scale.ticks, {}, &render::Tick::at);
  return scale;
}

}  // namespace ulplab::report
