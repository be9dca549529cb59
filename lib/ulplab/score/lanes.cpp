#include "ulplab/score/lanes.h"

#include <numeric>

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/score/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::score::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kWidestDoubles = kWidestVector / 2;
constexpr hn::CappedTag<double, kWidestDoubles> kD;
constexpr hn::RebindToUnsigned<decltype(kD)> kLong;
constexpr hn::Rebind<Bits, decltype(kD)> kHalfU;
constexpr hn::Rebind<int32_t, decltype(kD)> kHalfI;
constexpr hn::Rebind<float, decltype(kD)> kHalfF;
constexpr size_t kDoubles = hn::MaxLanes(kD);
using V = hn::Vec<decltype(kD)>;
using M = hn::Mask<decltype(kD)>;

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }
HWY_INLINE auto has_sign(V x) { return hn::CopySignToAbs(splat(1), x) < splat(0); }
HWY_INLINE V nearest_integer(V x) { return (x + splat(0x1p52)) - splat(0x1p52); }

// What is found of a vector of outputs. The other members hold only in the lanes that are `scored`.
struct Judged {
  M scored;
  M is_normal;  // whether want is
  M matched;    // as in LaneTotals, and never scored
  V distance;
  V per_ulp;
  V size;  // a lower bound on |f|
};

template <bool kWhole>
class Judge {
 public:
  Judge(Format format, bool normal_only)
      : least_binade_(power_of_two(format.emin())),
        first_normal_(format.min_normal()),
        least_want_(normal_only && !kWhole ? format.min_normal() : 0),
        infinite_(format.infinity()),
        most_positive_(format.largest()),
        most_negative_(-format.to_double(format.lowest())),
        first_overflow_(format.largest() + format.ulp_at(format.largest()) / 2),
        least_plain_(normal_only ? least_binade_ : format.to_double(1)),
        most_plain_(format.to_double(format.infinity() - 1)),
        fraction_bits_(format.fraction_bits()),
        magnitudes_(format.sign_bit() - 1) {}

  // Nearly always a float output lies in f's binade, and f is not near a tie. The distance is then the error,
  // rounded. This gives up unless that is so in every lane.
  HWY_INLINE bool quickly(V f_lo, V f_hi, V value, Judged& judged) const {
    const V lo = hn::Max(f_lo, hn::Neg(f_hi));
    const V binade = binade_of(lo);
    const V per_ulp = per_ulp_in(binade);
    const V size = hn::Xor(value, hn::And(f_lo, hn::SignBit(kD)));
    const V top = hn::Min(binade + binade, splat(most_plain_));
    const V bottom = hn::Max(hn::And(lo, splat(exact::kInfinity)), splat(least_plain_));
    const V width = f_hi - f_lo;
    const V error = hn::Abs(value - f_lo) * per_ulp;
    const V distance = nearest_integer(error);
    const M inside = hn::And(hn::And(hn::Min(size, lo) >= bottom, size <= top), lo + width <= top);
    const M clear = hn::And(hn::Abs(error - distance) < splat(0.5 - 2 * kWidestBounds),
                            hn::And(width >= splat(0), width * per_ulp <= splat(kWidestBounds)));
    const M both = hn::And(inside, clear);
    judged = {both, lo * per_ulp > splat(first_normal_ - 0.5), hn::FirstN(kD, 0), distance, per_ulp, lo};
    return hn::AllTrue(kD, both);
  }

