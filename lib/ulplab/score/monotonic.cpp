#include "ulplab/score/monotonic.h"

#include <algorithm>

#include "ulplab/exact/oracle.h"
#include "ulplab/score/edges.h"

namespace ulplab::score {
namespace {

constexpr uint64_t kProbes = 512;

// Bounds on f at an input, as tight as is needed to round it.
exact::Interval<double> bounds_at(exact::Screen& screen, const Scoring& scoring, Bits x) {
  const Format format = format_of(scoring.dtype);
  const exact::Interval<double> screened = screen.at(format.to_double(x));
  if (want_within(format, screened)) return screened;
  const exact::Exact exact = decide(scoring.function, format, format.to_double(x));
  if (format.is_finite(exact.want)) return {exact.f.lo.to_double(MPFR_RNDD), exact.f.hi.to_double(MPFR_RNDU)};
  return exact::Interval<double>::point(format.to_double(exact.want));
}

// Which ways a function has been seen to move as x rises.
struct Moves {
  bool up = false;
  bool down = false;

  template <class T>
  void note(const exact::Interval<T>& at_lower_x, const exact::Interval<T>& at_higher_x) {
    up = up || at_higher_x.lo > at_lower_x.hi;
    down = down || at_higher_x.hi < at_lower_x.lo;
  }
};

}  // namespace

std::unique_ptr<MonotonicWatcher> MonotonicWatcher::make(const Scoring& scoring,
                                                         const std::vector<Axis>& axes) {
  if (axes.size() != 1) return nullptr;
  std::unique_ptr<MonotonicWatcher> watcher(new MonotonicWatcher(scoring));
  const Format format = watcher->format_;
  Chunk probes;
  InputSet(axes, kProbes, edge_inputs(format, axes, scoring.function)).fill(0, probes);
  exact::Screen screen(scoring.function);
  Moves moves;
  exact::Interval<double> previous{};
  for (const Bits x : probes.x) {
    if (format.is_nan(x) || (scoring.ignore_subnormals && !format.is_normal(x) && !format.is_inf(x)))
      continue;
    const exact::Interval<double> f = bounds_at(screen, scoring, x);
    if (f.is_nan()) continue;
    const bool negative = format.sign(x) != 0;
    Axis::Run& span = watcher->sides_.at(negative ? 1 : 0).span;
    if (span.first > span.last) {
      span.first = x;
    } else {
      moves.note(negative ? f : previous, negative ? previous : f);
    }
    span.last = x;
    previous = f;
  }
  // On a plateau only MPFR can tell the direction.
  for (const Side& side : watcher->sides_) {
    if (moves.up || moves.down || side.span.first >= side.span.last) continue;
    const auto f = [&](Bits x) {
      return decide(scoring.function, format, format.to_double(x), 0, 4 * exact::kFirstPrecision).f;
    };
    const bool negative = format.sign(side.span.first) != 0;
    moves.note(f(negative ? side.span.last : side.span.first),
               f(negative ? side.span.first : side.span.last));
  }
  if (moves.up == moves.down) return nullptr;
  watcher->increasing_ = moves.up;
  return watcher;
}

std::unique_ptr<Watcher> MonotonicWatcher::fresh() const {
  std::unique_ptr<MonotonicWatcher> watcher(new MonotonicWatcher(*scoring_));
  watcher->increasing_ = increasing_;
  watcher->sides_ = {Side{sides_[0].span}, Side{sides_[1].span}};
  return watcher;
}

std::optional<Reversal> MonotonicWatcher::reversal_between(Point a, Point b) const {
  const bool should_rise = increasing_ == (format_.sign(b.x) == 0);
  const double before = format_.to_double(a.got);
  const double after = format_.to_double(b.got);
  if (should_rise ? after < before : after > before) return Reversal{{a.x, b.x}, {a.got, b.got}};
  return std::nullopt;
}

void MonotonicWatcher::join(Side& side, const Side& next) const {
  if (!next.first || !next.last) return;
  if (!side.reversal && side.last) side.reversal = reversal_between(*side.last, *next.first);
  if (!side.reversal) side.reversal = next.reversal;
  if (!side.first) side.first = next.first;
  side.last = next.last;
}

void MonotonicWatcher::see(const Chunk& chunk, std::span<const Bits> got) {
  for (Side& side : sides_) {
    const size_t first = std::ranges::lower_bound(chunk.x, side.span.first) - chunk.x.begin();
    const size_t end = std::ranges::upper_bound(chunk.x, side.span.last) - chunk.x.begin();
    if (side.reversal || first >= end) continue;
    const auto point = [&](size_t i) { return Point{chunk.x[i], got[i]}; };
    Side part{side.span, point(first), point(end - 1)};
    const bool should_rise = increasing_ == (format_.sign(side.span.first) == 0);
    const size_t clear = format_ == kFp32 ? ordered_prefix(got.subspan(first, end - first), should_rise) : 1;
    for (size_t i = first + clear; i < end && !part.reversal; ++i)
      part.reversal = reversal_between(point(i - 1), point(i));
    join(side, part);
  }
}

void MonotonicWatcher::append(const Watcher& next) {
  for (size_t i = 0; i < sides_.size(); ++i)
    join(sides_.at(i), dynamic_cast<const MonotonicWatcher&>(next).sides_.at(i));
}

// Whether the correctly rounded results at two inputs are equal, or move in the function's direction.
bool MonotonicWatcher::function_agrees(Bits a, Bits b) const {
  const auto point = [&](Bits x) {
    return Point{x, decide(scoring_->function, format_, format_.to_double(x)).want};
  };
  return !reversal_between(point(a), point(b));
}

std::optional<Monotonicity> MonotonicWatcher::result() const {
  const auto& [positive, negative] = sides_;
  // The two sides meet at zero.
  std::optional<Reversal> across;
  if (positive.first && negative.first && function_agrees(positive.first->x, negative.first->x))
    across = reversal_between(*positive.first, *negative.first);
  for (const std::optional<Reversal>& reversal : {positive.reversal, across, negative.reversal}) {
    if (!reversal) continue;
    if (!function_agrees(reversal->input[0], reversal->input[1])) return std::nullopt;
    return Monotonicity{increasing_, reversal};
  }
  return Monotonicity{increasing_};
}

}  // namespace ulplab::score
