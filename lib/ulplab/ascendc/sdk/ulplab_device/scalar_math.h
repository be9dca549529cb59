// The API's functions of single numbers. They run on the scalar unit, whose time is not counted.
#pragma once

#include "vector.h"

namespace AscendC {

template <class T>
float ToFloat(const T& value) {
  return static_cast<float>(value);
}
inline bfloat16_t ToBfloat16(float value) { return value; }

template <class From, class To = uint64_t>
To GetScalarBitcodeValue(From value) {
  const uint64_t bits = dev_::bits_of(value);
  To result{};
  __builtin_memcpy(&result, &bits, sizeof result);
  return result;
}

// float to half, rounding to odd; or float to int32_t, which saturates and gives 0 for NaN.
template <class From, class To, RoundMode mode>
To ScalarCast(From value, dev_::Site site = {}) {
  const double x = static_cast<float>(value);
  if constexpr (std::is_same_v<To, half> && mode == RoundMode::CAST_ODD) {
    const half nearest = x;
    const double size = __builtin_fabs(static_cast<float>(nearest));
    if (x != x || size == __builtin_fabs(x)) return nearest;
    const uint16_t toward_zero = dev_::bits_of(nearest) - (size > __builtin_fabs(x) ? 1 : 0);
    return GetScalarBitcodeValue<uint16_t, half>(toward_zero | 1);
  } else if constexpr (std::is_same_v<To, int32_t> && mode >= RoundMode::CAST_RINT &&
                       mode <= RoundMode::CAST_ROUND) {
    const double whole = mode == RoundMode::CAST_RINT    ? __builtin_nearbyint(x)
                         : mode == RoundMode::CAST_FLOOR ? __builtin_floor(x)
                         : mode == RoundMode::CAST_CEIL  ? __builtin_ceil(x)
                                                         : __builtin_round(x);
    return x != x ? 0 : whole < INT32_MIN ? INT32_MIN : whole > INT32_MAX ? INT32_MAX : int32_t(whole);
  } else {
    dev_::core().stop(
        {"ScalarCast", site},
        "takes float to half with CAST_ODD, or to int32_t with CAST_RINT, CAST_FLOOR, CAST_CEIL or "
        "CAST_ROUND");
    return {};
  }
}

template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
  return __builtin_popcountll(bit == 1 ? value : ~value);
}

// The position of the lowest such bit, or -1.
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) {
  return __builtin_ffsll(bit == 1 ? value : ~value) - 1;
}

inline int64_t ScalarCountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }

// Their newer names.
template <int bit>
int64_t GetBitCount(uint64_t value) {
  return ScalarGetCountOfValue<bit>(value);
}
template <int bit>
int64_t GetSFFValue(uint64_t value) {
  return ScalarGetSFFValue<bit>(value);
}
inline int64_t CountLeadingZero(uint64_t value) { return ScalarCountLeadingZero(value); }
template <class From, class To, RoundMode mode>
To Cast(From value, dev_::Site site = {}) {
  return ScalarCast<From, To, mode>(value, site);
}

}  // namespace AscendC