  HWY_INLINE Judged in_full(V f_lo, V f_hi, V signed_value, const Bits* got) const {
    const V zero = hn::Zero(kD);
    // Signs are flipped where needed, so that f is positive.
    const M negative = has_sign(f_lo + f_hi);
    const V lo = hn::IfThenElse(negative, zero - f_hi, f_lo + zero);
    const V hi = hn::IfThenElse(negative, zero - f_lo, f_hi);
    const V value = hn::IfThenElse(negative, hn::Neg(signed_value), signed_value);
    const V steps =
        hn::PromoteTo(kD, hn::BitCast(kHalfI, hn::And(hn::LoadU(kHalfU, got), hn::Set(kHalfU, magnitudes_))));

    const V binade = binade_of(lo);
    const V per_ulp = kWhole ? splat(1) : per_ulp_in(binade);
    const V lo_ulps = lo * per_ulp;
    const V hi_ulps = hi * per_ulp;
    // An open end may be a tie, so the odd double just inside it is used. That rounds as the interior does.
    const auto open = hn::ShiftRight<63>(hn::BitCast(kLong, hn::VecFromMask(kD, lo < hi)));
    const V significand = nearest_integer(hn::BitCast(kD, hn::Or(hn::BitCast(kLong, lo_ulps), open)));
    const V hi_inside = hn::BitCast(kD, hn::Or(hn::BitCast(kLong, hi_ulps) - open, open));
    const auto binades = hn::BitCast(kLong, binade) - hn::BitCast(kLong, splat(least_binade_));
    const V field = hn::Or(hn::BitCast(kD, hn::ShiftRightSame(binades, 52 - fraction_bits_)), splat(0x1p52)) -
                    splat(0x1p52);
    const V want = kWhole ? significand : field + significand;
    const V distance = hn::Abs((kWhole ? value : hn::CopySignToAbs(steps, value)) - want);
    const V error = hn::Abs(value - (lo + hi) * splat(0.5)) * per_ulp;

    M ok = hn::And(hn::And(lo >= zero, hi >= lo), hi < splat(0x1p200));
    ok = hn::And(ok, hn::And(significand == nearest_integer(hi_inside), want >= splat(least_want_)));
    ok = hn::And(ok, hi_ulps - lo_ulps <= hn::Max(error, splat(1)) * splat(kWidestBounds));
    M matched = hn::FirstN(kD, 0);
    if constexpr (kWhole) {
      ok = hn::And(ok, want <= hn::IfThenElse(negative, splat(most_negative_), splat(most_positive_)));
    } else {
      const M right_zero = hn::Or(want == splat(1), hn::AndNot(has_sign(value), want == zero));
      ok = hn::And(ok, hn::And(hn::Max(want, steps) < splat(infinite_), hn::Or(steps > zero, right_zero)));
      ok = hn::And(ok, hn::Or(hi <= binade + binade, distance == zero));
      const M overflows =
          hn::And(hn::And(lo >= splat(first_overflow_), hi >= lo), value == splat(exact::kInfinity));
      matched = hn::Or(overflows, hn::Not(hn::Or(lo == lo, value == value)));
    }
    return {ok, want >= splat(first_normal_), matched, distance, per_ulp, lo};
  }

  // The same for a vector of nothing but NaNs and overflows, as a sweep of pairs has many.
  HWY_INLINE bool all_match(V f_lo, V f_hi, V value) const {
    const V sign = hn::And(value, hn::SignBit(kD));
    const M overflows = hn::And(hn::Abs(value) == splat(exact::kInfinity),
                                hn::Min(hn::Xor(f_lo, sign), hn::Xor(f_hi, sign)) >= splat(first_overflow_));
    return hn::AllTrue(kD, hn::And(overflows, f_lo <= f_hi)) ||
           hn::AllFalse(kD, hn::Or(f_lo == f_lo, value == value));
  }

 private:
  HWY_INLINE V binade_of(V size) const {
    return hn::Max(hn::And(size, splat(exact::kInfinity)), splat(least_binade_));
  }
  HWY_INLINE V per_ulp_in(V binade) const {
    return hn::BitCast(kD,
                       hn::Set(kLong, uint64_t(2046 + fraction_bits_) << 52U) - hn::BitCast(kLong, binade));
  }

  double least_binade_, first_normal_, least_want_, infinite_, most_positive_, most_negative_,
      first_overflow_, least_plain_, most_plain_;
  int fraction_bits_;
  Bits magnitudes_;
};

