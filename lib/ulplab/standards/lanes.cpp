#include "ulplab/standards/lanes.h"

#include <limits>
#include <numeric>

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/standards/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::standards::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kColumns = kWidestVector / 2;
constexpr hn::CappedTag<double, kColumns> kD;
constexpr hn::RebindToUnsigned<decltype(kD)> kLong;
constexpr hn::Rebind<Bits, decltype(kD)> kHalfU;
constexpr hn::Rebind<float, decltype(kD)> kHalfF;
constexpr size_t kStep = hn::MaxLanes(kD);
using V = hn::Vec<decltype(kD)>;

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }

HWY_INLINE V output_at(const StandardLanes& lanes, size_t i) {
  return hn::PromoteTo(kD, hn::BitCast(kHalfF, hn::Load(kHalfU, &lanes.got[i])));
}

// The spacing of the format's values at a magnitude.
HWY_INLINE V ulp_at(Format format, V size) {
  return hn::Max(hn::And(size, splat(exact::kInfinity)), splat(power_of_two(format.emin()))) *
         splat(power_of_two(-format.fraction_bits()));
}

template <Standard kStandard>
HWY_INLINE StandardSums scores(const StandardRule& rule, size_t count, StandardLanes& lanes) {
  const Format format = rule.format;
  const V tolerance = splat(rule.tolerance);
  const V zero = hn::Zero(kD);
  V worst = splat(kLeftOut);
  alignas(64) std::array<std::array<double, kColumns>, 3> sums{};
  for (size_t column = 0; column < kColumns; column += kStep) {
    V weights = zero;
    V first = zero;
    V second = zero;
    for (size_t i = column; i < count; i += kColumns) {
      const V got = output_at(lanes, i);
      const V golden = hn::Load(kD, &lanes.golden[i]);
      const V size = hn::Abs(golden);
      const V error = hn::Abs(got - golden);
      const V marked = hn::Load(kD, &lanes.weight[i]);
      const V weight = hn::Max(marked, zero);
      V score = zero;
      if constexpr (kStandard == Standard::ascend_sample) {
        score = error / (hn::Max(hn::Abs(got), size) + splat(1e-9));
        first = first + hn::IfThenElseZero(error > tolerance, weight);
        second = second + hn::IfThenElseZero(score > tolerance, weight);
      } else if constexpr (kStandard == Standard::cann) {
        score = error / (size + splat(1e-7));
        first = first + weight * score;
      } else if constexpr (kStandard == Standard::torch) {
        score = error / (splat(1e-5) + tolerance * size);
      } else {
        // Stepping down one double gives a power of two the smaller ULP, and changes no other value's.
        score = error / ulp_at(format, size * splat(1 - 0x1p-53));
      }
      score = hn::IfThenElse(marked < zero, splat(kLeftOut), score);
      hn::Store(score, kD, &lanes.score[i]);
      worst = hn::Max(worst, score);
      weights = weights + weight;
    }
    hn::Store(weights, kD, &sums[0][column]);
    hn::Store(first, kD, &sums[1][column]);
    hn::Store(second, kD, &sums[2][column]);
  }
  const auto total = [&](size_t k) { return std::accumulate(sums[k].begin(), sums[k].end(), 0.0); };
  return {total(0), {total(1), total(2)}, hn::GetLane(hn::MaxOfLanes(kD, worst))};
}

}  // namespace

bool golden_lanes(const StandardRule& rule, bool normal_only, size_t count, StandardLanes& lanes) {
  const Format format = rule.format;
  const bool exact = rule.uses_exact();
  const V zero = hn::Zero(kD);
  const V largest = splat(format.to_double(format.max_finite()));
  const V least_normal = splat(power_of_two(format.emin()));
  V left = zero;
  for (size_t i = 0; i < count; i += kStep) {
    // Signs are flipped where needed, so that f is positive.
    const V f_lo = hn::Load(kD, &lanes.f.lo[i]);
    const V f_hi = hn::Load(kD, &lanes.f.hi[i]);
    const auto negative = f_lo < zero;
    const V lo = hn::IfThenElse(negative, zero - f_hi, hn::Abs(f_lo));
    const V hi = hn::IfThenElse(negative, zero - f_lo, f_hi);
    const V got = hn::Abs(output_at(lanes, i));
    const V ulp = ulp_at(format, lo);
    const V shifter = ulp * splat(0x1p52);
    const V want = (lo + shifter) - shifter;

    auto ok = hn::And(hn::And(lo >= zero, hi >= lo), hn::And(want <= largest, got <= largest));
    ok = hn::And(ok, want == (hi + shifter) - shifter);
    if (normal_only) ok = hn::And(ok, hn::Or(want == zero, want >= least_normal));
    V golden = want;
    if (exact) {
      ok = hn::And(ok, hi - lo <= ulp * splat(score::kWidestBounds));
      // If the output is a power of two, it does not matter on which side of that power f lies.
      ok = hn::And(ok, hn::Or(hi <= ulp * splat(power_of_two(format.precision)), got == want));
      // An odd double inside open bounds compares with every value of the format as f does.
      const V inside = hn::Or(hn::Max(lo, splat(0x1p-300)), hn::BitCast(kD, hn::Set(kLong, 1)));
      golden = hn::IfThenElse(lo < hi, inside, lo);
    }
    golden = hn::IfThenElse(negative, hn::Neg(golden), golden);
    hn::Store(hn::IfThenElse(ok, golden, splat(std::numeric_limits<double>::quiet_NaN())), kD,
              &lanes.golden[i]);
    left = hn::IfThenElse(ok, left, splat(1));
  }
  return !hn::AllTrue(kD, left == zero);
}

StandardSums standard_scores(const StandardRule& rule, size_t count, StandardLanes& lanes) {
  switch (rule.standard) {
    case Standard::ascend_sample: return scores<Standard::ascend_sample>(rule, count, lanes);
    case Standard::cann: return scores<Standard::cann>(rule, count, lanes);
    case Standard::torch: return scores<Standard::torch>(rule, count, lanes);
    case Standard::opencl: break;
  }
  return scores<Standard::opencl>(rule, count, lanes);
}

}  // namespace ulplab::standards::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::standards {

HWY_EXPORT(golden_lanes);
HWY_EXPORT(standard_scores);

bool find_goldens(const StandardRule& rule, bool normal_only, size_t count, StandardLanes& lanes) {
  return HWY_DYNAMIC_DISPATCH(golden_lanes)(rule, normal_only, count, lanes);
}

StandardSums score_standard(const StandardRule& rule, size_t count, StandardLanes& lanes) {
  return HWY_DYNAMIC_DISPATCH(standard_scores)(rule, count, lanes);
}

}  // namespace ulplab::standards
#endif
