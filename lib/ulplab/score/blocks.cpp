#include "ulplab/score/blocks.h"

#include <numeric>

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/score/blocks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::score::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kWidestVector> kF;
constexpr hn::RebindToSigned<decltype(kF)> kI;
constexpr hn::RebindToUnsigned<decltype(kF)> kU;
constexpr size_t kLanes = hn::MaxLanes(kF);

constexpr size_t kWidestDoubles = kWidestVector / 2;
constexpr hn::CappedTag<double, kWidestDoubles> kD;
constexpr hn::RebindToUnsigned<decltype(kD)> kLong;
constexpr hn::Rebind<Bits, decltype(kD)> kHalfU;
constexpr hn::Rebind<int32_t, decltype(kD)> kHalfI;
constexpr hn::Rebind<float, decltype(kD)> kHalfF;
constexpr size_t kDoubles = hn::MaxLanes(kD);
using V = hn::Vec<decltype(kD)>;

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }

// The inputs' positions from the middle of the longest block.
alignas(64) constexpr auto kPositions = [] {
  std::array<float, kLongestBlock> positions{};
  std::iota(positions.begin(), positions.end(), -0.5F * kLongestBlock);
  return positions;
}();

// Each of kWidestVector columns is summed on its own, so the sum does not depend on the vector width.
HWY_INLINE float sum_of_columns(std::array<float, kWidestVector>& sums) {
#pragma GCC unroll 4
  for (size_t half = kWidestVector / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return sums[0];
}

// Errors are not negative, so they order like their bit patterns, and integers leave the adders free.
class BandCounter {
 public:
  HWY_INLINE explicit BandCounter(Band band)
      : low_(hn::BitCast(kI, hn::Set(kF, band.low))), high_(hn::BitCast(kI, hn::Set(kF, band.high))) {}

  HWY_INLINE void add(hn::Vec<decltype(kF)> errors) {
    above_low_ += hn::CountTrue(kI, hn::BitCast(kI, errors) > low_);
    above_high_ += hn::CountTrue(kI, hn::BitCast(kI, errors) > high_);
  }
  HWY_INLINE std::array<size_t, 2> counts() const { return {above_low_, above_high_}; }

 private:
  hn::Vec<decltype(kI)> low_, high_;
  size_t above_low_ = 0;
  size_t above_high_ = 0;
};

template <int kDegree>
CurveErrors distances(const Curve& curve, const Bits* got, size_t count, Band band, float* errors) {
  const auto base = hn::Set(kU, curve.base);
  const auto slope = hn::Set(kF, curve.slope);
  const auto c0 = hn::Set(kF, curve.c[0]);
  const auto c1 = hn::Set(kF, curve.c[1]);
  const auto c2 = hn::Set(kF, curve.c[2]);
  const auto c3 = hn::Set(kF, curve.c[3]);
  const float* positions = kPositions.data() + (kLongestBlock - count) / 2;
  auto most = hn::Zero(kI);
  BandCounter counter(band);
  alignas(64) std::array<float, kWidestVector> sums{};
  for (size_t column = 0; column < kWidestVector; column += kLanes) {
    auto sum = hn::Zero(kF);
#pragma GCC unroll 4
    for (size_t at = column; at < count; at += kWidestVector) {
      const auto i = hn::LoadU(kF, positions + at);
      const auto offset = hn::ConvertTo(kF, hn::BitCast(kI, hn::LoadU(kU, got + at) - base));
      const auto rest = (kDegree == 1 ? c1 : (kDegree == 2 ? c2 : c3 * i + c2) * i + c1) * i + c0;
      // This product is exact, so it does not matter whether it is fused.
      const auto error = hn::Abs(hn::NegMulAdd(slope, i, offset) - rest);
      hn::StoreU(error, kF, errors + at);
      most = hn::Max(most, hn::BitCast(kI, error));
      sum = sum + error;
      counter.add(error);
    }
    hn::Store(sum, kF, sums.data() + column);
  }
  return {std::bit_cast<float>(hn::GetLane(hn::MaxOfLanes(kI, most))), sum_of_columns(sums),
          counter.counts()};
}

HWY_INLINE V nearest_integer(V x) { return (x + splat(0x1p52)) - splat(0x1p52); }

}  // namespace

void count_up_from(Bits first, Bits* patterns, size_t count) {
  auto next = hn::Iota(kU, 0) + hn::Set(kU, first);
  size_t i = 0;
  for (; i + kLanes <= count; i += kLanes, next = next + hn::Set(kU, kLanes))
    hn::StoreU(next, kU, patterns + i);
  for (; i < count; ++i) patterns[i] = first + i;
}

size_t ordered_count(const Bits* values, size_t count, bool rising) {
  constexpr size_t kStep = 8 * kLanes;
  const Bits* lower = values + (rising ? 0 : 1);
  const Bits* higher = values + (rising ? 1 : 0);
  size_t done = 0;
  for (; done + kStep < count; done += kStep) {
    auto ordered = hn::FirstN(kF, kLanes);
#pragma GCC unroll 8
    for (size_t i = done; i < done + kStep; i += kLanes)
      ordered = hn::And(
          ordered, hn::BitCast(kF, hn::LoadU(kU, lower + i)) <= hn::BitCast(kF, hn::LoadU(kU, higher + i)));
    if (!hn::AllTrue(kF, ordered)) break;
  }
  return done + 1;
}

