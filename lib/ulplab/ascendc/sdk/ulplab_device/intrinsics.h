// What public operators call beneath the API: a few of the compiler's intrinsics, on pointers into the
// Unified Buffer.
#pragma once

#include "rearrange.h"
#include "reductions.h"
#include "registers.h"

#define ENABLE_PRINTF()

namespace ulplab::device {

template <class T>
AscendC::LocalTensor<T> tensor_at(const Call& call, T* pointer) {
  return {core().address_of(call, pointer), core().buffer_bytes(), AscendC::TPosition::VECCALC};
}

}  // namespace ulplab::device

// The sum of each repeat.
template <class To, class T>
void vcadd(To dst, T* src, uint8_t repeats, uint16_t dstRepStride, uint16_t srcBlkStride,
           uint16_t srcRepStride, bool accumulates, ulplab::device::Site site = {}) {
  using namespace ulplab::device;
  const Call call{"vcadd", site};
  if (accumulates) core().stop(call, "is not simulated where it accumulates; use ReduceSum");
  AscendC::WholeReduceSum<T, false>(tensor_at<T>(call, dst), tensor_at(call, src), AscendC::MASK_PLACEHOLDER,
                                    repeats, dstRepStride, srcBlkStride, srcRepStride,
                                    AscendC::ReduceOrder::ORDER_VALUE_INDEX, site);
}

// A mask of the first `count` 32-bit lanes, which it takes from `count`.
enum { POST_UPDATE };
inline AscendC::Reg::MaskReg plt_b32(uint32_t& count, decltype(POST_UPDATE)) {
  return AscendC::Reg::UpdateMask<float>(count);
}

namespace AscendC {

template <class T>
void TransDataTo5HDImpl(T* const* dst, T* const* src, const TransDataTo5HDParams& params,
                        dev_::Site site = {}) {
  TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dst), reinterpret_cast<const uint64_t*>(src), params,
                    site);
}

template <class T>
void DuplicateImpl(T* dst, dev_::Same<T> value, int32_t count, dev_::Site site = {}) {
  Duplicate(dev_::tensor_at({"Duplicate", site}, dst), value, count, site);
}

}  // namespace AscendC
