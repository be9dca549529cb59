// DataCopy and DataCopyPad.
#pragma once

#include "scratch.h"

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
  // The 950's strides may be negative.
  using Stride = std::conditional_t<__CCE_AICORE__ == 310, int64_t, uint32_t>;

  DataCopyExtParams() {}
  DataCopyExtParams(uint16_t count, uint32_t length, Stride srcStrideIn, Stride dstStrideIn, uint32_t rsvIn)
      : blockCount(count), blockLen(length), srcStride(srcStrideIn), dstStride(dstStrideIn), rsv(rsvIn) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  Stride srcStride = 0;
  Stride dstStride = 0;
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

enum class PaddingMode : uint8_t { Normal, Compact };

}  // namespace AscendC

namespace ulplab::device {

template <class T>
Transfer transfer_of(uint32_t count) {
  const int64_t bytes = bytes_of<T>(count);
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

// Before the 950, a block of the bias table is 64 bytes.
inline void copy_local(const Call& call, const Local& dst, const Local& src, Transfer transfer,
                       bool in_blocks) {
  if (dst.space != Space::bias) return core().copy_local(call, dst, src, transfer);
  if (in_blocks && __CCE_AICORE__ != 310) transfer.row_bytes *= 2;
  const Diverted on(Pipe::load);
  core().copy_local(call, dst, src, transfer);
}

template <class Copy>
void in_loops(const CopyLoops& loops, Copy copy) {
  for (uint64_t i = 0; i < loops.loop2Size; ++i) {
    for (uint64_t k = 0; k < loops.loop1Size; ++k)
      copy(i * loops.loop2DstStride + k * loops.loop1DstStride,
           i * loops.loop2SrcStride + k * loops.loop1SrcStride);
  }
}

// With `compact`, the rows in the Unified Buffer follow each other, and do not each start a block.
inline void copy_in_loops(const Call& call, const Local& dst, const void* src, Transfer transfer,
                          bool compact) {
  in_loops(registers.copy_loops[1], [&](int64_t to, int64_t from) {
    const char* source = static_cast<const char*>(src) + from;
    if (!compact) return core().copy_in(call, dst + to, source, transfer);
    const Diverted on(Pipe::copy_in);
    Scratch scratch;
    const int64_t pitch = AscendC::AlignUp(transfer.row_bytes, kBlockBytes);
    const Local rows = scratch.take(transfer.rows * pitch);
    transfer.dst_gap = transfer.left_bytes = transfer.right_bytes = 0;
    core().copy_in(call, rows, source, transfer);
    core().move(call, {dst + to,
                       rows,
                       transfer.type,
                       transfer.row_bytes,
                       {transfer.rows, transfer.row_bytes, pitch},
                       {},
                       kBlockBytes});
  });
}

inline void copy_out_loops(const Call& call, void* dst, const Local& src, Transfer transfer, bool compact) {
  in_loops(registers.copy_loops[0], [&](int64_t to, int64_t from) {
    char* target = static_cast<char*>(dst) + to;
    if (!compact) return copy_out(call, target, src + from, transfer);
    const Diverted on(Pipe::copy_out);
    Scratch scratch;
    const int64_t pitch = AscendC::AlignUp(transfer.row_bytes, kBlockBytes);
    const Local rows = scratch.take(transfer.rows * pitch);
    core().move(call, {rows,
                       src + from,
                       transfer.type,
                       transfer.row_bytes,
                       {transfer.rows, pitch, transfer.row_bytes},
                       {},
                       kBlockBytes});
    transfer.src_gap = 0;
    copy_out(call, target, rows, transfer);
  });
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
    dev_::copy_local({"DataCopy", site}, dst.at(), src.at(), dev_::transfer_of<T>(size),                  \
                     !std::is_integral_v<Size>);                                                          \
  }
ULPLAB_DATA_COPY(uint32_t)
ULPLAB_DATA_COPY(const DataCopyParams&)
#undef ULPLAB_DATA_COPY

// On the 950, each DataCopyPad may be repeated in two loops. Their strides count bytes.
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
using LoopModeParams = dev_::CopyLoops;
inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType way, dev_::Site site = {}) {
  dev_::core().has({"SetLoopModePara", site}, "SetLoopModePara", dev_::Need::registers);
  dev_::registers.copy_loops[int(way)] = loops;
}
inline void ResetLoopModePara(DataCopyMVType way) { dev_::registers.copy_loops[int(way)] = {1, 1}; }

#define ULPLAB_DATA_COPY_PAD(Params, Padding)                                                            \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                             \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,          \
                   const Padding& padding, dev_::Site site = {}) {                                       \
    dev_::copy_in_loops({"DataCopyPad", site}, dst.at(), src.GetPhyAddr(),                               \
                        dev_::padded_in<T>(params, padding), mode == PaddingMode::Compact);              \
  }                                                                                                      \
  template <class T, PaddingMode mode = PaddingMode::Normal>                                             \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,          \
                   dev_::Site site = {}) {                                                               \
    dev_::copy_out_loops({"DataCopyPad", site}, dst.GetPhyAddr(), src.at(), dev_::padded_out<T>(params), \
                         mode == PaddingMode::Compact);                                                  \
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
