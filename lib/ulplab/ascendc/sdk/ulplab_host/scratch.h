// The scratch space that the library's functions take.
#pragma once

#include "ulplab_host/host.h"

// A function needs so many copies of its operand, for 16-bit and for 32-bit elements. At the least it works
// on one repeat of 256 bytes at a time, and at the most on the whole tensor.
#define ULPLAB_SCRATCH(Name, narrow_copies, wide_copies)                                                     \
  inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& maxLiveNodeCount,                  \
                                             uint32_t& extraBuf) {                                           \
    maxLiveNodeCount = typeSize == 4 ? wide_copies : narrow_copies;                                          \
    extraBuf = 0;                                                                                            \
  }                                                                                                          \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, \
                                       uint32_t& maxValue, uint32_t& minValue) {                             \
    const uint32_t copies = typeSize == 4 ? wide_copies : narrow_copies;                                     \
    const uint32_t bytes = srcShape.GetShapeSize() * typeSize;                                               \
    minValue = copies * 256;                                                                                 \
    maxValue = bytes < 256 ? minValue : copies * bytes;                                                      \
  }

namespace AscendC {

ULPLAB_SCRATCH(Sinh, 4, 1)
ULPLAB_SCRATCH(Cosh, 6, 2)
ULPLAB_SCRATCH(Tanh, 4, 1)
ULPLAB_SCRATCH(Sigmoid, 1, 1)
ULPLAB_SCRATCH(Log, 0, 0)
ULPLAB_SCRATCH(Log2, 2, 0)
ULPLAB_SCRATCH(Log10, 0, 0)

// What ulplab's own compositions take.
ULPLAB_SCRATCH(Floor, 2, 0)
ULPLAB_SCRATCH(Ceil, 2, 0)
ULPLAB_SCRATCH(Trunc, 2, 0)
ULPLAB_SCRATCH(Round, 2, 0)
ULPLAB_SCRATCH(Sign, 2, 2)
ULPLAB_SCRATCH(Clamp, 2, 2)
ULPLAB_SCRATCH(Xor, 1, 1)

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& srcShape,
                                  uint32_t typeSize, bool isReuseSource, uint32_t& maxValue,
                                  uint32_t& minValue) {
  GetRoundMaxMinTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}

// These take none.
inline void GetSiluTmpSize(const ge::Shape&, uint32_t, bool, uint32_t& maxValue, uint32_t& minValue) {
  maxValue = minValue = 0;
}
inline constexpr auto GetSwishTmpSize = GetSiluTmpSize;
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape&,
                                      const ge::Shape&, uint32_t, bool, uint32_t& maxValue,
                                      uint32_t& minValue) {
  maxValue = minValue = 0;
}

}  // namespace AscendC

#undef ULPLAB_SCRATCH
