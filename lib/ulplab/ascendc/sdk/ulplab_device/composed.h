// Library functions whose results are exact, made of the basic calls. They cost what those calls cost.
#pragma once

#include "library.h"
#include "queues.h"
#include "vector.h"

namespace ulplab::device {

using Bytes = AscendC::LocalTensor<uint8_t>;

// Calls work(first, count, scratch, whole) on each piece of `total` elements. `whole` is the count rounded up
// to repeats, and the scratch space has `each` bytes for that many. Where the operator gives too little, it
// is the buffer that is not reserved.
template <class T, class Work>
void in_pieces(const Call& call, Bytes scratch, uint32_t each, uint32_t total, Work work) {
  constexpr uint32_t kRepeat = kRepeatBytes / sizeof(T);
  if (scratch.GetSize() < kRepeat * each) AscendC::PopStackBuffer<uint8_t, AscendC::TPosition::LCM>(scratch);
  const uint32_t step = scratch.GetSize() / each / kRepeat * kRepeat;
  if (step == 0) core().stop(call, "needs scratch space, and none of the Unified Buffer is left");
  for (uint32_t first = 0; first < total; first += step) {
    const uint32_t count = min(step, total - first);
    work(first, count, scratch, AscendC::AlignUp(count, kRepeat));
  }
}

// A comparison reads whole repeats, so a piece that ends within one is copied to `spare`.
template <class T>
AscendC::LocalTensor<T> comparable(const AscendC::LocalTensor<T>& src, const AscendC::LocalTensor<T>& spare,
                                   uint32_t count, uint32_t whole, Site site) {
  if (count == whole) return src;
  Duplicate(spare, 0, whole, site);
  Copy(spare, src, count, site);
  return spare;
}

// The scratch bytes of an element: that copy, and room for two masks that each start on a block.
template <class T>
constexpr uint32_t kCompareBytes = sizeof(T) + 1;

// Elements that pass the comparison stay, and the rest, NaN among them, become the bound.
template <class T>
void clamp(const Call& call, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
           const Bytes& given, T bound, AscendC::CMPMODE stays, uint32_t total) {
  in_pieces<T>(call, given, kCompareBytes<T>, total,
               [&](uint32_t first, uint32_t count, Bytes scratch, uint32_t whole) {
                 const Bytes mask = scratch[whole * sizeof(T)];
                 Compares(mask, comparable(src[first], scratch.ReinterpretCast<T>(), count, whole, call.site),
                          bound, stays, whole, call.site);
                 Select(dst[first], mask, src[first], bound, AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, count,
                        call.site);
               });
}

// Zeros and NaN give +0.
template <class T>
void sign(const Call& call, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
          const Bytes& given, uint32_t total) {
  using namespace AscendC;
  in_pieces<T>(call, given, kCompareBytes<T>, total,
               [&](uint32_t first, uint32_t count, Bytes scratch, uint32_t whole) {
                 const LocalTensor<T> spare = scratch.ReinterpretCast<T>();
                 const Bytes above = scratch[whole * sizeof(T)];
                 const Bytes below = above[whole / 2];
                 const LocalTensor<T> x = comparable(src[first], spare, count, whole, call.site);
                 Compares(above, x, 0, CMPMODE::GT, whole, call.site);
                 Compares(below, x, 0, CMPMODE::LT, whole, call.site);
                 Duplicate(spare, 1, count, call.site);
                 Select(dst[first], above, spare, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, count, call.site);
                 Duplicate(spare, -1, count, call.site);
                 Select(dst[first], below, spare, dst[first], SELMODE::VSEL_TENSOR_TENSOR_MODE, count,
                        call.site);
               });
}

// Only float has a Cast to a whole number of its own type.
template <AscendC::RoundMode mode, class T>
void to_whole(const Call& call, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
              const Bytes& given, uint32_t total) {
  if (!std::is_same_v<T, half>) return Cast(dst, src, mode, total, call.site);
  in_pieces<T>(call, given, sizeof(float), total,
               [&](uint32_t first, uint32_t count, Bytes scratch, uint32_t) {
                 const AscendC::LocalTensor<float> wide = scratch.ReinterpretCast<float>();
                 Cast(wide, src[first], AscendC::RoundMode::CAST_NONE, count, call.site);
                 Cast(wide, wide, mode, count, call.site);
                 Cast(dst[first], wide, AscendC::RoundMode::CAST_NONE, count, call.site);
               });
}

// The scalar unit writes one block, and each Adds doubles what there is.
template <class T>
void progression(const Call& call, const AscendC::LocalTensor<T>& dst, T first, T step, uint32_t count) {
  constexpr uint32_t kBlock = kBlockBytes / sizeof(T);
  const auto exactly = [&](double value) {
    if (static_cast<double>(static_cast<T>(value)) != value)
      core().stop(call, "has a term that its type must round, and how the library rounds it is not known");
    return static_cast<T>(value);
  };
  for (uint32_t i = 0; i < count; ++i) {
    const T term = exactly(static_cast<double>(first) + static_cast<double>(step) * i);
    if (i < kBlock) dst.SetValue(i, term, call.site);
  }
  for (uint32_t done = kBlock; done < count; done *= 2)
    Adds(dst[done], dst, exactly(static_cast<double>(step) * done), min(done, count - done), call.site);
}

// One row of a broadcast, from a row or from a single element.
template <class T>
void spread_row(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src, bool is_single,
                uint32_t count, Site site) {
  const bool aligned = dst.at().offset % kBlockBytes == 0 && sizeof(T) > 1;
  if (aligned && is_single) return Duplicate(dst, src.GetValue(0, site), count, site);
  if (aligned && src.at().offset % kBlockBytes == 0) return Copy(dst, src, count, site);
  for (uint32_t i = 0; i < count; ++i) dst.SetValue(i, src.GetValue(is_single ? 0 : i, site), site);
}

}  // namespace ulplab::device

