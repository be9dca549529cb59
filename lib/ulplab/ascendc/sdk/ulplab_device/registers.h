// The registers and masks of the 950's register API. A register is 256 bytes of a memory of the core's, so a
// call on registers is one repeat of the call on tensors.
#pragma once

#include "reductions.h"
#include "scratch.h"
#include "vector.h"

#define __simd_vf__
#define __simd_callee__
#define __VEC_SCOPE__

namespace AscendC {

constexpr uint32_t VECTOR_REG_WIDTH = 256;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

template <auto function, class... Arguments>
void asc_vf_call(Arguments&&... arguments) {
  function(arguments...);
}
template <auto function, class... Arguments>
void VF_CALL(Arguments&&... arguments) {
  function(arguments...);
}

namespace Reg {

// clang-format off
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF };
enum class HighLowPart { LOWEST, HIGHEST };
// clang-format on

struct DefaultType {};

// A bit for each byte of a register. An element goes by the bit of its first byte.
struct MaskReg {
  uint64_t bits[4] = {};
  uint64_t comparison = 0;  // the number of the Compare that gave these bits, if one did
  int size = 0;             // of that Compare's elements

  bool has(int byte) const { return (bits[byte / 64] >> byte % 64 & 1) != 0; }
  void set(int byte) { bits[byte / 64] |= 1ULL << byte % 64; }
};

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

using AscendC::asc_vf_call;

namespace ulplab::device {

using AscendC::Reg::MaskReg;

inline constexpr int kRegisters = 512;
// The results of the latest comparisons lie after the registers, so that Select can be seen to read them.
inline constexpr int kComparisons = 64;

// Bytes that start with no value. A copy costs nothing, as a compiler would rename the register.
class Register {
 public:
  explicit Register(Site site) : site_(site) {
    core().has({"RegTensor", site}, "register API", Need::registers);
    while (slot_ < kRegisters && registers.taken[slot_ / 64] == ~0ULL) slot_ += 64;
    if (slot_ == kRegisters)
      core().stop({"RegTensor", site}, "is one more than the 512 that ulplab holds at once");
    slot_ += __builtin_ctzll(~registers.taken[slot_ / 64]);
    registers.taken[slot_ / 64] |= 1ULL << slot_ % 64;
  }
  Register(const Register& other) : Register(other.site_) { *this = other; }
  Register& operator=(const Register& other) {
    core().move({"RegTensor", site_}, {at(), other.at(), Element::u32, kRepeatBytes});
    return *this;
  }
  ~Register() { registers.taken[slot_ / 64] &= ~(1ULL << slot_ % 64); }

  Local at() const {
    return {slot_ * kRepeatBytes, slot_ * kRepeatBytes, (slot_ + 1) * kRepeatBytes, -1, Space::registers};
  }

