#include "ulplab/score/monotonic.h"

#include <algorithm>

#include "ulplab/base/lists.h"
#include "ulplab/score/blocks.h"
#include "ulplab/score/edges.h"

namespace ulplab::score {
namespace {

constexpr uint64_t kProbes = 512;

// Bounds on f at an input, as tight as is needed to round it, or unknown.
exact::Interval<double> bounds_at(exact::Screen& screen, Format format, double x, exact::Patience& patience) {
  const exact::Interval<double> screened = screen.at({x});
  if (want_within(format, screened)) return screened;
  const auto exact = try_to_decide(screen.function(), format, {x}, exact::kFirstPrecision, &patience);
  if (!exact) return exact::Interval<double>::unknown();
  if (exact->kind == exact::Want::Kind::none) return exact::Interval<double>::unknown();
  if (!exact->has_error()) return exact::Interval<double>::point(format.to_double(exact->want));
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
  const Format format = watcher->input_;
  // A bool does not rise with f, since it is true on both sides of zero.
  if (watcher->format_.coding == Coding::truth) return nullptr;
  std::vector<Bits> probes =
      mapped(InputSet(axes, kProbes, edge_inputs(format, axes, scoring.function, watcher->format_)).listed(),
             [](const Input& input) { return input[0]; });
  std::ranges::sort(probes, {}, [&](Bits x) { return watcher->key_of(x); });
  exact::Screen screen(scoring.function);
  Moves moves;
  exact::Patience patience;
  exact::Interval<double> previous{};
  for (const Bits x : probes) {
    if (format.is_nan(x) || (scoring.ignore_subnormals && !format.is_normal(x) && !format.is_inf(x)))
      continue;
    const exact::Interval<double> f = bounds_at(screen, watcher->format_, format.to_double(x), patience);
    if (f.is_nan() || f.is_unknown()) continue;
    const bool negative = format.sign(x) != 0;
    Axis::Run& span = watcher->sides_.at(negative ? 1 : 0).span;
    if (span.first > span.last) {
      span.first = watcher->key_of(x);
    } else {
      moves.note(negative ? f : previous, negative ? previous : f);
    }
    span.last = watcher->key_of(x);
    previous = f;
  }
  // On a plateau only MPFR can tell the direction.
  const bool plateau = !moves.up && !moves.down;
  bool has_inputs = false;
  for (const Side& side : watcher->sides_) {
    has_inputs = has_inputs || side.span.first <= side.span.last;
    if (!plateau || side.span.first >= side.span.last) continue;
    const double a = format.to_double(watcher->input_at(side.span.first));
    const double b = format.to_double(watcher->input_at(side.span.last));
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
  const bool should_rise = increasing_ == (input_.sign(b.x) == 0);
  const double before = format_.to_double(a.got);
  const double after = format_.to_double(b.got);
  if (should_rise ? after < before : after > before)
    return Reversal{{input_at(a.x), input_at(b.x)}, {a.got, b.got}};
  return std::nullopt;
}

void MonotonicWatcher::join(Side& side, const Side& next) const {
  if (!next.first || !next.last) return;
  if (!side.reversal && side.last) side.reversal = reversal_between(*side.last, *next.first);
  if (!side.reversal) side.reversal = next.reversal;
  if (!side.first) side.first = next.first;
  side.last = next.last;
}

Bits MonotonicWatcher::input_at(Bits key) const {
  return input_.is_binary() ? key : input_.sign(key) | input_.from_ordinal(key & ~input_.sign_bit());
}

void MonotonicWatcher::see(const Chunk& chunk, std::span<const Bits> got) {
  if (input_.is_binary()) return follow(chunk.x(), got);
  for (size_t i = 0; i < got.size(); ++i) {
    if (!input_.is_nan(chunk.columns[0][i])) unordered_[key_of(chunk.columns[0][i])] = got[i];
  }
}

void MonotonicWatcher::follow(std::span<const Bits> keys, std::span<const Bits> got) {
  for (Side& side : sides_) {
    size_t first = std::ranges::lower_bound(keys, side.span.first) - keys.begin();
    const size_t end = std::ranges::upper_bound(keys, side.span.last) - keys.begin();
    if (side.reversal) continue;
    while (first < end && format_.is_nan(got[first])) ++first;
    if (first >= end) continue;
    const auto point = [&](size_t i) { return Point{keys[i], got[i]}; };
    const bool should_rise = increasing_ == (input_.sign(side.span.first) == 0);
    const size_t clear = format_ == kFp32 ? ordered_prefix(got.subspan(first, end - first), should_rise) : 1;
    Side part{side.span, point(first), point(first + clear - 1)};
    for (size_t i = first + clear; i < end && !part.reversal; ++i) {
      if (format_.is_nan(got[i])) continue;
      part.reversal = reversal_between(*part.last, point(i));
      // A narrow result stays the same over long runs of inputs.
      if (i + 1 < end && got[i + 1] == got[i]) i += equal_prefix(got.subspan(i, end - i)) - 1;
      part.last = point(i);
    }
    join(side, part);
  }
}

void MonotonicWatcher::append(const Watcher& next) {
  const auto& later = dynamic_cast<const MonotonicWatcher&>(next);
  for (size_t i = 0; i < sides_.size(); ++i) join(sides_.at(i), later.sides_.at(i));
  unordered_.insert(later.unordered_.begin(), later.unordered_.end());
}

// Whether the correctly rounded results at two inputs are known to be equal or to move in the function's
// direction.
bool MonotonicWatcher::function_agrees(Bits a, Bits b) const {
  exact::Screen screen(scoring_->function);
  const auto at_a = want_at(screen, format_, scoring_->point({a}));
  const auto at_b = want_at(screen, format_, scoring_->point({b}));
  return at_a && at_b && at_a->kind != exact::Want::Kind::none && at_b->kind != exact::Want::Kind::none &&
         !reversal_between({key_of(a), at_a->bits}, {key_of(b), at_b->bits});
}

std::optional<Monotonicity> MonotonicWatcher::result() const {
  MonotonicWatcher whole = *this;
  for (const auto& [key, got] : unordered_) whole.follow({&key, 1}, {&got, 1});
  const auto& [positive, negative] = whole.sides_;
  // The two sides meet at zero.
  std::optional<Reversal> across;
  if (positive.first && negative.first &&
      function_agrees(input_at(positive.first->x), input_at(negative.first->x)))
    across = reversal_between(*positive.first, *negative.first);
  for (const std::optional<Reversal>& reversal : {positive.reversal, across, negative.reversal}) {
    if (!reversal) continue;
    if (!function_agrees(reversal->input[0], reversal->input[1])) return std::nullopt;
    return Monotonicity{increasing_, reversal};
  }
  return Monotonicity{increasing_};
}

}  // namespace ulplab::score
