// The calls on tensors that came with the 950.
#pragma once

#include "library.h"

namespace AscendC {

struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
constexpr BinaryConfig DEFAULT_BINARY_CONFIG;

}  // namespace AscendC

namespace ulplab::device {

template <class T>
inline constexpr bool kIsTensor = false;
template <class T>
inline constexpr bool kIsTensor<AscendC::LocalTensor<T>> = true;

// A number, a tensor, or with `is_single` the first element of one.
template <class T, class Source>
Operand either(const Source& source, bool is_single, Site site) {
  if constexpr (kIsTensor<Source>) {
    return is_single ? scalar(source.GetValue(0, site)) : source.operand();
  } else {
    return scalar(static_cast<T>(source));
  }
}

inline void newer(const Call& call, const Vector& vector) {
  core().has(call, call.name, Need::newer);
  core().compute(call, vector);
}

// 1 where the comparison holds and 0 elsewhere, in a bool or in the source's own type.
template <class T, class U, class Compare>
void truth(const Call& call, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src,
           uint32_t count, Compare compare) {
  core().has(call, call.name, Need::newer);
  Scratch scratch;
  const Bytes bits = scratch.tensor<uint8_t>(count / 8 + 1);
  const AscendC::LocalTensor<U> size = scratch.tensor<U>(count);
  core().compute(call, {Opcode::abs, 0, size.operand(), src.operand(), {}, counted(count)});
  compare(bits, size, U(__builtin_inff()));
  const AscendC::LocalTensor<T> ones = scratch.tensor<T>(count);
  Duplicate(ones, T(1), count, call.site);
  Select(dst, bits, ones, T(0), AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE, count, call.site);
}

}  // namespace ulplab::device

namespace AscendC {

// The scalar may stand on either side, and may be a tensor's first element. Where `usual` holds, it is the
// call that every chip has.
#define ULPLAB_EITHER_SIDE(Name, opcode, usual)                                                         \
  template <class = void, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,    \
            class T, class A, class B, std::enable_if_t<!(usual), int> = 0>                             \
  void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, ULPLAB_COUNT) {                    \
    constexpr bool kBoth = dev_::kIsTensor<A> && dev_::kIsTensor<B>;                                    \
    dev_::newer({#Name, site},                                                                          \
                {dev_::Opcode::opcode, 0, dst.operand(),                                                \
                 dev_::either<T>(src0, kBoth && config.scalarTensorIndex == 0, site),                   \
                 dev_::either<T>(src1, kBoth && config.scalarTensorIndex == 1, site), ULPLAB_COUNTED}); \
  }
#define ULPLAB_SCALAR_OR_NOT(Name, opcode)                                                                \
  ULPLAB_EITHER_SIDE(Name, opcode, false)                                                                 \
  template <class = void, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,      \
            class T, class A, class B>                                                                    \
  void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, ULPLAB_REPEATS(UnaryRepeatParams)) { \
    constexpr bool kFirst = !dev_::kIsTensor<A> || (dev_::kIsTensor<B> && config.scalarTensorIndex == 0); \
    dev_::Operand both[] = {dev_::either<T>(src0, kFirst, site), dev_::either<T>(src1, !kFirst, site)};   \
    both[kFirst].block_stride = p.srcBlkStride;                                                           \
    both[kFirst].repeat_stride = p.srcRepStride;                                                          \
    dev_::newer({#Name, site},                                                                            \
                {dev_::Opcode::opcode, 0, ULPLAB_STRIDED(dst), both[0], both[1], ULPLAB_REPEATED});       \
  }
ULPLAB_SCALAR_OR_NOT(Subs, sub)
ULPLAB_SCALAR_OR_NOT(Divs, div)
ULPLAB_SCALAR_OR_NOT(Ands, bit_and)
ULPLAB_SCALAR_OR_NOT(Ors, bit_or)
ULPLAB_EITHER_SIDE(Adds, adds, !dev_::kIsTensor<B>)
ULPLAB_EITHER_SIDE(Muls, muls, !dev_::kIsTensor<B>)
ULPLAB_EITHER_SIDE(Maxs, maxs, !dev_::kIsTensor<B>)
ULPLAB_EITHER_SIDE(Mins, mins, !dev_::kIsTensor<B>)

template <class T>
void Neg(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Site site = {}) {
  dev_::newer({"Neg", site}, {dev_::Opcode::neg, 0, dst.operand(), src.operand(), {}, dev_::counted(count)});
}

template <class T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, dev_::Site site = {}) {
  dev_::newer({"Truncate", site},
              {dev_::Opcode::truncate, int(mode), dst.operand(), src.operand(), {}, dev_::counted(count)});
}

template <class T, class A, class B>
void Clamp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const A& least, const B& most,
           uint32_t count, dev_::Site site = {}) {
  dev_::Scratch scratch;
  const dev_::Operand raised = scratch.tensor<T>(count).operand();
  dev_::newer({"Clamp", site}, {dev_::Opcode::max, 0, raised, src.operand(),
                                dev_::either<T>(least, false, site), dev_::counted(count)});
  dev_::newer({"Clamp", site}, {dev_::Opcode::min, 0, dst.operand(), raised,
                                dev_::either<T>(most, false, site), dev_::counted(count)});
}

ULPLAB_BOTH_FORMS(class T, Fma,
                  ULPLAB_LIST(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c),
                  uint32_t count,
                  dev_::formula({"Fma", site}, 0, count, dst.operand(), a.operand(), b.operand(),
                                c.operand()))

#define ULPLAB_TEST(Name, ...)                                     \
  ULPLAB_BOTH_FORMS(                                               \
      ULPLAB_T_U, Name, const LocalTensor<U>& src, uint32_t count, \
      dev_::truth({#Name, site}, dst, src, count, [&](auto bits, auto size, U endless) { __VA_ARGS__; }))
ULPLAB_TEST(IsNan, Compare(bits, size, size, CMPMODE::NE, count, site))
ULPLAB_TEST(IsInf, Compares(bits, size, endless, CMPMODE::EQ, count, site))
ULPLAB_TEST(IsFinite, Compares(bits, size, endless, CMPMODE::LT, count, site))

}  // namespace AscendC
