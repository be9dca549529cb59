#include "ulplab/number/patterns.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/number/patterns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::inline number {
namespace HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<Bits, kWidestVector> kU;
constexpr hn::RebindToSigned<decltype(kU)> kI;
constexpr hn::RebindToFloat<decltype(kU)> kF;

PatternRange pattern_range(const Bits* patterns, size_t count) {
  auto least = hn::LoadU(kU, patterns + count - hn::Lanes(kU));
  auto most = least;
  for (size_t i = 0; i + hn::Lanes(kU) < count; i += hn::Lanes(kU)) {
    least = hn::Min(least, hn::LoadU(kU, patterns + i));
    most = hn::Max(most, hn::LoadU(kU, patterns + i));
  }
  return {hn::GetLane(hn::MinOfLanes(kU, least)), hn::GetLane(hn::MaxOfLanes(kU, most))};
}

// For a binary format with infinities. It returns how many it has done.
size_t widen_floats(Format format, const Bits* patterns, size_t count, Bits* values) {
  const auto all = [](Bits bits) HWY_ATTR { return hn::Set(kI, static_cast<int32_t>(bits)); };
  // A format with fp32's exponents has its subnormals too, so they need no scaling.
  const bool scales = format.bias != kFp32.bias;
  const auto least_normal = all(scales ? format.min_normal() : 0);
  const auto quantum = hn::Set(kF, scales ? static_cast<float>(format.to_double(1)) : 1);
  size_t i = 0;
  for (; i + hn::Lanes(kU) <= count; i += hn::Lanes(kU)) {
    const auto pattern = hn::BitCast(kI, hn::LoadU(kU, patterns + i));
    const auto size = hn::And(pattern, all(format.sign_bit() - 1));
    const auto moved = hn::ShiftLeftSame(size, kFp32.precision - format.precision);
    const auto finite =
        hn::IfThenElse(size < least_normal, hn::BitCast(kI, hn::ConvertTo(kF, size) * quantum),
                       moved + all((kFp32.bias - format.bias) * kFp32.min_normal()));
    const auto value =
        hn::IfThenElse(size < all(format.infinity()), finite, hn::Or(moved, all(kFp32.infinity())));
    const auto sign = hn::ShiftLeftSame(hn::BitCast(kU, hn::Xor(pattern, size)), 32 - format.width);
    hn::StoreU(hn::Or(hn::BitCast(kU, value), sign), kU, values + i);
  }
  return i;
}

}  // namespace HWY_NAMESPACE
}  // namespace ulplab::inline number
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::inline number {

HWY_EXPORT(pattern_range);
HWY_EXPORT(widen_floats);

[[gnu::flatten]] void widen(Format format, std::span<const Bits> patterns, Bits* values) {
  size_t i = format.is_binary() && format.has_infinity
                 ? HWY_DYNAMIC_DISPATCH(widen_floats)(format, patterns.data(), patterns.size(), values)
                 : 0;
  for (; i < patterns.size(); ++i)
    values[i] = format.is_whole() ? static_cast<Bits>(format.ordinal(patterns[i]))
                                  : std::bit_cast<Bits>(static_cast<float>(format.to_double(patterns[i])));
}

PatternRange range_of(std::span<const Bits> patterns) {
  return HWY_DYNAMIC_DISPATCH(pattern_range)(patterns.data(), patterns.size());
}

}  // namespace ulplab::inline number
#endif
