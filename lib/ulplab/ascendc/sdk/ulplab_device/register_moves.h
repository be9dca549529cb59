// The register API's loads, stores and rearrangements. Loads and stores run beside the arithmetic, so they
// cost nothing. DataCopy is the older name of both.
#pragma once

#include "register_arithmetic.h"

namespace AscendC::Reg {

// clang-format off
enum class LoadDist {
  DIST_NORM, DIST_BLK, DIST_UNPACK4_B8, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32,
  DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_UNPACK_B32, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_DINTLV_B32,
  DIST_US_B8, DIST_US_B16, DIST_DS_B8, DIST_DS_B16, DIST_E2B_B16, DIST_E2B_B32,
};
enum class StoreDist {
  DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32,
  DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
  DIST_PACK_B16, DIST_PACK_B32, DIST_PACK_B64, DIST_PACK4_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_INTLV_B32,
};
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = DIST_US };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
// clang-format on

struct AddrReg {
  int64_t bytes = 0;
};

// The chip gathers unaligned data here first. ulplab moves it at once.
struct UnalignReg {};
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

}  // namespace AscendC::Reg

namespace ulplab::device {

// Pieces of `bytes` each, by LoadDist. Where they leave gaps, those are zeros.
struct LoadForm {
  int64_t bytes;
  Steps inner;
  Steps outer;
  int alignment = kBlockBytes;
};

// clang-format off
inline constexpr LoadForm kLoadForms[] = {
    {256}, {32, {8, 32, 0}}, {1, {64, 4, 1}}, {1, {256, 1, 0}, {}, 1}, {2, {128, 2, 0}, {}, 2}, {4, {64, 4, 0}, {}, 4},
    {1, {128, 2, 1}}, {2, {64, 4, 2}}, {4, {32, 8, 4}}, {1, {256, 1, 2}}, {2, {128, 2, 4}}, {4, {64, 4, 8}},
    {1, {2, 1, 0}, {128, 2, 1}}, {2, {2, 2, 0}, {64, 4, 2}}, {1, {256, 1, 2}}, {2, {128, 2, 4}},
    {2, {16, 2, 0}, {8, 32, 2}, 16}, {4, {8, 4, 0}, {8, 32, 4}},
};
// clang-format on

inline void load_register(const Call& call, const Operand& dst, const void* from, const LoadForm& form,
                          int64_t skipped = 0) {
  registers.has_loaded = true;
  if (form.bytes * form.inner.count * form.outer.count < kRepeatBytes) clear(call, dst.at);
  core().move(call, {dst.at, core().address_of(call, from) + skipped, dst.type, form.bytes, form.inner,
                     form.outer, skipped == 0 ? form.alignment : 1, 0, true});
}

// Stores the first `kept` bytes of each element of `size` that the mask has, `step` bytes apart.
inline void store_lanes(const Call& call, const void* to, const Operand& src, const MaskReg& mask,
                        int64_t size, int64_t kept, int64_t step, int alignment) {
  const Local dst = core().address_of(call, to);
  for (int64_t first = 0, end = 0; first < kRepeatBytes / size; first = ++end) {
    while (end < kRepeatBytes / size && mask.has(end * size)) ++end;
    const bool whole = kept == size && step == size;
    if (end > first)
      core().move(call, {dst + first * step,
                         src.at + first * size,
                         src.type,
                         whole ? (end - first) * size : kept,
                         {whole ? 1 : end - first, step, size},
                         {},
                         first == 0 ? alignment : 1});
  }
}

inline void store_register(const Call& call, const void* to, const Operand& src, AscendC::Reg::StoreDist dist,
                           const MaskReg& mask) {
  // The bytes of an element, and those that are stored, by StoreDist.
  constexpr int kSizes[][2] = {{},     {1, 1}, {2, 2}, {4, 4}, {1, 1}, {2, 2},
                               {4, 4}, {2, 1}, {4, 2}, {8, 4}, {4, 1}};
  const int size = int(dist) == 0 ? size_of(src.type) : kSizes[int(dist)][0];
  const int kept = int(dist) == 0 ? size : kSizes[int(dist)][1];
  const bool one =
      dist >= decltype(dist)::DIST_FIRST_ELEMENT_B8 && dist <= decltype(dist)::DIST_FIRST_ELEMENT_B32;
  store_lanes(call, to, src, one ? first_lanes(1, size) : mask, size, kept, kept, one ? size : kBlockBytes);
}

template <class T>
T* advanced(T* pointer, AscendC::Reg::AddrReg by) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + by.bytes);
}

// Whether it updates the pointer after the access, or adds the stride for this access alone.
template <AscendC::Reg::PostLiteral mode, class T>
T* strided(T*& pointer, int64_t stride) {
  return mode == AscendC::Reg::PostLiteral::POST_MODE_UPDATE ? std::exchange(pointer, pointer + stride)
                                                             : pointer + stride;
}