namespace AscendC {

#define ULPLAB_COMPOSED(Name, function)                                                                   \
  template <class T, bool isReuseSource = false>                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes& tmp, uint32_t count, \
            dev_::Site site = {}) {                                                                       \
    dev_::function({#Name, site}, dst, src, tmp, count);                                                  \
  }                                                                                                       \
  ULPLAB_SHORTER_FORMS(Name)
ULPLAB_COMPOSED(Floor, to_whole<RoundMode::CAST_FLOOR>)
ULPLAB_COMPOSED(Ceil, to_whole<RoundMode::CAST_CEIL>)
ULPLAB_COMPOSED(Trunc, to_whole<RoundMode::CAST_TRUNC>)
ULPLAB_COMPOSED(Round, to_whole<RoundMode::CAST_RINT>)
ULPLAB_COMPOSED(Rint, to_whole<RoundMode::CAST_RINT>)
ULPLAB_COMPOSED(Sign, sign)
#undef ULPLAB_COMPOSED

#define ULPLAB_CLAMP(Name, stays)                                                                      \
  template <class T, bool isReuseSource = false>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes& tmp,              \
            dev_::Same<T> bound, uint32_t count, dev_::Site site = {}) {                               \
    dev_::clamp({#Name, site}, dst, src, tmp, bound, CMPMODE::stays, count);                           \
  }                                                                                                    \
  template <class T, bool isReuseSource = false>                                                       \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, dev_::Same<T> bound, uint32_t count, \
            dev_::Site site = {}) {                                                                    \
    Name(dst, src, dev_::Bytes(), bound, count, site);                                                 \
  }
ULPLAB_CLAMP(ClampMax, LT)
ULPLAB_CLAMP(ClampMin, GT)
#undef ULPLAB_CLAMP

template <class T, bool isReuseSource = false>
void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         const dev_::Bytes& tmp, uint32_t total, dev_::Site site = {}) {
  dev_::in_pieces<T>({"Xor", site}, tmp, sizeof(T), total,
                     [&](uint32_t first, uint32_t count, dev_::Bytes scratch, uint32_t) {
                       const LocalTensor<T> not_both = scratch.ReinterpretCast<T>();
                       And(not_both, src0[first], src1[first], count, site);
                       Not(not_both, not_both, count, site);
                       Or(dst[first], src0[first], src1[first], count, site);
                       And(dst[first], dst[first], not_both, count, site);
                     });
}

template <class T, bool isReuseSource = false>
void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count,
         dev_::Site site = {}) {
  Xor(dst, src0, src1, dev_::Bytes(), count, site);
}

template <class T, bool isReuseSource = false>
void Xor(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
         const dev_::Bytes& tmp = {}, dev_::Site site = {}) {
  Xor(dst, src0, src1, tmp, src0.GetSize(), site);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, dev_::Same<T> first, uint32_t count, dev_::Site site = {}) {
  dev_::progression({"CreateVecIndex", site}, dst, first, T(1), count);
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, dev_::Same<T> first, dev_::Same<T> step, int32_t count,
                      dev_::Site site = {}) {
  dev_::progression({"ArithProgression", site}, dst, first, step, count);
}

template <class T>
void Arange(const LocalTensor<T>& dst, dev_::Same<T> first, dev_::Same<T> step, int32_t count,
            dev_::Site site = {}) {
  dev_::progression({"Arange", site}, dst, first, step, count);
}

#define ULPLAB_BROADCAST(Name)                                                                      \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,         \
            const uint32_t* srcShape, const dev_::Bytes& = {}, dev_::Site site = {}) {              \
    if (dim > 2) dev_::core().stop({#Name, site}, "takes one or two dimensions");                   \
    const uint32_t from = srcShape[dim - 1], to = dstShape[dim - 1];                                \
    for (uint32_t row = 0; row < (dim == 1 ? 1 : dstShape[0]); ++row)                               \
      dev_::spread_row(dst[row * to], src[srcShape[0] == 1 ? 0 : row * from], from == 1, to, site); \
  }
ULPLAB_BROADCAST(Broadcast)
ULPLAB_BROADCAST(BroadCast)
#undef ULPLAB_BROADCAST

}  // namespace AscendC
