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
  inline bool Get##Name##MaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/, \
                                       uint32_t& maxValue, uint32_t& minValue) {                             \
    const uint32_t copies = typeSize == 4 ? wide_copies : narrow_copies;                                     \
    const uint32_t bytes = srcShape.GetShapeSize() * typeSize;                                               \
    minValue = copies * 256;                                                                                 \
    maxValue = bytes < 256 ? minValue : copies * bytes;                                                      \
    return true;                                                                                             \
  }

namespace AscendC {

ULPLAB_SCRATCH(Sinh, 4, 1)
ULPLAB_SCRATCH(Cosh, 6, 2)
ULPLAB_SCRATCH(Tanh, 4, 1)
ULPLAB_SCRATCH(Sigmoid, 1, 1)
ULPLAB_SCRATCH(Log, 0, 0)
ULPLAB_SCRATCH(Log2, 2, 0)
ULPLAB_SCRATCH(Log10, 0, 0)

ULPLAB_SCRATCH(Erf, 8, 3)
ULPLAB_SCRATCH(Erfc, 16, 7)
ULPLAB_SCRATCH(Sin, 8, 3)
ULPLAB_SCRATCH(Cos, 8, 3)
ULPLAB_SCRATCH(Tan, 10, 4)
ULPLAB_SCRATCH(Asin, 6, 2)
ULPLAB_SCRATCH(Acos, 6, 2)
ULPLAB_SCRATCH(Atan, 12, 5)
ULPLAB_SCRATCH(Asinh, 3, 3)
ULPLAB_SCRATCH(Acosh, 2, 1)
ULPLAB_SCRATCH(Atanh, 4, 1)
ULPLAB_SCRATCH(Lgamma, 26, 8)
ULPLAB_SCRATCH(Digamma, 16, 7)
ULPLAB_SCRATCH(Frac, 4, 0)
ULPLAB_SCRATCH(Fmod, 8, 1)
ULPLAB_SCRATCH(Exp, 8, 3)
ULPLAB_SCRATCH(Axpy, 4, 1)
ULPLAB_SCRATCH(GeGLU, 4, 0)
ULPLAB_SCRATCH(ReGlu, 6, 0)
ULPLAB_SCRATCH(SwiGLU, 6, 0)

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

// Power takes one more copy for a scalar operand, and a repeat besides.
inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool expIsTensor, bool typeIsInt,
                                        uint32_t typeSize, uint32_t& maxLiveNodeCount,
                                        uint32_t& extraBuffer) {
  maxLiveNodeCount =
      typeSize == 2 && !typeIsInt ? 14 : (typeIsInt ? 6 : 4) + (baseIsTensor && expIsTensor ? 0 : 1);
  extraBuffer = 256;
}
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool typeIsInt,
                                  uint32_t typeSize, bool /*isReuseSource*/, uint32_t& maxValue,
                                  uint32_t& minValue) {
  uint32_t copies = 0;
  uint32_t extra = 0;
  GetPowerTmpBufferFactorSize(base.GetShapeSize() > 1, exponent.GetShapeSize() > 1, typeIsInt, typeSize,
                              copies, extra);
  minValue = copies * 64 * typeSize + extra;
  maxValue = std::max<uint32_t>(
      minValue, copies * std::max(base.GetShapeSize(), exponent.GetShapeSize()) * typeSize + extra);
}
inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                   uint32_t& minValue, bool isReuseSource) {
  GetSwiGLUMaxMinTmpSize(srcShape, typeSize, isReuseSource, maxValue, minValue);
}

inline uint32_t GetGeluMinTmpSize(const ge::Shape&, uint32_t /*typeSize*/) { return 3 * 256; }
inline uint32_t GetGeluMaxTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/) {
  return 3 * std::max<uint32_t>(256, srcShape.GetShapeSize() * sizeof(float));
}
inline void GetGeluMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                                 uint32_t& minValue) {
  maxValue = GetGeluMaxTmpSize(srcShape, typeSize);
  minValue = GetGeluMinTmpSize(srcShape, typeSize);
}

inline uint32_t GetDropOutMinTmpSize(const ge::Shape&, uint32_t /*typeSize*/, bool /*isReuseSource*/) {
  return 512;
}
inline uint32_t GetDropOutMaxTmpSize(const ge::Shape& srcShape, uint32_t /*typeSize*/,
                                     bool /*isReuseSource*/) {
  return std::max<uint32_t>(512, 8 * srcShape.GetShapeSize());
}
inline void GetDropOutMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource,
                                    uint32_t& maxValue, uint32_t& minValue) {
  maxValue = GetDropOutMaxTmpSize(srcShape, typeSize, isReuseSource);
  minValue = GetDropOutMinTmpSize(srcShape, typeSize, isReuseSource);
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
