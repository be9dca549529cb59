#include "ulplab/number/pattern_range.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/number/pattern_range.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::inline number {
namespace HWY_NAMESPACE {

PatternRange pattern_range(const Bits* patterns, size_t count) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::CappedTag<Bits, kWidestVector> kU;
  auto least = hn::LoadU(kU, patterns + count - hn::Lanes(kU));
  auto most = least;
  for (size_t i = 0; i + hn::Lanes(kU) < count; i += hn::Lanes(kU)) {
    least = hn::Min(least, hn::LoadU(kU, patterns + i));
    most = hn::Max(most, hn::LoadU(kU, patterns + i));
  }
  return {hn::GetLane(hn::MinOfLanes(kU, least)), hn::GetLane(hn::MaxOfLanes(kU, most))};
}

}  // namespace HWY_NAMESPACE
}  // namespace ulplab::inline number
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::inline number {

HWY_EXPORT(pattern_range);

PatternRange range_of(std::span<const Bits> patterns) {
  return HWY_DYNAMIC_DISPATCH(pattern_range)(patterns.data(), patterns.size());
}

}  // namespace ulplab::inline number
#endif