size_t equal_count(const Bits* values, size_t count) {
  constexpr size_t kStep = 4 * kLanes;
  const auto first = hn::Set(kU, values[0]);
  size_t done = 0;
  for (; done + kStep <= count; done += kStep) {
    auto differences = hn::Zero(kU);
#pragma GCC unroll 4
    for (size_t i = done; i < done + kStep; i += kLanes)
      differences = hn::Or(differences, hn::Xor(hn::LoadU(kU, values + i), first));
    if (!hn::AllTrue(kU, differences == hn::Zero(kU))) break;
  }
  while (done < count && values[done] == values[0]) ++done;
  return done;
}

CurveErrors curve_errors(const Curve& curve, const Bits* got, size_t count, Band band, float* errors) {
  if (curve.c[3] != 0) return distances<3>(curve, got, count, band, errors);
  return (curve.c[2] != 0 ? distances<2> : distances<1>)(curve, got, count, band, errors);
}

std::array<size_t, 2> counts_above(const float* errors, size_t count, Band band) {
  BandCounter counter(band);
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i += kLanes) counter.add(hn::LoadU(kF, errors + i));
  return counter.counts();
}

double sum_above(float* errors, size_t count, float limit) {
  alignas(64) std::array<float, kWidestVector> sums{};
  for (size_t column = 0; column < kWidestVector; column += kLanes) {
    auto sum = hn::Zero(kF);
    for (size_t at = column; at < count; at += kWidestVector) {
      const auto error = hn::LoadU(kF, errors + at);
      const auto kept = hn::IfThenElseZero(error > hn::Set(kF, limit), error);
      hn::StoreU(kept, kF, errors + at);
      sum = sum + kept;
    }
    hn::Store(sum, kF, sums.data() + column);
  }
  return sum_of_columns(sums);
}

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