// Adds up what is found, and writes each lane's bounds.
class Tally {
 public:
  HWY_INLINE Tally(double atol, LaneErrors& errors) : atol_(atol), errors_(errors) {}

  // Returns the errors that count for the mean.
  template <bool kAllScored>
  HWY_INLINE V add(size_t i, V f_lo, V f_hi, V value, const Judged& judged) {
    const V none = splat(-1);
    const V bound = hn::Max(value - f_lo, f_hi - value) * splat(kBoundPadding);
    M ok = kAllScored ? hn::FirstN(kD, kDoubles) : judged.scored;
    V unscored = hn::IfThenElse(judged.matched, none, splat(kLeftOver));
    if (!kAllScored) totals_.matched += hn::CountTrue(kD, judged.matched);
    if (!kAllScored && atol_ >= 0) {
      const M near = hn::And(ok, bound <= splat(atol_));
      totals_.excused += hn::CountTrue(kD, near);
      unscored = hn::IfThenElse(near, none, unscored);
      ok = hn::And(ok, hn::Max(f_lo - value, value - f_hi) > splat(atol_ * kBoundPadding));
    }
    write(i, hn::IfThenElse(ok, bound * judged.per_ulp, unscored),
          hn::IfThenElse(hn::And(ok, judged.is_normal), bound / judged.size, none),
          hn::IfThenElse(ok, bound, none));
    totals_.scored += kAllScored ? kDoubles : hn::CountTrue(kD, ok);
    const V counted = hn::IfThenElseZero(ok, judged.distance);
    totals_.beyond[0] += hn::CountTrue(kD, counted > splat(kBucketEnds[0]));
    if (!hn::AllFalse(kD, counted > splat(kBucketEnds[1]))) {
#pragma GCC unroll 8
      for (size_t k = 1; k < kBucketEnds.size(); ++k)
        totals_.beyond[k] += hn::CountTrue(kD, counted > splat(kBucketEnds[k]));
    }
    return hn::IfThenElseZero(ok, hn::Abs(value - (f_lo + f_hi) * splat(0.5)) * judged.per_ulp);
  }

  HWY_INLINE void add_matches(size_t i) {
    totals_.matched += kDoubles;
    write(i, splat(-1), splat(-1), splat(-1));
  }

  HWY_INLINE LaneTotals totals(double ulp_sum) {
    const auto largest = [](V v) HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(kD, v)); };
    totals_.ulp_sum = ulp_sum;
    totals_.most = {largest(most_ulp_), largest(most_relative_), largest(most_absolute_)};
    return totals_;
  }

 private:
  HWY_INLINE void write(size_t i, V ulp, V relative, V absolute) {
    hn::StoreU(ulp, kD, &errors_[kUlp][i]);
    hn::StoreU(relative, kD, &errors_[kRelative][i]);
    hn::StoreU(absolute, kD, &errors_[kAbsolute][i]);
    most_ulp_ = hn::Max(most_ulp_, ulp);
    most_relative_ = hn::Max(most_relative_, relative);
    most_absolute_ = hn::Max(most_absolute_, absolute);
  }

  V most_ulp_ = splat(-1);
  V most_relative_ = splat(-1);
  V most_absolute_ = splat(-1);
  double atol_;
  LaneErrors& errors_;
  LaneTotals totals_;
};

