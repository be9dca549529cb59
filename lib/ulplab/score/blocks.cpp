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

}  // namespace ulplab::score
#endif
