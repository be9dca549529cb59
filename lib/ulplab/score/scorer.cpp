#include "ulplab/score/scorer.h"

#include <algorithm>

#include "ulplab/base/simd.h"
#include "ulplab/number/rounding.h"

namespace ulplab::score {
namespace {

using I = exact::Interval<double>;

// Faults depend only on the kinds of got and want: the sign, and zero, the least subnormal, another finite
// number, infinity or NaN. Patterns between two of one kind are of that kind.
int kind_of(Bits x) {
  const Bits size = kFp32.magnitude(x);
  return (kFp32.sign(x) != 0 ? 5 : 0) + (size < 2             ? static_cast<int>(size)
                                         : kFp32.is_finite(x) ? 2
                                         : kFp32.is_inf(x)    ? 3
                                                              : 4);
}

void count_buckets(size_t count, std::span<const size_t, kBucketEnds.size()> beyond, double ulp_sum,
                   Accuracy& total) {
  total.with_ulp += count;
  total.ulp_sum += ulp_sum;
  for (size_t k = 0; k < total.distance.size(); ++k)
    total.distance.at(k) += (k == 0 ? count : beyond[k - 1]) - (k < beyond.size() ? beyond[k] : 0);
}

}  // namespace

Scorer::Scorer(const Scoring& scoring, Records& records, int ties, Pace::Task* task)
    : scoring_(scoring),
      records_(records),
      ties_(ties),
      task_(task),
      scattered_work_(std::ranges::any_of(scoring.function.nodes, &exact::Expression::Node::is_special)
                          ? Pace::Work::mpfr
                          : Pace::Work::scoring),
      input_(format_of(scoring.dtype)),
      format_(format_of(scoring.result_type())),
      kinds_(format_),
      screen_(scoring.function),
      scratch_(std::make_unique<Scratch>()) {
  if (scoring.atol) tolerance_.emplace(*scoring.atol, screen_, input_, format_, scoring.mpfr_only);
  for (const Budget& budget : scoring.budgets) {
    std::optional<Tolerance>& limit = absolute_budgets_.emplace_back();
    if (budget.metric == kAbsolute && format_.has_infinity && !scoring.mpfr_only)
      limit.emplace(budget.limit, screen_, input_, format_);
  }
}

void Scorer::score(const Chunk& chunk, std::span<const Bits> got, Accuracy& total) {
  chunk_ = &chunk;
  got_ = got;
  position_ = total.positions();
  blocks_.clear();
  asked_.clear();
  memo_.keep_verdicts(chunk.may_repeat);
  patience_ = {};
  if (chunk.consecutive && input_ == kFp32 && !scoring_.mpfr_only) {
    tell(0, Pace::Work::mpfr);  // models take long only where they are wide or special
    find_stretches(screen_, format_, chunk.x()[0], got.size(), stretches_, got);
  } else {
    stretches_.assign(1, {0, got.size()});
  }
  for (const Stretch& stretch : stretches_) score_stretch(stretch, total);
  tell(0, Pace::Work::scoring);
  if (!scoring_.mpfr_only) {
    for (const Metric metric : kMetrics) find_peak(metric, total);
  }
  total.over_budget.resize(scoring_.budgets.size());
  for (size_t i = 0; i < scoring_.budgets.size(); ++i) check_budget(i, total);
}

void Scorer::score_stretch(const Stretch& stretch, Accuracy& total) {
  const size_t end = stretch.offset + stretch.count;
  tell(stretch.offset, Pace::Work::scoring);
  // A curve is a long chain of arithmetic, and a processor works on several at once if they are found
  // together.
  curves_.clear();
  for (size_t offset = stretch.offset; offset < end && format_ == kFp32 && stretch.model.known();
       offset += stretch.block)
    curves_.push_back(curve_of(stretch, offset, std::min(stretch.block, end - offset)));
  for (size_t offset = stretch.offset, index = 0; offset < end; offset += stretch.block, ++index) {
    Block block{offset, std::min(stretch.block, end - offset), &stretch};
    if (tolerance_ && format_ == kFp32 && is_all_excused(block)) {
      total.excused += block.count;
      continue;
    }
    if (stretch.undecided && !skips_input(offset)) {
      total.count({Fault::none, chunk_->input(offset), chunk_->input(offset + block.count - 1),
                   position_ + offset, block.count});
      continue;
    }
    bool done = false;
    if (!stretch.bounds.is_unknown() && block.count % kWidestVector == 0 && !skips_input(offset)) {
      const bool has_curve = !curves_.empty() && curves_[index];
      done = format_ != kFp32 || stretch.lost
                 ? score_as_one(block, total)
                 : (has_curve && score_by_curve(block, *curves_[index], total)) ||
                       score_by_patterns(block, stretch.bounds, total);
    }
    if (!done) score_by_lanes(block, total);
    if (block.bound[kUlp] >= 0) blocks_.push_back(block);
  }
}

// Whether the bounds on f over the whole stretch show it.
bool Scorer::is_all_excused(const Block& block) const {
  const I f = block.stretch->bounds;
  const double atol = *scoring_.atol;
  if (f.is_unknown() || !(f.hi - f.lo <= 2 * atol) || block.count % kWidestVector != 0) return false;
  const double size = std::max(-f.lo, f.hi);
  if (size > kFp32.to_double(kFp32.max_finite()) || skips_input(block.offset)) return false;
  if (scoring_.ignore_subnormals && round_to(kFp32, size) != 0 &&
      std::max(f.lo, -f.hi) < kFp32.to_double(kFp32.min_normal()))
    return false;
  const PatternRange got = range_of(got_.subspan(block.offset, block.count));
  const auto within = [&](Bits end) { return within_atol(kFp32.to_double(end), f, atol).value_or(false); };
  return kFp32.sign(got.least) == kFp32.sign(got.most) && within(got.least) && within(got.most);
}

// As Tolerance::along_line(), for a block of consecutive fp32 inputs and fp32 outputs. Outputs of one binade
// are on a line if their patterns are equal, or count up as the inputs do.
std::optional<bool> Scorer::along_line(const Block& block, Tolerance& tolerance) const {
  const std::span<const Bits> got = got_.subspan(block.offset, block.count);
  const Bits step = got.back() != got.front() ? 1 : 0;
  Bits off_line = (got.front() ^ got.back()) / kFp32.min_normal();
  for (Bits i = 0; i < got.size(); ++i) off_line |= got[i] ^ (got[0] + (step == 1 ? i : 0));
  if (off_line != 0) return std::nullopt;
  return tolerance.along_line({chunk_->x()[block.offset], chunk_->x()[block.offset + block.count - 1]},
                              {got.front(), got.back()});
}

// Takes the excused outputs out of the block's distances and out of their sum, and returns how many they are.
// It returns nothing if an output is too close to the tolerance to tell.
std::optional<size_t> Scorer::excuse_by_curve(const Block& block, const BlockCurve& curve, double& ulp_sum) {
  const std::span<float> distances(scratch_->distances.data(), block.count);
  const double edge = *scoring_.atol / curve.ulp;
  const double margin = curve.error + edge * 0x1p-21 + 0x1p-100;
  const auto high = static_cast<float>(edge + margin);
  const auto [maybe, surely] =
      count_above(distances, {static_cast<float>(std::max(edge - margin, 0.0)), high});
  if (surely == block.count) return 0;
  if (maybe == surely && edge > margin) {
    ulp_sum = drop_up_to(distances, high);
    return block.count - surely;
  }
  const std::optional<bool> all = along_line(block, *tolerance_);
  return all ? std::optional(*all ? block.count : 0) : std::nullopt;
}

bool Scorer::score_by_curve(Block& block, const BlockCurve& curve, Accuracy& total) {
  constexpr double kFirstNormal = kFp32.min_normal();
  const bool any_subnormal = curve.lo < kFirstNormal;
  if (scoring_.ignore_subnormals && any_subnormal && curve.hi >= 0.5) return false;

  // A distance in patterns is an error in ULP only within f's binade, and zero may be a fault.
  const bool lowest = kFp32.magnitude(curve.origin) == 0;
  const double first = !lowest ? kFirstNormal : curve.hi < 1.5 ? 0 : 1;
  const double last = std::min<double>(2 * kFirstNormal, kFp32.max_finite() - kFp32.magnitude(curve.origin));
  const auto in_binade = [&](Bits pattern) {
    const auto offset = static_cast<double>(int64_t{pattern} - curve.origin);
    return offset >= first && offset <= last;
  };
  const std::span<const Bits> got = got_.subspan(block.offset, block.count);
  if (!in_binade(got.front())) return false;
  // want is the nearest pattern, so a distance is the error rounded to an integer.
  const auto end_of_bucket = [&](size_t k) {
    const double edge = kBucketEnds.at(k) + 0.5;
    const double margin = curve.error + edge * 0x1p-21;
    return Band{static_cast<float>(edge - margin), static_cast<float>(edge + margin)};
  };
  CurveErrors errors = errors_from_curve(curve.curve, got, end_of_bucket(0), scratch_->distances.data());
  const double most = errors.most * (1 + 0x1p-22) + curve.error;
  if (curve.lo - most <= first - 1 || curve.hi + most >= last + 1) {
    const PatternRange range = range_of(got);
    if (!in_binade(range.least) || !in_binade(range.most)) return false;
  }

  std::optional<size_t> excused = 0;
  if (tolerance_)
    excused = most * curve.ulp <= *scoring_.atol ? block.count : excuse_by_curve(block, curve, errors.sum);
  if (!excused) return false;
  if (*excused == block.count) {
    total.excused += block.count;
    return true;
  }

  std::array<size_t, kBucketEnds.size()> beyond{};
  for (size_t k = 0; k < kBucketEnds.size() && most >= kBucketEnds.at(k) + 0.5; ++k) {
    const auto [maybe, surely] =
        k == 0 && *excused == 0 ? errors.above
                                : count_above({scratch_->distances.data(), block.count}, end_of_bucket(k));
    if (maybe != surely) return false;
    beyond.at(k) = surely;
  }
  total.excused += *excused;
  count_buckets(block.count - *excused, beyond, errors.sum, total);
  block.bound = {most, curve.hi >= kFirstNormal - 0.5 ? most / std::max(curve.lo, kFirstNormal - 0.5) : -1,
                 most * curve.ulp};
  return true;
}

// Blocks with no ULP in them: one fault throughout, or a want that is NaN or infinite.
[[gnu::flatten]] bool Scorer::score_by_patterns(const Block& block, I f, Accuracy& total) {
  const auto only = want_within(kFp32, f);
  const Bits want = only.value_or(round_to(kFp32, f.lo));
  const Bits other_want = only.value_or(round_to(kFp32, f.hi));
  if (kind_of(want) != kind_of(other_want)) return false;
  if (scoring_.ignore_subnormals && (kFp32.is_subnormal(want) || kFp32.is_subnormal(other_want)))
    return false;
  const Fault fault = fault_of(kFp32, got_[block.offset], want);
  if (fault == Fault::none && kFp32.is_finite(want)) return false;
  // A zero where want is finite may be excused.
  if (tolerance_ && kFp32.is_zero(got_[block.offset]) && kFp32.is_finite(want) &&
      within_atol(0, f, *scoring_.atol).value_or(true))
    return false;
  const auto count_run = [&](Fault kind, size_t first, size_t end) {
    if (kind == Fault::none) {
      total.distance[0] += end - first;
    } else {
      total.count({kind, chunk_->input(first), chunk_->input(end - 1), position_ + first, end - first});
    }
  };
  const size_t end = block.offset + block.count;
  const PatternRange got = range_of(got_.subspan(block.offset, block.count));
  if (kind_of(got.least) == kind_of(got.most)) {
    count_run(fault, block.offset, end);
    return true;
  }
  if (kFp32.is_finite(want)) return false;
  for (size_t first = block.offset, next = first; first < end; first = next) {
    const Fault kind = fault_of(kFp32, got_[first], want);
    while (next < end && fault_of(kFp32, got_[next], want) == kind) ++next;
    count_run(kind, first, next);
  }
  return true;
}

// Whether the block's one output is the same fault for every f within the bounds. If so, it is counted.
bool Scorer::count_as_faults(const Block& block, I f, Accuracy& total) {
  const Bits got = got_[block.offset];
  const auto only = want_within(format_, f);
  const Bits low = only.value_or(round_to(format_, f.lo));
  const Bits high = only.value_or(round_to(format_, f.hi));
  const Fault fault = fault_of(format_, got, low);
  const bool one_sign = format_.sign(low) == format_.sign(high);
  if (fault == Fault::none || fault != fault_of(format_, got, high) || (format_.is_finite(got) && !one_sign))
    return false;
  const auto is_tiny = [&](Bits want) { return format_.is_finite(want) && !format_.is_normal(want); };
  if (scoring_.ignore_subnormals && !only && (!one_sign || is_tiny(low) || is_tiny(high))) return false;
  total.count({fault, chunk_->input(block.offset), chunk_->input(block.offset + block.count - 1),
               position_ + block.offset, block.count});
  return true;
}

// A result that is narrower than its input stays the same over most blocks. If want does too, the errors
// follow from the ends and the mean of f, and no lane is looked at.
bool Scorer::score_as_one(Block& block, Accuracy& total) {
  // In ULP: how far the mean of the errors may be off.
  constexpr double kSlack = 2e-7;
  const Stretch& stretch = *block.stretch;
  const Bits got = got_[block.offset];
  if (equal_prefix(got_.subspan(block.offset, block.count)) != block.count) return false;
  const I whole = stretch.bounds;
  BlockRange range = stretch.model.known() && !whole.is_point()
                         ? range_over(stretch, block.offset, block.count)
                         : BlockRange{whole, whole.lo, whole.hi - whole.lo};
  const auto want = wanted_within(format_, range.f);
  if (want && scoring_.skips(*want)) {
    total.skipped += block.count;
    return true;
  }
  const double value = format_.to_double(got);
  if (tolerance_ && format_.is_finite(got) && (!want || want->has_error())) {
    const std::optional<bool> within = within_atol(value, range.f, *scoring_.atol);
    if (!within || (*within && !want)) return false;
    if (*within) {
      total.excused += block.count;
      return true;
    }
  }
  if (count_as_faults(block, range.f, total)) return true;
  if (!want) return false;

  const int64_t distance = std::abs(format_.ordinal(got) - format_.ordinal(want->bits));
  if (!want->has_error() || (distance == 0 && want->kind == exact::Want::Kind::saturated)) {
    total.distance[0] += block.count;
    return true;
  }
  if (want->replaces_f()) range = {I::point(format_.to_double(want->bits)), format_.to_double(want->bits), 0};
  const I size = range.f.magnitude();
  const double ulp = format_.ulp_at(size.lo);
  const double most = std::max(std::abs(value - range.f.lo), std::abs(value - range.f.hi)) * kBoundPadding;
  const double overlap = std::min(value - range.f.lo, range.f.hi - value);
  const bool one_ulp = size.hi <= 2 * power_of_two(exponent_of(size.lo)) || format_.ulp_at(size.hi) == ulp;
  if (most > kSlack * ulp && (!one_ulp || overlap > kSlack * ulp || range.error > 10 * kSlack * ulp))
    return false;
  total.with_ulp += block.count;
  total.ulp_sum += std::min(std::abs(value - range.mean), most) / ulp * static_cast<double>(block.count);
  total.distance.at(std::ranges::lower_bound(kBucketEnds, distance) - kBucketEnds.begin()) += block.count;
  block.bound = {most / ulp, format_.is_normal(want->bits) ? most / size.lo : -1, most};
  return true;
}

void Scorer::bound_lanes(const Block& block) {
  LaneBounds& f = scratch_->f;
  const Stretch& stretch = *block.stretch;
  const auto set = [&](size_t i, I bounds) {
    f.lo[i] = bounds.lo;
    f.hi[i] = bounds.hi;
  };
  if (stretch.model.known() && !stretch.bounds.is_point()) {
    bounds_from_model(stretch.model, stretch.position(block.offset), stretch.bounds, block.count, f);
    if (!stretch.ratio.is_unknown()) {
      const double x = kFp32.to_double(chunk_->x()[block.offset]);
      narrow_by_ratio(stretch.ratio, x, std::copysign(power_of_two(kFp32.ulp_exponent(exponent_of(x))), x),
                      block.count, f);
    }
  } else if (scoring_.mpfr_only || stretch.bounds.is_point() || stretch.overflows) {
    for (size_t i = 0; i < block.count; ++i) set(i, stretch.bounds);
  } else {
    tell(block.offset, chunk_->consecutive ? Pace::Work::one_by_one : scattered_work_);
    const Columns inputs = slice_of(chunk_->view(), block.offset, block.count);
    if (chunk_->may_repeat && inputs[1].empty()) {
      memo_.screen(screen_, input_, inputs[0], f);
    } else {
      screen_.at_each(input_, inputs, f.lo.data(), f.hi.data());
    }
  }
  for (size_t i = 0; i < block.count && scoring_.ignore_subnormals; ++i) {
    if (skips_input(block.offset + i)) set(i, I::unknown());
  }
}

void Scorer::score_by_lanes(Block& block, Accuracy& total) {
  bound_lanes(block);
  Scratch& scratch = *scratch_;
  const bool has_lanes = !format_.is_tapered() && format_.coding != Coding::truth;
  const std::span<const Bits> got =
      got_.subspan(block.offset, has_lanes ? block.count - block.count % kWidestVector : 0);
  const bool as_they_are = format_.width == 32;
  if (!as_they_are) widen(format_, got, scratch.values.data());
  const LaneTotals totals =
      score_lanes(format_, scratch.f, got, as_they_are ? got.data() : scratch.values.data(),
                  scoring_.ignore_subnormals, scoring_.atol.value_or(-1), scratch.errors);
  total.excused += totals.excused;
  total.distance[0] += totals.matched;
  count_buckets(totals.scored, totals.beyond, totals.ulp_sum, total);
  block.bound = totals.most;
  for (size_t i = totals.scored + totals.excused + totals.matched == got.size() ? got.size() : 0;
       i < block.count; ++i) {
    if (i < got.size() && scratch.errors[kUlp][i] != kLeftOver) continue;
    if (const size_t faults = count_faults_from(block, i, total)) {
      for (const Metric metric : kMetrics) std::fill_n(&scratch.errors.at(metric)[i], faults, -1);
      i += faults - 1;
      continue;
    }
    const Errors bound =
        score_one(block.offset + i, {scratch.f.lo[i], scratch.f.hi[i]}, !block.stretch->model.known(), total);
    for (const Metric metric : kMetrics) {
      scratch.errors.at(metric)[i] = bound.at(metric);
      block.bound.at(metric) = std::max(block.bound.at(metric), bound.at(metric));
    }
  }
}

// A kernel that has no guard may have a fault at half of all inputs, and a fault needs only the kind of want.
// This counts the run of one fault that starts at the lane, and returns its length.
[[gnu::flatten]] size_t Scorer::count_faults_from(const Block& block, size_t lane, Accuracy& total) {
  const LaneBounds& f = scratch_->f;
  const auto fault_at = [&](size_t i) {
    const Bits got = got_[block.offset + i];
    const std::optional<Bits> like = kinds_.like_want({f.lo[i], f.hi[i]});
    const bool may_be_excused = tolerance_ && like && format_.is_finite(got) && format_.is_finite(*like);
    return like && !may_be_excused ? fault_of(format_, got, *like) : Fault::none;
  };
  const Fault fault = fault_at(lane);
  if (fault == Fault::none) return 0;
  const std::optional<Bits> want =
      chunk_->columns[1].empty() ? 0 : want_within(format_, {f.lo[lane], f.hi[lane]});
  if (!want) return 0;
  size_t count = 1;
  while (lane + count < block.count && fault_at(lane + count) == fault) ++count;
  const size_t first = block.offset + lane;
  total.count({fault, chunk_->input(first), chunk_->input(first + count - 1), position_ + first, count,
               got_[first], *want});
  return count;
}

// `screened` says that f is as good as the screen can give.
Errors Scorer::score_one(size_t index, I f, bool screened, Accuracy& total) {
  const Input input = chunk_->input(index);
  const Bits got = got_[index];
  std::optional<Verdict> verdict;
  if (!skips_input(index)) {
    verdict = judge_within(format_, f, got);
    if (!verdict && !screened) verdict = judge_within(format_, screen_at(index), got);
    if (!verdict) verdict = ask_mpfr(index);
  }
  if (!verdict || verdict->skipped || (scoring_.ignore_subnormals && format_.is_subnormal(verdict->want))) {
    ++total.skipped;
    return kNoErrors;
  }
  if (tolerance_) tolerance_->excuse(*verdict, input, got, f, &patience_);
  if (verdict->excused) {
    ++total.excused;
    return kNoErrors;
  }
  if (verdict->fault != Fault::none || verdict->undecided) {
    total.count({verdict->fault, input, input, position_ + index, 1, got, verdict->want});
    return kNoErrors;
  }
  total.count(*verdict);
  for (size_t i = 0; i < kMetrics.size() && scoring_.mpfr_only; ++i)
    total.peaks.at(i).consider({verdict->error.at(i), input, got, verdict->want});
  return verdict->bound;
}

const Verdict& Scorer::ask_mpfr(size_t index) {
  tell(index, Pace::Work::mpfr);
  const auto [entry, is_new] = asked_.try_emplace(index);
  if (is_new) entry->second = memo_.judge(scoring_, chunk_->input(index), got_[index], &patience_);
  return entry->second;
}

void Scorer::tell(size_t index, Pace::Work work) const {
  if (task_ != nullptr && index < chunk_->size())
    task_->reach(index, input_.to_double(chunk_->x()[index]), work);
}

bool Scorer::skips_input(size_t index) const {
  return scoring_.ignore_subnormals && scoring_.skips(chunk_->input(index));
}

I Scorer::screen_at(size_t index) { return screen_.at(scoring_.point(chunk_->input(index))); }

}  // namespace ulplab::score