 private:
  Site site_;
  int slot_ = 0;
};

inline void clear(const Call& call, const Local& at, int64_t bytes = kRepeatBytes) {
  const Diverted free;
  core().compute(
      call, {Opcode::duplicate, 0, {at, Element::u16}, scalar(uint16_t{0}), {}, first_elements(bytes / 2)});
}

// Packs the even bits into the low half.
constexpr uint64_t even_bits(uint64_t bits) {
  constexpr uint64_t kKept[] = {0x3333333333333333, 0x0f0f0f0f0f0f0f0f, 0x00ff00ff00ff00ff,
                                0x0000ffff0000ffff, 0xffffffff};
  bits &= 0x5555555555555555;
  for (int i = 0; i < 5; ++i) bits = (bits | bits >> (1 << i)) & kKept[i];
  return bits;
}

// One repeat of the elements of this size that the mask has, or lacks. Bytes make two repeats.
inline Extent lanes_of(const MaskReg& mask, int size, int repeat = 0, bool lacking = false) {
  const uint64_t* bits = mask.bits;
  uint64_t low = size == 1 ? bits[2 * repeat] : even_bits(bits[0]) | even_bits(bits[1]) << 32;
  uint64_t high = size == 1 ? bits[2 * repeat + 1] : even_bits(bits[2]) | even_bits(bits[3]) << 32;
  if (size > 2) low = even_bits(low) | even_bits(high) << 32;
  if (size > 4) low = even_bits(low) | ~0ULL << 32;
  if (size > 2) high = ~0ULL;
  return {-1, false, 1, {lacking ? ~low : low, lacking ? ~high : high}};
}

inline bool is_full(const Extent& lanes) { return (lanes.mask[0] & lanes.mask[1]) == ~0ULL; }

// The mask of the first `count` elements of this size.
inline MaskReg first_lanes(uint64_t count, int size) {
  MaskReg mask;
  const uint64_t bytes = min<uint64_t>(count * size, kRepeatBytes);
  for (uint64_t i = 0; i < 4 && 64 * i < bytes; ++i)
    mask.bits[i] = ~0ULL / ((1ULL << size) - 1) & (bytes - 64 * i >= 64 ? ~0ULL : (1ULL << bytes % 64) - 1);
  return mask;
}

// A call on the elements that the mask has. With `zeroes`, the others become 0.
inline void on_lanes(const Call& call, Vector vector, const MaskReg& mask, bool zeroes) {
  const int size = max(size_of(vector.dst.type), size_of(vector.a.type));
  for (int repeat = 0; repeat < (size == 1 ? 2 : 1); ++repeat) {
    vector.extent = lanes_of(mask, size, repeat);
    core().compute(call, vector);
    if (zeroes && !is_full(vector.extent)) {
      const Diverted free;
      const Element bits = size == 1 ? Element::u8 : size == 2 ? Element::u16 : Element::u32;
      core().compute(call, {Opcode::duplicate,
                            0,
                            {vector.dst.at, bits},
                            {{}, bits, 0, 0, true},
                            {},
                            lanes_of(mask, size, repeat, true)});
    }
    for (Operand* operand : {&vector.dst, &vector.a, &vector.b}) operand->at.offset += kRepeatBytes / 2;
  }
}

// Makes GetPhyAddr leave its tensor as it is known, in an operator that has a RegTensor anywhere.
template <class T>
inline const bool kNotesRegisters = (has_register_code = true);

}  // namespace ulplab::device

namespace AscendC::Reg {

struct RegTrait {
  int REG_NUM = 1;
};
constexpr RegTrait RegTraitNumOne{1};
constexpr RegTrait RegTraitNumTwo{2};

template <class T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor : dev_::Register {
  using ActualT = T;

  RegTensor(dev_::Site site = {}) : Register(site) {
    if (!dev_::kNotesRegisters<T> || regTrait.REG_NUM != 1)
      dev_::core().stop({"RegTensor", site}, "is simulated as one register only");
  }

  dev_::Operand operand() const { return {at(), dev_::element_of<T>()}; }
};

// Takes the elements that it covers from `count`.
template <class T, const RegTrait& regTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& count) {
  const uint32_t covered = dev_::builtins::min<uint32_t, uint32_t>(count, VECTOR_REG_WIDTH / sizeof(T));
  count -= covered;
  return dev_::first_lanes(covered, sizeof(T));
}

template <class T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
MaskReg CreateMask() {
  constexpr int kLanes = VECTOR_REG_WIDTH / sizeof(T);
  constexpr int kCounts[] = {kLanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, kLanes / 2, kLanes / 4, 0};
  MaskReg mask = dev_::first_lanes(kCounts[int(pattern)], sizeof(T));
  for (int lane = 0; lane < kLanes && (pattern == MaskPattern::M3 || pattern == MaskPattern::M4);
       lane += pattern == MaskPattern::M3 ? 3 : 4)
    mask.set(lane * sizeof(T));
  return mask;
}

// Work on masks costs nothing here.
#define ULPLAB_ON_MASKS(Name, OldName, word, ...)      \
  inline void Name(MaskReg& dst, __VA_ARGS__) {        \
    MaskReg result;                                    \
    for (int i = 0; i < 4; ++i) result.bits[i] = word; \
    dst = result;                                      \
  }                                                    \
  template <class... Masks>                            \
  void OldName(MaskReg& dst, const Masks&... masks) {  \
    Name(dst, masks...);                               \
  }
#define ULPLAB_THREE_MASKS const MaskReg &a, const MaskReg &b, const MaskReg &mask
ULPLAB_ON_MASKS(And, MaskAnd, a.bits[i] & b.bits[i] & mask.bits[i], ULPLAB_THREE_MASKS)
ULPLAB_ON_MASKS(Or, MaskOr, (a.bits[i] | b.bits[i]) & mask.bits[i], ULPLAB_THREE_MASKS)
ULPLAB_ON_MASKS(Xor, MaskXor, (a.bits[i] ^ b.bits[i]) & mask.bits[i], ULPLAB_THREE_MASKS)
ULPLAB_ON_MASKS(Select, MaskSel, (a.bits[i] & mask.bits[i]) | (b.bits[i] & ~mask.bits[i]), ULPLAB_THREE_MASKS)
ULPLAB_ON_MASKS(Not, MaskNot, ~a.bits[i] & mask.bits[i], const MaskReg& a, const MaskReg& mask)
ULPLAB_ON_MASKS(Move, MaskMov, a.bits[i] & mask.bits[i], const MaskReg& a,
                const MaskReg& mask = dev_::first_lanes(256, 1))

template <HighLowPart part = HighLowPart::LOWEST>
void Pack(MaskReg& dst, MaskReg src) {
  dst = {};
  for (int i = 0; i < 128; ++i) {
    if (src.has(2 * i)) dst.set(128 * int(part) + i);
  }
}

template <HighLowPart part = HighLowPart::LOWEST>
void UnPack(MaskReg& dst, MaskReg src) {
  dst = {};
  for (int i = 0; i < 128; ++i) {
    if (src.has(128 * int(part) + i)) dst.set(2 * i);
  }
}

template <HighLowPart part = HighLowPart::LOWEST>
void MaskPack(MaskReg& dst, MaskReg src) {
  Pack<part>(dst, src);
}
template <HighLowPart part = HighLowPart::LOWEST>
void MaskUnPack(MaskReg& dst, MaskReg src) {
  UnPack<part>(dst, src);
}

}  // namespace AscendC::Reg
