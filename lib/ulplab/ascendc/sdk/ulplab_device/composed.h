// Library functions whose results are exact, made of the basic calls. They cost what those calls cost.
#pragma once

#include "library.h"

namespace ulplab::device {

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

// Fills `dst` from a source in which some of these axes have one element.
inline void spread(const Call& call, const Operand& dst, const Operand& src, const uint32_t* to,
                   const uint32_t* from, int axes) {
  const int64_t size = size_of(dst.type);
  int64_t dst_step = size;
  int64_t src_step = size;
  for (int i = 1; i < axes; ++i) {
    dst_step *= to[i];
    src_step *= from[i];
  }
  const Steps outer{to[0], dst_step, from[0] == 1 ? 0 : src_step};
  if (axes == 1) return core().move(call, {dst.at, src.at, dst.type, size, outer, {}, 1, to[0] * size});
  if (axes == 2)
    return core().move(call, {dst.at,
                              src.at,
                              dst.type,
                              from[1] == 1 ? size : dst_step,
                              {from[1] == 1 ? to[1] : 1, size, 0},
                              outer,
                              1,
                              to[0] * dst_step});
  for (int64_t i = 0; i < outer.count; ++i)
    spread(call, {dst.at + i * outer.dst, dst.type}, {src.at + i * outer.src, src.type}, to + 1, from + 1,
           axes - 1);
}

// One run of DropOut. A mask of bytes multiplies, so a dropped infinity is NaN, and one of bits selects.
template <class T>
void drop_out(const Call& call, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
              const Bytes& mask, bool of_bits, T scale, uint32_t count) {
  using namespace AscendC;
  const Site site = call.site;
  Scratch scratch;
  const Bytes aligned = scratch.tensor<uint8_t>(count);
  core().move(call, {aligned.at(), mask.at(), Element::u8, of_bits ? (count + 7) / 8 : count});
  if (of_bits) {
    Select(dst, aligned, src, T(0), SELMODE::VSEL_TENSOR_SCALAR_MODE, count, site);
  } else {
    const LocalTensor<half> kept = scratch.tensor<half>(count);
    LocalTensor<T> factor = kept.template ReinterpretCast<T>();
    Cast(kept, aligned, RoundMode::CAST_NONE, count, site);
    if (!std::is_same_v<T, half>)
      Cast(factor = scratch.tensor<T>(count), kept,
           sizeof(T) == 2 ? RoundMode::CAST_RINT : RoundMode::CAST_NONE, count, site);
    Mul(dst, factor, src, count, site);
  }
  Muls(dst, dst, scale, count, site);
}

}  // namespace ulplab::device

namespace AscendC {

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

#define ULPLAB_BROADCAST(Name)                                                                             \
  template <class T, int32_t dim, int32_t axis, bool isReuseSource = false>                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,                \
            const uint32_t* srcShape, const dev_::Bytes& = {}, dev_::Site site = {}) {                     \
    if (dim > 2) dev_::core().has({#Name, site}, #Name " in more than two dimensions", dev_::Need::newer); \
    dev_::spread({#Name, site}, dst.operand(), src.operand(), dstShape, srcShape, dim);                    \
  }
ULPLAB_BROADCAST(Broadcast)
ULPLAB_BROADCAST(BroadCast)
#undef ULPLAB_BROADCAST

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

// Modes 1 and 2 have a byte for an element, and 3 and 4 a bit. The rows of 1 and 4 are padded.
template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes& mask, float keepProb,
             const DropOutShapeInfo& info, dev_::Site site = {}) {
  const dev_::Call call{"DropOut", site};
  dev_::core().has(call, call.name);
  const uint32_t length = info.srcLastAxis;
  const uint32_t mode = dropOutMode != 0                  ? dropOutMode
                        : length < info.maskLastAxis      ? 1
                        : length == info.maskLastAxis     ? 2
                        : length == 8 * info.maskLastAxis ? 3
                                                          : 4;
  if (mode > 4) dev_::core().stop(call, "has the modes 0 to 4");
  const uint32_t runs = mode == 1 || mode == 4 ? info.firstAxis : 1;
  for (uint32_t i = 0; i < runs; ++i)
    dev_::drop_out(call, dst[i * length], src[i * length], mask[i * info.maskLastAxis], mode > 2,
                   T(1.0f / keepProb), info.firstAxis / runs * length);
}

template <class T, bool isInitBitMode = false, uint32_t dropOutMode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Bytes& mask,
             const dev_::Bytes&, float keepProb, const DropOutShapeInfo& info, dev_::Site site = {}) {
  DropOut<T, isInitBitMode, dropOutMode>(dst, src, mask, keepProb, info, site);
}

}  // namespace AscendC
