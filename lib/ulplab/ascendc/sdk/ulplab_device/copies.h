// DataCopy and DataCopyPad.
#pragma once

#include "tensors.h"

namespace AscendC {

// DataCopy counts 32-byte blocks. DataCopyPad counts bytes, but for a stride in the Unified Buffer.
struct DataCopyParams {
  DataCopyParams() {}
  DataCopyParams(uint16_t count, uint16_t length, uint16_t srcStrideIn, uint16_t dstStrideIn)
      : blockCount(count), blockLen(length), srcStride(srcStrideIn), dstStride(dstStrideIn) {}

  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  union {
    uint16_t srcStride = 0;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride = 0;
    uint16_t dstGap;
  };
};

struct DataCopyExtParams {
  DataCopyExtParams() {}
  DataCopyExtParams(uint16_t count, uint32_t length, uint32_t srcStrideIn, uint32_t dstStrideIn,
                    uint32_t rsvIn)
      : blockCount(count), blockLen(length), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() {}
  DataCopyPadExtParams(bool pads, uint8_t left, uint8_t right, T value)
      : isPad(pads), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = T(0);
};

// Its padding is a bit pattern.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal };

}  // namespace AscendC

namespace ulplab::device {

template <class T>
Transfer transfer_of(uint32_t count) {
  const int64_t bytes = int64_t{count} * sizeof(T);
  return {element_of<T>(), 1, bytes - bytes % kBlockBytes, 0, 0, bytes % kBlockBytes};
}

template <class T>
Transfer transfer_of(const AscendC::DataCopyParams& p) {
  return {element_of<T>(), p.blockCount, p.blockLen * kBlockBytes, p.srcStride * kBlockBytes,
          p.dstStride * kBlockBytes};
}

template <class T, class Params, class Padding>
Transfer padded_in(const Params& p, const Padding& padding) {
  return {element_of<T>(),
          p.blockCount,
          p.blockLen,
          p.srcStride,
          int64_t{p.dstStride} * kBlockBytes,
          0,
          true,
          int(padding.leftPadding * sizeof(T)),
          int(padding.rightPadding * sizeof(T)),
          padding.isPad || registers.has_pad_value,
          padding.isPad ? bits_of(padding.paddingValue) : registers.pad_value};
}

template <class T, class Params>
Transfer padded_out(const Params& p) {
  return {
      element_of<T>(), p.blockCount, p.blockLen, int64_t{p.srcStride} * kBlockBytes, p.dstStride, 0, true};
}

inline void copy_out(const Call& call, void* dst, const Local& src, Transfer transfer) {
  transfer.adds = registers.atomic_add;
  core().copy_out(call, dst, src, transfer);
}

}  // namespace ulplab::device

namespace AscendC {

#define ULPLAB_DATA_COPY(Size)                                                                            \
  template <class T>                                                                                      \
  void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, Size size, dev_::Site site = {}) { \
    dev_::core().copy_in({"DataCopy", site}, dst.at(), src.GetPhyAddr(), dev_::transfer_of<T>(size));     \
  }                                                                                                       \
  template <class T>                                                                                      \
  void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, Size size, dev_::Site site = {}) { \
    dev_::copy_out({"DataCopy", site}, dst.GetPhyAddr(), src.at(), dev_::transfer_of<T>(size));           \
  }                                                                                                       \
  template <class T>                                                                                      \
  void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Size size, dev_::Site site = {}) {  \
    dev_::core().copy_local({"DataCopy", site}, dst.at(), src.at(), dev_::transfer_of<T>(size));          \
  }
ULPLAB_DATA_COPY(uint32_t)
ULPLAB_DATA_COPY(const DataCopyParams&)
#undef ULPLAB_DATA_COPY

#define ULPLAB_DATA_COPY_PAD(Params, Padding)                                                       \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                        \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,     \
                   const Padding& padding, dev_::Site site = {}) {                                  \
    dev_::core().copy_in({"DataCopyPad", site}, dst.at(), src.GetPhyAddr(),                         \
                         dev_::padded_in<T>(params, padding));                                      \
  }                                                                                                 \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                        \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,     \
                   dev_::Site site = {}) {                                                          \
    dev_::copy_out({"DataCopyPad", site}, dst.GetPhyAddr(), src.at(), dev_::padded_out<T>(params)); \
  }
ULPLAB_DATA_COPY_PAD(DataCopyParams, DataCopyPadParams)
ULPLAB_DATA_COPY_PAD(DataCopyExtParams, DataCopyPadExtParams<dev_::Same<T>>)
#undef ULPLAB_DATA_COPY_PAD

template <class T, TPosition position = TPosition::MAX>
void SetPadValue(T value) {
  dev_::registers.has_pad_value = true;
  dev_::registers.pad_value = dev_::bits_of(value);
}

template <class T>
void SetAtomicAdd() {
  dev_::registers.atomic_add = true;
}
inline void SetAtomicNone() { dev_::registers.atomic_add = false; }
inline void DisableDmaAtomic() { SetAtomicNone(); }

template <class T>
void InitOutput(const GlobalTensor<T>& dst, uint64_t count, dev_::Same<T> value = T(0),
                dev_::Site site = {}) {
  for (uint64_t i = 0; i < count; ++i) dst.SetValue(i, value, site);
}

template <class T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, dev_::Same<T> value, dev_::Site site = {}) {
  InitOutput(dst, count, value, site);
}

template <class T>
void Fill(const GlobalTensor<T>& dst, uint64_t count, dev_::Same<T> value, dev_::Site site = {}) {
  InitOutput(dst, count, value, site);
}

}  // namespace AscendC
