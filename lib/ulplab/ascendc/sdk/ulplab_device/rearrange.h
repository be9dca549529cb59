// GatherMask and the transposes. No source gives their cost, so each costs a Copy of what it reads.
#pragma once

#include "scratch.h"

namespace AscendC {

struct GatherMaskParams {
  GatherMaskParams() {}
  GatherMaskParams(uint8_t blockStride, uint16_t repeats, uint16_t repeatStride, uint8_t patternStride)
      : src0BlockStride(blockStride),
        repeatTimes(repeats),
        src0RepeatStride(repeatStride),
        src1RepeatStride(patternStride) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

struct TransDataTo5HDParams {
  TransDataTo5HDParams() {}
  TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstStride, uint16_t srcStride)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstStride),
        srcRepStride(srcStride) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW
};

struct TransposeParamsExt {
  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

}  // namespace AscendC

namespace ulplab::device {

// Packs the elements that `is_taken(repeat, lane)` picks, and returns how many those are.
template <class Pick>
uint64_t gather_mask(const Call& call, const Operand& dst, const Operand& src, bool counts, uint32_t count,
                     const AscendC::GatherMaskParams& p, Pick is_taken) {
  const int64_t size = size_of(src.type);
  const int64_t lanes = kRepeatBytes / size;
  // The 310P counts all the elements, and the others those of each repeat.
  const bool counts_all = counts && kLibrary == 310;
  const int64_t each = counts && !counts_all ? count : lanes;
  const int64_t total = counts_all ? count : each * p.repeatTimes;
  int64_t taken = 0;
  // Elements that lie equally far apart make one move.
  Move run{dst.at, src.at, src.type, size, {0, size, 0}, {}, 1, total * size};
  for (int64_t i = 0; i < total; ++i) {
    if (!is_taken(i / each, i % each)) continue;
    const int64_t within = i % each * size;
    const int64_t at =
        src.at.offset +
        (i / each * p.src0RepeatStride + within / kBlockBytes * p.src0BlockStride) * kBlockBytes +
        within % kBlockBytes;
    if (run.inner.count == 1 && at > run.src.offset) run.inner.src = at - run.src.offset;
    if (run.inner.count > 0 && at != run.src.offset + run.inner.count * run.inner.src) {
      core().move(call, run);
      run.charged = run.inner.count = 0;
    }
    if (run.inner.count++ == 0) {
      run.dst = dst.at + taken * size;
      run.src.offset = at;
    }
    ++taken;
  }
  core().move(call, run);
  counted(0);
  return taken;
}

inline void transpose(const Call& call, const Operand& dst, const Operand& src, int64_t rows,
                      int64_t columns) {
  const int64_t size = size_of(src.type);
  core().move(call, {dst.at,
                     src.at,
                     src.type,
                     size,
                     {rows, size, columns * size},
                     {columns, rows * size, size},
                     kBlockBytes,
                     rows * columns * size});
}

// Each repeat reads 16 blocks as the rows of a matrix, and writes its columns in order to 16 others.
inline void transpose_blocks(const Call& call, const Local* dst, const Local* src, Element type,
                             const AscendC::TransDataTo5HDParams& p) {
  const int64_t size = size_of(type);
  if (size == 1) core().stop(call, "is not simulated for 8-bit types");
  Scratch scratch;
  const Local square = scratch.take(16 * kBlockBytes);
  for (int64_t repeat = 0; repeat < p.repeatTimes; ++repeat) {
    // As the reference says, a single repeat starts one stride on.
    const int64_t strides = (p.repeatTimes == 1 ? 1 : repeat) * kBlockBytes;
    for (int i = 0; i < 16; ++i)
      core().move(call, {square + i * size,
                         src[i] + strides * p.srcRepStride,
                         type,
                         size,
                         {kBlockBytes / size, 16 * size, size}});
    for (int i = 0; i < 16; ++i)
      core().move(call, {dst[i] + strides * p.dstRepStride,
                         square + i * kBlockBytes,
                         type,
                         kBlockBytes,
                         {},
                         {},
                         kBlockBytes,
                         i == 0 && repeat == 0 ? p.repeatTimes * 16 * kBlockBytes : 0});
  }
}

}  // namespace ulplab::device

namespace AscendC {

// Patterns 1 and 2 take one element of two, 3 to 6 one of four, and 7 all.
template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& p, uint64_t& rsvdCnt, dev_::Site site = {}) {
  const dev_::Call call{"GatherMask", site};
  if (pattern < 1 || pattern > 7) dev_::core().stop(call, "has the patterns 1 to 7");
  if (pattern == 7) dev_::core().has(call, "GatherMask(7)");
  rsvdCnt =
      dev_::gather_mask(call, dst.operand(), src.operand(), reduceMode, mask, p, [&](int64_t, int64_t lane) {
        return pattern == 7 || (pattern < 3 ? lane % 2 == pattern - 1 : lane % 4 == pattern - 3);
      });
}

template <class T, class U>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& p, uint64_t& rsvdCnt,
                dev_::Site site = {}) {
  const dev_::Call call{"GatherMask", site};
  uint8_t bits = 0;
  rsvdCnt = dev_::gather_mask(
      call, dst.operand(), src.operand(), reduceMode, mask, p, [&](int64_t repeat, int64_t lane) {
        const dev_::Local byte = pattern.at() + (repeat * p.src1RepeatStride * ONE_BLK_SIZE + lane / 8);
        if (lane % 8 == 0) dev_::core().get_local(call, byte, dev_::Element::u8, &bits);
        return (bits >> lane % 8 & 1) != 0;
      });
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, dev_::Site site = {}) {
  if (sizeof(T) != 2) dev_::core().stop({"Transpose", site}, "of 16 by 16 elements takes only 16-bit types");
  dev_::transpose({"Transpose", site}, dst.operand(), src.operand(), 16, 16);
}

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes&,
               const TransposeParamsExt& p, dev_::Site site = {}) {
  if (p.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(dst, src, site);
  const int64_t area = p.hSize * p.wSize;
  const int64_t rows = p.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC ? p.cSize : area;
  for (int64_t at = 0; at < p.nSize * p.cSize * area; at += p.cSize * area)
    dev_::transpose({"Transpose", site}, dst[at].operand(), src[at].operand(), rows, p.cSize * area / rows);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[16], const LocalTensor<T> (&src)[16],
                    const TransDataTo5HDParams& p, dev_::Site site = {}) {
  dev_::Local lists[2][16];
  for (int i = 0; i < 32; ++i) lists[i / 16][i % 16] = (i < 16 ? dst : src)[i % 16].at();
  dev_::transpose_blocks({"TransDataTo5HD", site}, lists[0], lists[1], dev_::element_of<T>(), p);
}

template <class T>
void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& p,
                    dev_::Site site = {}) {
  const dev_::Call call{"TransDataTo5HD", site};
  dev_::Local lists[2][16];
  for (int i = 0; i < 32; ++i)
    lists[i / 16][i % 16] =
        dev_::core().address_of(call, reinterpret_cast<void*>((i < 16 ? dst : src)[i % 16]));
  dev_::transpose_blocks(call, lists[0], lists[1], dev_::element_of<T>(), p);
}

}  // namespace AscendC