template <bool kWhole>
HWY_INLINE LaneTotals scores_as(Format format, const LaneBounds& f, const Bits* got, size_t count,
                                const Bits* values, bool normal_only, double atol, LaneErrors& errors) {
  const V zero = hn::Zero(kD);
  const V none = splat(-1);
  const V least_binade = splat(power_of_two(format.emin()));
  const V first_normal = splat(format.min_normal());
  const V least_want = splat(normal_only && !kWhole ? format.min_normal() : 0);
  const V infinite = splat(format.infinity());
  const V most_positive = splat(format.largest());
  const V most_negative = splat(-format.to_double(format.lowest()));
  const auto inverse_bias =
      hn::BitCast(kLong, splat(0x1p1023)) + hn::Set(kLong, uint64_t(format.fraction_bits()) << 52U);
  const auto magnitude_mask = hn::Set(kHalfU, format.sign_bit() - 1);
  const int field_shift = 52 - format.fraction_bits();
  const auto field_bias =
      hn::BitCast(kLong, splat(0x1p52)) - hn::ShiftRightSame(hn::BitCast(kLong, least_binade), field_shift);

  size_t scored = 0;
  size_t excused = 0;
  std::array<size_t, kBucketEnds.size()> beyond{};
  V most_ulp = none;
  V most_relative = none;
  V most_absolute = none;
  alignas(64) std::array<double, kWidestDoubles> sums{};
  for (size_t column = 0; column < kWidestDoubles; column += kDoubles) {
    V sum = zero;
    for (size_t i = column; i < count; i += kWidestDoubles) {
      // Signs are flipped where needed, so that f is positive.
      const V f_lo = hn::Load(kD, &f.lo[i]);
      const V f_hi = hn::Load(kD, &f.hi[i]);
      const auto negative = f_lo < zero;
      const V lo = hn::IfThenElse(negative, zero - f_hi, f_lo);
      const V hi = hn::IfThenElse(negative, zero - f_lo, f_hi);
      const auto stored = hn::LoadU(kHalfU, values + i);
      const V signed_value = kWhole ? hn::PromoteTo(kD, hn::BitCast(kHalfI, stored))
                                    : hn::PromoteTo(kD, hn::BitCast(kHalfF, stored));
      const V value = hn::IfThenElse(negative, hn::Neg(signed_value), signed_value);
      const V steps =
          hn::PromoteTo(kD, hn::BitCast(kHalfI, hn::And(hn::LoadU(kHalfU, got + i), magnitude_mask)));

      const V binade = hn::Max(hn::And(lo, splat(exact::kInfinity)), least_binade);
      const V per_ulp = kWhole ? splat(1) : hn::BitCast(kD, inverse_bias - hn::BitCast(kLong, binade));
      const V lo_ulps = lo * per_ulp;
      const V hi_ulps = hi * per_ulp;
      // An open end may be a tie, so the odd double just inside it is used. That rounds as the interior does.
      const auto open = hn::ShiftRight<63>(hn::BitCast(kLong, hn::VecFromMask(kD, lo < hi)));
      const V significand = nearest_integer(hn::BitCast(kD, hn::Or(hn::BitCast(kLong, lo_ulps), open)));
      const V hi_inside = hn::BitCast(kD, hn::Or(hn::BitCast(kLong, hi_ulps) - open, open));
      const V field =
          hn::BitCast(kD, hn::ShiftRightSame(hn::BitCast(kLong, binade), field_shift) + field_bias) -
          splat(0x1p52);
      const V want = kWhole ? significand : field + significand;
      const V distance = hn::Abs((kWhole ? value : hn::CopySignToAbs(steps, value)) - want);
      const V error = hn::Abs(value - (lo + hi) * splat(0.5)) * per_ulp;

      auto ok = hn::And(hn::And(lo >= zero, hi >= lo), hi < splat(0x1p200));
      ok = hn::And(ok, hn::And(significand == nearest_integer(hi_inside), want >= least_want));
      if constexpr (kWhole) {
        ok = hn::And(ok, want <= hn::IfThenElse(negative, most_negative, most_positive));
      } else {
        ok = hn::And(ok, hn::And(want < infinite, hn::And(steps > zero, steps < infinite)));
        ok = hn::And(ok, hn::Or(hi <= binade + binade, distance == zero));
      }
      ok = hn::And(ok, hi_ulps - lo_ulps <= hn::Max(error, splat(1)) * splat(kWidestBounds));

      const V bound = hn::Max(value - lo, hi - value) * splat(kBoundPadding);
      V unscored = splat(kLeftOver);
      if (atol >= 0) {
        const auto near = hn::And(ok, bound <= splat(atol));
        excused += hn::CountTrue(kD, near);
        unscored = hn::IfThenElse(near, none, unscored);
        ok = hn::And(ok, hn::Max(lo - value, value - hi) > splat(atol * kBoundPadding));
      }
      const V ulp = hn::IfThenElse(ok, bound * per_ulp, unscored);
      const V relative = hn::IfThenElse(hn::And(ok, want >= first_normal), bound / lo, none);
      const V absolute = hn::IfThenElse(ok, bound, none);
      hn::StoreU(ulp, kD, &errors[kUlp][i]);
      hn::StoreU(relative, kD, &errors[kRelative][i]);
      hn::StoreU(absolute, kD, &errors[kAbsolute][i]);
      most_ulp = hn::Max(most_ulp, ulp);
      most_relative = hn::Max(most_relative, relative);
      most_absolute = hn::Max(most_absolute, absolute);
      sum = sum + hn::IfThenElseZero(ok, error);
      scored += hn::CountTrue(kD, ok);
      const V counted = hn::IfThenElseZero(ok, distance);
#pragma GCC unroll 8
      for (size_t k = 0; k < kBucketEnds.size(); ++k)
        beyond[k] += hn::CountTrue(kD, counted > splat(kBucketEnds[k]));
    }
    hn::Store(sum, kD, sums.data() + column);
  }
  const auto largest = [](V v) HWY_ATTR { return hn::GetLane(hn::MaxOfLanes(kD, v)); };
  return {scored,
          excused,
          beyond,
          std::accumulate(sums.begin(), sums.end(), 0.0),
          {largest(most_ulp), largest(most_relative), largest(most_absolute)}};
}

LaneTotals lane_scores(Format format, const LaneBounds& f, const Bits* got, size_t count, const Bits* values,
                       bool normal_only, double atol, LaneErrors& errors) {
  return format.is_whole() ? scores_as<true>(format, f, got, count, values, normal_only, atol, errors)
                           : scores_as<false>(format, f, got, count, values, normal_only, atol, errors);
}

}  // namespace ulplab::score::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::score {

HWY_EXPORT(count_up_from);
HWY_EXPORT(ordered_count);
HWY_EXPORT(equal_count);
HWY_EXPORT(curve_errors);
HWY_EXPORT(counts_above);
HWY_EXPORT(sum_above);
HWY_EXPORT(model_bounds);
HWY_EXPORT(ratio_bounds);
HWY_EXPORT(lane_scores);

void count_up(Bits first, std::span<Bits> patterns) {
  HWY_DYNAMIC_DISPATCH(count_up_from)(first, patterns.data(), patterns.size());
}

size_t ordered_prefix(std::span<const Bits> values, bool rising) {
  return HWY_DYNAMIC_DISPATCH(ordered_count)(values.data(), values.size(), rising);
}

size_t equal_prefix(std::span<const Bits> values) {
  return HWY_DYNAMIC_DISPATCH(equal_count)(values.data(), values.size());
}

CurveErrors errors_from_curve(const Curve& curve, std::span<const Bits> got, Band band, float* errors) {
  return HWY_DYNAMIC_DISPATCH(curve_errors)(curve, got.data(), got.size(), band, errors);
}

std::array<size_t, 2> count_above(std::span<const float> errors, Band band) {
  return HWY_DYNAMIC_DISPATCH(counts_above)(errors.data(), errors.size(), band);
}

double drop_up_to(std::span<float> errors, float limit) {
  return HWY_DYNAMIC_DISPATCH(sum_above)(errors.data(), errors.size(), limit);
}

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
