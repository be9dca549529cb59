#include "ulplab/score/monotonic.h"

#include <algorithm>

#include "ulplab/score/blocks.h"
#include "ulplab/score/edges.h"

namespace ulplab::score {
namespace {

constexpr uint64_t kProbes = 512;

// Bounds on f at an input, as tight as is needed to round it, or unknown.
exact::Interval<double> bounds_at(exact::Screen& screen, Format format, Bits x, exact::Patience& patience) {
  const exact::Interval<double> screened = screen.at({format.to_double(x)});
  if (want_within(format, screened)) return screened;
  const auto exact =
      try_to_decide(screen.function(), format, {format.to_double(x)}, exact::kFirstPrecision, &patience);
  if (!exact) return exact::Interval<double>::unknown();
  if (!format.is_finite(exact->want)) return exact::Interval<double>::point(format.to_double(exact->want));
  return {exact->f.lo.to_double(MPFR_RNDD), exact->f.hi.to_double(MPFR_RNDU)};
}

// Which ways a function has been seen to move as x rises.
struct Moves {
  bool up = false;
  bool down = false;

  void note(const exact::Interval<double>& at_lower_x, const exact::Interval<double>& at_higher_x) {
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
  exact::Patience patience;
  exact::Interval<double> previous{};
  for (const Bits x : probes.x()) {
    if (format.is_nan(x) || (scoring.ignore_subnormals && !format.is_normal(x) && !format.is_inf(x)))
      continue;
    const exact::Interval<double> f = bounds_at(screen, format, x, patience);
    if (f.is_nan() || f.is_unknown()) continue;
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
  const bool plateau = !moves.up && !moves.down;
  bool has_inputs = false;
  for (const Side& side : watcher->sides_) {
    has_inputs = has_inputs || side.span.first <= side.span.last;
    if (!plateau || side.span.first >= side.span.last) continue;
    const double a = format.to_double(side.span.first);
    const double b = format.to_double(side.span.last);
    const int direction = direction_between(scoring.function, std::min(a, b), std::max(a, b));
    moves = {moves.up || direction > 0, moves.down || direction < 0};
  }
  if (!has_inputs || (moves.up && moves.down)) return nullptr;
  watcher->increasing_ = !moves.down;
  // A function that is constant here takes the direction that it has over all inputs, if it has one.
  const Axis all = every_pattern(format);
  if (!moves.up && !moves.down && axes[0].size() < all.size()) {
    if (const auto whole = make(scoring, {all})) watcher->increasing_ = whole->increasing_;
  }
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
    size_t first = std::ranges::lower_bound(chunk.x(), side.span.first) - chunk.x().begin();
    const size_t end = std::ranges::upper_bound(chunk.x(), side.span.last) - chunk.x().begin();
    if (side.reversal) continue;
    while (first < end && format_.is_nan(got[first])) ++first;
    if (first >= end) continue;
    const auto point = [&](size_t i) { return Point{chunk.x()[i], got[i]}; };
    const bool should_rise = increasing_ == (format_.sign(side.span.first) == 0);
    const size_t clear = format_ == kFp32 ? ordered_prefix(got.subspan(first, end - first), should_rise) : 1;
    Side part{side.span, point(first), point(first + clear - 1)};
    for (size_t i = first + clear; i < end && !part.reversal; ++i) {
      if (format_.is_nan(got[i])) continue;
      part.reversal = reversal_between(*part.last, point(i));
      part.last = point(i);
    }
    join(side, part);
  }
}

void MonotonicWatcher::append(const Watcher& next) {
  for (size_t i = 0; i < sides_.size(); ++i)
    join(sides_.at(i), dynamic_cast<const MonotonicWatcher&>(next).sides_.at(i));
}

// Whether the correctly rounded results at two inputs are known to be equal or to move in the function's
// direction.
bool MonotonicWatcher::function_agrees(Bits a, Bits b) const {
  exact::Screen screen(scoring_->function);
  const std::optional<Bits> at_a = want_at(screen, format_, scoring_->point({a}));
  const std::optional<Bits> at_b = want_at(screen, format_, scoring_->point({b}));
  return at_a && at_b && !reversal_between({a, *at_a}, {b, *at_b});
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