// The two sources as one row, whose elements are dealt to the two destinations in turn, or the reverse.
inline void deal(const Call& call, const Operand (&dst)[2], const Operand (&src)[2], bool merges) {
  const int64_t size = size_of(src[0].type);
  const int64_t lanes = kRepeatBytes / size;
  Scratch scratch;
  const Local row = scratch.take(2 * kRepeatBytes);
  for (int i = 0; i < 2; ++i)
    core().move(call, {row + i * (merges ? size : kRepeatBytes),
                       src[i].at,
                       src[i].type,
                       size,
                       {lanes, merges ? 2 * size : size, size}});
  for (int i = 0; i < 2; ++i)
    core().move(call, {dst[i].at,
                       row + i * (merges ? kRepeatBytes : size),
                       src[i].type,
                       size,
                       {lanes, size, merges ? size : 2 * size},
                       {},
                       1,
                       kRepeatBytes});
}

}  // namespace ulplab::device

namespace AscendC::Reg {

template <class T, class... Rest>
AddrReg CreateAddrReg(uint16_t index, uint32_t stride, Rest... rest) {
  AddrReg address{int64_t{index} * stride * int64_t{sizeof(T)}};
  if constexpr (sizeof...(Rest) > 0) address.bytes += CreateAddrReg<T>(rest...).bytes;
  return address;
}

// Calls run in order here.
template <MemType from, MemType to>
void LocalMemBar() {}

#define ULPLAB_REGISTER class R, class = typename R::ActualT
#define ULPLAB_LOAD_DIST LoadDist dist = LoadDist::DIST_NORM
#define ULPLAB_STORE_DIST StoreDist dist = StoreDist::DIST_NORM

#define ULPLAB_LOADS(Name)                                                                                   \
  template <class T, ULPLAB_LOAD_DIST, ULPLAB_REGISTER>                                                      \
  void Name(R& dst, const T* src, AddrReg offset = {}, dev_::Site site = {}) {                               \
    dev_::load_register({#Name, site}, dst.operand(), dev_::advanced(src, offset),                           \
                        dev_::kLoadForms[int(dist)]);                                                        \
  }                                                                                                          \
  template <class T, PostLiteral post, ULPLAB_LOAD_DIST, ULPLAB_REGISTER>                                    \
  void Name(R& dst, T*& src, int32_t stride, dev_::Site site = {}) {                                         \
    Name<T, dist>(dst, dev_::strided<post>(src, stride), {}, site);                                          \
  }                                                                                                          \
  template <class T, LoadDist dist, ULPLAB_REGISTER>                                                         \
  void Name(R& even, R& odd, const T* src, AddrReg offset = {}, dev_::Site site = {}) {                      \
    Name<T, dist>(even, src, offset, site);                                                                  \
    const dev_::LoadForm& form = dev_::kLoadForms[int(dist)];                                                \
    dev_::load_register({#Name, site}, odd.operand(), dev_::advanced(src, offset), form, form.bytes);        \
  }                                                                                                          \
  template <class T, PostLiteral post, LoadDist dist, ULPLAB_REGISTER>                                       \
  void Name(R& even, R& odd, T*& src, int32_t stride, dev_::Site site = {}) {                                \
    Name<T, dist>(even, odd, dev_::strided<post>(src, stride), {}, site);                                    \
  }                                                                                                          \
  template <class T, DataCopyMode, ULPLAB_REGISTER>                                                          \
  void Name(R& dst, const T* src, uint32_t blockStride, ULPLAB_MASKED) {                                     \
    dev_::load_register({#Name, site}, dst.operand(), src,                                                   \
                        {ONE_BLK_SIZE, {8, ONE_BLK_SIZE, blockStride * ONE_BLK_SIZE}});                      \
    const dev_::Diverted free;                                                                               \
    Move<T, MaskMergeMode::ZEROING>(dst, dst, mask, site);                                                   \
  }                                                                                                          \
  template <class T, DataCopyMode mode, PostLiteral post, ULPLAB_REGISTER>                                   \
  void Name(R& dst, T*& src, uint32_t blockStride, uint32_t repeatStride, ULPLAB_MASKED) {                   \
    Name<T, mode>(dst, dev_::strided<post>(src, repeatStride * ONE_BLK_SIZE / sizeof(T)), blockStride, mask, \
                  site);                                                                                     \
  }                                                                                                          \
  template <class T, MaskDist dist = MaskDist::DIST_NORM>                                                    \
  void Name(MaskReg& dst, const T* src, AddrReg offset = {}) {                                               \
    const auto* bytes = reinterpret_cast<const uint8_t*>(dev_::advanced(src, offset));                       \
    dst = {};                                                                                                \
    for (int i = 0; i < 256; ++i) {                                                                          \
      const int bit = dist == MaskDist::DIST_US ? i / 2 : dist == MaskDist::DIST_DS ? 2 * i : i;             \
      if ((bytes[bit / 8] >> bit % 8 & 1) != 0) dst.set(i);                                                  \
    }                                                                                                        \
  }                                                                                                          \
  template <class T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                  \
  void Name(MaskReg& dst, T*& src, int32_t stride) {                                                         \
    Name<T, dist>(dst, dev_::strided<post>(src, stride));                                                    \
  }
ULPLAB_LOADS(LoadAlign)
ULPLAB_LOADS(DataCopy)

#define ULPLAB_STORES(Name)                                                                                  \
  template <class T, ULPLAB_STORE_DIST, ULPLAB_REGISTER>                                                     \
  void Name(T* dst, const R& src, ULPLAB_MASKED) {                                                           \
    dev_::store_register({#Name, site}, dst, src.operand(), dist, mask);                                     \
  }                                                                                                          \
  template <class T, ULPLAB_STORE_DIST, ULPLAB_REGISTER>                                                     \
  void Name(T* dst, const R& src, AddrReg offset, ULPLAB_MASKED) {                                           \
    Name<T, dist>(dev_::advanced(dst, offset), src, mask, site);                                             \
  }                                                                                                          \
  template <class T, PostLiteral post, ULPLAB_STORE_DIST, ULPLAB_REGISTER>                                   \
  void Name(T*& dst, const R& src, int32_t stride, ULPLAB_MASKED) {                                          \
    Name<T, dist>(dev_::strided<post>(dst, stride), src, mask, site);                                        \
  }                                                                                                          \
  template <class T, StoreDist dist, ULPLAB_REGISTER>                                                        \
  void Name(T* dst, const R& even, const R& odd, const MaskReg&, dev_::Site site = {}) {                     \
    constexpr int kSize = 1 << (int(dist) - int(StoreDist::DIST_INTLV_B8));                                  \
    const MaskReg all = dev_::first_lanes(256, kSize);                                                       \
    dev_::store_lanes({#Name, site}, dst, even.operand(), all, kSize, kSize, 2 * kSize, ONE_BLK_SIZE);       \
    dev_::store_lanes({#Name, site}, dev_::advanced(dst, {kSize}), odd.operand(), all, kSize, kSize,         \
                      2 * kSize, 1);                                                                         \
  }                                                                                                          \
  template <class T, DataCopyMode, ULPLAB_REGISTER>                                                          \
  void Name(T* dst, const R& src, uint32_t blockStride, ULPLAB_MASKED) {                                     \
    for (int block = 0; block < 8; ++block) {                                                                \
      MaskReg part;                                                                                          \
      part.bits[0] = mask.bits[block / 2] >> block % 2 * 32 & 0xffffffff;                                    \
      dev_::store_register({#Name, site}, dst + block * blockStride * ONE_BLK_SIZE / sizeof(T),              \
                           {src.at() + block * ONE_BLK_SIZE, src.operand().type}, StoreDist::DIST_NORM,      \
                           part);                                                                            \
    }                                                                                                        \
  }                                                                                                          \
  template <class T, DataCopyMode mode, PostLiteral post, ULPLAB_REGISTER>                                   \
  void Name(T*& dst, const R& src, uint32_t blockStride, uint32_t repeatStride, ULPLAB_MASKED) {             \
    Name<T, mode>(dev_::strided<post>(dst, repeatStride * ONE_BLK_SIZE / sizeof(T)), src, blockStride, mask, \
                  site);                                                                                     \
  }
ULPLAB_STORES(StoreAlign)
ULPLAB_STORES(DataCopy)

template <class T, ULPLAB_REGISTER>
void Load(R& dst, const T* src, dev_::Site site = {}) {
  dev_::load_register({"Load", site}, dst.operand(), src, {VECTOR_REG_WIDTH, {}, {}, 1});
}

template <class T, ULPLAB_REGISTER>
void Store(T* dst, const R& src, uint32_t count = VECTOR_REG_WIDTH / sizeof(T), dev_::Site site = {}) {
  dev_::core().move({"Store", site}, {dev_::core().address_of({"Store", site}, dst), src.at(),
                                      src.operand().type, count * int64_t{sizeof(T)}});
}

#define ULPLAB_POST PostLiteral post = PostLiteral::POST_MODE_UPDATE
#define ULPLAB_UNALIGNED(Pre, LoadName, StoreName, Post)                                     \
  template <class T>                                                                         \
  void Pre(UnalignReg&, const T*) {}                                                         \
  template <class T, ULPLAB_REGISTER>                                                        \
  void LoadName(R& dst, UnalignReg&, const T* src, dev_::Site site = {}) {                   \
    Load(dst, src, site);                                                                    \
  }                                                                                          \
  template <class T, ULPLAB_POST, ULPLAB_REGISTER>                                           \
  void LoadName(R& dst, UnalignReg&, T*& src, uint32_t stride, dev_::Site site = {}) {       \
    Load(dst, std::exchange(src, src + stride), site);                                       \
  }                                                                                          \
  template <class T, ULPLAB_POST, ULPLAB_REGISTER>                                           \
  void StoreName(T*& dst, const R& src, UnalignReg&, uint32_t count, dev_::Site site = {}) { \
    Store(std::exchange(dst, dst + count), src, count, site);                                \
  }                                                                                          \
  template <class T, ULPLAB_POST>                                                            \
  void Post(T*& dst, UnalignReg&, int32_t stride) {                                          \
    dev_::strided<post>(dst, stride);                                                        \
  }
ULPLAB_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
ULPLAB_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)

// The indices count elements. The tensor call takes bytes, in 32 bits.
#define ULPLAB_REGISTER_GATHER(Name)                                                                    \
  template <ULPLAB_TYPE, class T, ULPLAB_TYPE, class R, class I>                                        \
  void Name(R& dst, const T* table, const I& index, ULPLAB_MASKED) {                                    \
    const dev_::Call call{#Name, site};                                                                 \
    if (sizeof(T) != 4 || sizeof(typename I::ActualT) != 4)                                             \
      dev_::core().stop(call, "is simulated only in 32 bits");                                          \
    RegTensor<uint32_t> offsets(site);                                                                  \
    {                                                                                                   \
      const dev_::Diverted free;                                                                        \
      ShiftLefts(offsets, reinterpret_cast<const RegTensor<uint32_t>&>(index), 2, mask, site);          \
    }                                                                                                   \
    dev_::Local entries = dev_::core().address_of(call, table);                                         \
    entries.end = dev_::core().buffer_bytes();                                                          \
    dev_::core().gather(call, {dev_::Opcode::gather,                                                    \
                               0,                                                                       \
                               dst.operand(),                                                           \
                               {entries, dst.operand().type},                                           \
                               offsets.operand(),                                                       \
                               dev_::lanes_of(mask, 4)});                                               \
    const dev_::Diverted free;                                                                          \
    if (!dev_::is_full(dev_::lanes_of(mask, 4))) Move<T, MaskMergeMode::ZEROING>(dst, dst, mask, site); \
  }
ULPLAB_REGISTER_GATHER(Gather)
ULPLAB_REGISTER_GATHER(DataCopyGather)

template <ULPLAB_TYPE, ULPLAB_REGISTER>
void Interleave(R& low, R& high, const R& even, const R& odd, dev_::Site site = {}) {
  dev_::deal({"Interleave", site}, {low.operand(), high.operand()}, {even.operand(), odd.operand()}, true);
}

template <ULPLAB_TYPE, ULPLAB_REGISTER>
void DeInterleave(R& even, R& odd, const R& low, const R& high, dev_::Site site = {}) {
  dev_::deal({"DeInterleave", site}, {even.operand(), odd.operand()}, {low.operand(), high.operand()}, false);
}

// The low half of each element goes to one half of the destination.
template <ULPLAB_TYPE, ULPLAB_TYPE, HighLowPart part = HighLowPart::LOWEST, class S, ULPLAB_REGISTER>
void Pack(R& dst, S src, dev_::Site site = {}) {
  constexpr int64_t kSize = sizeof(typename R::ActualT);
  dev_::clear({"Pack", site}, dst.at());
  dev_::core().move({"Pack", site}, {dst.at() + 128 * int(part),
                                     src.at(),
                                     dst.operand().type,
                                     kSize,
                                     {128 / kSize, kSize, 2 * kSize},
                                     {},
                                     1,
                                     VECTOR_REG_WIDTH});
}

template <ULPLAB_TYPE, ULPLAB_TYPE, HighLowPart part = HighLowPart::LOWEST, class S, ULPLAB_REGISTER>
void UnPack(R& dst, S src, dev_::Site site = {}) {
  using T = typename S::ActualT;
  constexpr int64_t kSize = sizeof(T);
  dev_::clear({"UnPack", site}, dst.at());
  dev_::core().move({"UnPack", site}, {dst.at(),
                                       src.at() + 128 * int(part),
                                       src.operand().type,
                                       kSize,
                                       {128 / kSize, 2 * kSize, kSize},
                                       {},
                                       1,
                                       VECTOR_REG_WIDTH});
  if constexpr (std::is_signed_v<T>) {
    const dev_::Diverted free;
    Cast(dst, reinterpret_cast<S&>(dst), dev_::first_lanes(256, 1), site);
  }
}

}  // namespace AscendC::Reg
