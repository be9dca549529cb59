// Masks, repeats and strides.
#pragma once

#include "tensors.h"

namespace ulplab::device {

// A number of elements, or a bit for each in two words.
struct Mask {
  template <class Number, class = std::enable_if_t<std::is_convertible_v<Number, uint64_t>>>
  Mask(Number given) : number(given) {
    words[0] = number >= 64 ? ~0ULL : (1ULL << number) - 1;
    words[1] = number >= 128 ? ~0ULL : number <= 64 ? 0 : (1ULL << (number - 64)) - 1;
  }
  Mask(const uint64_t* given) : number(registers.counts ? given[0] : 0), words{given[0], given[1]} {}

  uint64_t number = 0;
  uint64_t words[2];
};

inline void set_mask(const Mask& mask) {
  registers.mask[0] = mask.words[0];
  registers.mask[1] = mask.words[1];
  registers.mask_number = mask.number;
}

inline Extent repeated(bool sets_mask, const Mask& mask, int64_t repeats) {
  if (sets_mask) set_mask(mask);
  if (registers.counts) return {static_cast<int64_t>(registers.mask_number)};
  return {-1, false, repeats, {registers.mask[0], registers.mask[1]}, registers.mask_number};
}

// The count form leaves the mask full and not counting.
inline Extent counted(uint32_t count, bool sets_mask = true) {
  if (!sets_mask && registers.counts) return {static_cast<int64_t>(registers.mask_number), true};
  if (!sets_mask) return {count, true, 1, {registers.mask[0], registers.mask[1]}, 0, true};
  registers.mask[0] = registers.mask[1] = ~0ULL;
  registers.mask_number = 0;
  registers.counts = false;
  return {count, true};
}

template <class T>
Operand scalar(T value) {
  return {{}, element_of<T>(), 0, 0, true, static_cast<uint32_t>(bits_of(value))};
}

}  // namespace ulplab::device

namespace AscendC {

struct UnaryRepeatParams {
  UnaryRepeatParams() {}
  UnaryRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint8_t dstRep, uint8_t srcRep,
                    bool halfBlockIn = false)
      : dstBlkStride(dstBlk),
        srcBlkStride(srcBlk),
        dstRepStride(dstRep),
        srcRepStride(srcRep),
        halfBlock(halfBlockIn) {}

  uint32_t blockNumber = 8;
  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
  bool halfBlock = false;
};

struct BinaryRepeatParams {
  BinaryRepeatParams() {}
  BinaryRepeatParams(uint8_t dstBlk, uint8_t src0Blk, uint8_t src1Blk, uint8_t dstRep, uint8_t src0Rep,
                     uint8_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}

  uint32_t blockNumber = 8;
  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
  bool repeatStrideMode = false;
  bool strideSizeMode = false;
};

struct CopyRepeatParams {
  CopyRepeatParams() {}
  CopyRepeatParams(uint16_t dstBlk, uint16_t srcBlk, uint16_t dstRep, uint16_t srcRep)
      : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}

  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() {}
  BrcbRepeatParams(uint16_t dstBlk, uint16_t dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { dev_::registers.counts = true; }
inline void SetMaskNorm() { dev_::registers.counts = false; }

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  const uint64_t words[2] = {low, high};
  dev_::set_mask(words);
  if (mode == MaskMode::COUNTER) dev_::registers.mask_number = low;
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t count) {
  dev_::set_mask(count);
}

inline void ResetMask() { SetVectorMask<half>(FULL_MASK, FULL_MASK); }

struct AscendCUtils {
  template <class T, class... Words>
  static void SetMask(Words... words) {
    SetVectorMask<T>(words...);
  }
  static void ResetMask() { AscendC::ResetMask(); }
  template <class T = void>
  static void SetMaskCount() {
    AscendC::SetMaskCount();
  }
  template <class T = void>
  static void SetMaskNorm() {
    AscendC::SetMaskNorm();
  }
};

}  // namespace AscendC

inline void set_vector_mask(uint64_t high, uint64_t low) { AscendC::SetVectorMask<half>(high, low); }
inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_atomic_none() { ulplab::device::registers.atomic_add = false; }