template <bool kWhole>
LaneTotals scores_as(Format format, const LaneBounds& f, const Bits* got, size_t count, const Bits* values,
                     bool normal_only, double atol, LaneErrors& errors) {
  const Judge<kWhole> judge(format, normal_only);
  Tally tally(atol, errors);
  alignas(64) std::array<double, kWidestDoubles> sums{};
  for (size_t column = 0; column < kWidestDoubles; column += kDoubles) {
    V sum = hn::Zero(kD);
    for (size_t i = column; i < count; i += kWidestDoubles) {
      const V lo = hn::Load(kD, &f.lo[i]);
      const V hi = hn::Load(kD, &f.hi[i]);
      const auto stored = hn::LoadU(kHalfU, values + i);
      const V value = kWhole ? hn::PromoteTo(kD, hn::BitCast(kHalfI, stored))
                             : hn::PromoteTo(kD, hn::BitCast(kHalfF, stored));
      if (Judged judged; !kWhole && atol < 0 && judge.quickly(lo, hi, value, judged)) {
        sum = sum + tally.add<true>(i, lo, hi, value, judged);
      } else if (!kWhole && judge.all_match(lo, hi, value)) {
        tally.add_matches(i);
      } else {
        sum = sum + tally.add<false>(i, lo, hi, value, judge.in_full(lo, hi, value, got + i));
      }
    }
    hn::Store(sum, kD, sums.data() + column);
  }
  return tally.totals(std::accumulate(sums.begin(), sums.end(), 0.0));
}

}  // namespace

void model_bounds(const exact::TaylorModel& model, double first, exact::Interval<double> limits, size_t count,
                  LaneBounds& f) {
  const exact::TaylorModel m = model;
  V j = hn::Iota(kD, 0) + splat(first);
  for (size_t i = 0; i < count; i += kDoubles, j = j + splat(kDoubles)) {
    V value = splat(m.c[exact::TaylorModel::kDegree]);
#pragma GCC unroll 8
    for (int k = exact::TaylorModel::kDegree - 1; k >= 0; --k) value = value * j + splat(m.c[k]);
    hn::Store(hn::Max(value - splat(m.error), splat(limits.lo)), kD, &f.lo[i]);
    hn::Store(hn::Min(value + splat(m.error), splat(limits.hi)), kD, &f.hi[i]);
  }
}

void ratio_bounds(exact::Interval<double> ratio, double first, double step, size_t count, LaneBounds& f) {
  const V lower = splat(first > 0 ? ratio.lo : ratio.hi);
  const V upper = splat(first > 0 ? ratio.hi : ratio.lo);
  V x = hn::Iota(kD, 0) * splat(step) + splat(first);
  for (size_t i = 0; i < count; i += kDoubles, x = x + splat(kDoubles * step)) {
    hn::Store(hn::Max(hn::Load(kD, &f.lo[i]), x * lower), kD, &f.lo[i]);
    hn::Store(hn::Min(hn::Load(kD, &f.hi[i]), x * upper), kD, &f.hi[i]);
  }
}

LaneTotals lane_scores(Format format, const LaneBounds& f, const Bits* got, size_t count, const Bits* values,
                       bool normal_only, double atol, LaneErrors& errors) {
  return (format.is_whole() ? scores_as<true> : scores_as<false>)(format, f, got, count, values, normal_only,
                                                                  atol, errors);
}

}  // namespace ulplab::score::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::score {

HWY_EXPORT(model_bounds);
HWY_EXPORT(ratio_bounds);
HWY_EXPORT(lane_scores);

void bounds_from_model(const exact::TaylorModel& model, double first, exact::Interval<double> limits,
                       size_t count, LaneBounds& f) {
  HWY_DYNAMIC_DISPATCH(model_bounds)(model, first, limits, count, f);
}

void narrow_by_ratio(exact::Interval<double> ratio, double first, double step, size_t count, LaneBounds& f) {
  HWY_DYNAMIC_DISPATCH(ratio_bounds)(ratio, first, step, count, f);
}

LaneTotals score_lanes(Format format, const LaneBounds& f, std::span<const Bits> got, const Bits* values,
                       bool normal_only, double atol, LaneErrors& errors) {
  return HWY_DYNAMIC_DISPATCH(lane_scores)(format, f, got.data(), got.size(), values, normal_only, atol,
                                           errors);
}

}  // namespace ulplab::score
#endif
