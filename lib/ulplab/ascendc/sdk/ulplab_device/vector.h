// Operations element by element, each in the count form and in the mask, repeat and stride form.
// Any operand type compiles: the core checks it when the call runs.
#pragma once

#include "masks.h"

namespace AscendC {

enum class RoundMode : uint8_t {
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  UNKNOWN = 255
};
enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

// The 950's forms of Div, Sqrt, Exp, Ln and their kin.
enum class CircuitAlgo {
  // clang-format off
  INTRINSIC, PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE, FAST_INVERSE,
  DIFF_COMPENSATION, PRECISION_0ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE,
  // clang-format on
};

}  // namespace AscendC

namespace ulplab::device {

template <class Algo>
struct Config {
  Algo algo{};
};
inline constexpr Config<int> kUsualConfig;

constexpr int precision_of(AscendC::CircuitAlgo algo) {
  constexpr int kByAlgo[] = {0,
                             0,
                             kKeepsSubnormals,
                             kKeepsSubnormals,
                             kCorrectlyRounded,
                             kCorrectlyRounded,
                             kCorrectlyRounded + kKeepsSubnormals};
  return kByAlgo[int(algo)];
}

inline int precision_on_chip(const Call& call, Config<AscendC::CircuitAlgo> config) {
  return core().has(call, "choice of precision", Need::newer) ? precision_of(config.algo) : 0;
}

}  // namespace ulplab::device

namespace AscendC {

// The ends of the two forms' parameter lists, and what they give.
#define ULPLAB_COUNT uint32_t count, dev_::Site site = {}
#define ULPLAB_REPEATS(Params) \
  const dev_::Mask &mask, uint8_t repeatTime, const Params &p, dev_::Site site = {}
#define ULPLAB_COUNTED dev_::counted(count, isSetMask)
#define ULPLAB_REPEATED dev_::repeated(isSetMask, mask, repeatTime)
#define ULPLAB_STRIDED(tensor) tensor.operand(p.tensor##BlkStride, p.tensor##RepStride)
// The library's Exp has a number in the place of this flag.
#define ULPLAB_IS_FLAG(flag) std::enable_if_t<std::is_same_v<decltype(flag), bool>, int> = 0

// Both forms of dst = f(src, extra). `Source` is T, or a further template parameter U.
#define ULPLAB_ONE_SOURCE(Name, action, opcode, Types, Source, Extra, mode, extra)                          \
  template <Types, auto isSetMask = true, ULPLAB_IS_FLAG(isSetMask)>                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src, Extra ULPLAB_COUNT) {                \
    dev_::core().action({#Name, site},                                                                      \
                        {dev_::Opcode::opcode, mode, dst.operand(), src.operand(), extra, ULPLAB_COUNTED}); \
  }                                                                                                         \
  template <Types, bool isSetMask = true>                                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src,                                      \
            Extra ULPLAB_REPEATS(UnaryRepeatParams)) {                                                      \
    dev_::core().action({#Name, site}, {dev_::Opcode::opcode, mode, ULPLAB_STRIDED(dst),                    \
                                        ULPLAB_STRIDED(src), extra, ULPLAB_REPEATED});                      \
  }

#define ULPLAB_TWO_SOURCES(Name, action, opcode, Types, Source, Extra, mode)                             \
  template <Types, bool isSetMask = true>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
            Extra ULPLAB_COUNT) {                                                                        \
    dev_::core().action({#Name, site}, {dev_::Opcode::opcode, mode, dst.operand(), src0.operand(),       \
                                        src1.operand(), ULPLAB_COUNTED});                                \
  }                                                                                                      \
  template <Types, bool isSetMask = true>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Source>& src0, const LocalTensor<Source>& src1, \
            Extra ULPLAB_REPEATS(BinaryRepeatParams)) {                                                  \
    dev_::core().action({#Name, site}, {dev_::Opcode::opcode, mode, ULPLAB_STRIDED(dst),                 \
                                        ULPLAB_STRIDED(src0), ULPLAB_STRIDED(src1), ULPLAB_REPEATED});   \
  }

// Lets commas into a macro's argument.
#define ULPLAB_LIST(...) __VA_ARGS__
#define ULPLAB_T_U class T, class U
#define ULPLAB_U_T class U, class T

#define ULPLAB_UNARY(Name, opcode) ULPLAB_ONE_SOURCE(Name, compute, opcode, class T, T, , 0, {})
ULPLAB_UNARY(Abs, abs)
ULPLAB_UNARY(Exp, exp)
ULPLAB_UNARY(Ln, ln)
ULPLAB_UNARY(Sqrt, sqrt)
ULPLAB_UNARY(Rsqrt, rsqrt)
ULPLAB_UNARY(Reciprocal, reciprocal)
ULPLAB_UNARY(Relu, relu)
ULPLAB_UNARY(Not, bit_not)

#define ULPLAB_BINARY(Name, opcode) ULPLAB_TWO_SOURCES(Name, compute, opcode, class T, T, , 0)
ULPLAB_BINARY(Add, add)
ULPLAB_BINARY(Sub, sub)
ULPLAB_BINARY(Mul, mul)
ULPLAB_BINARY(Div, div)
ULPLAB_BINARY(Max, max)
ULPLAB_BINARY(Min, min)
ULPLAB_BINARY(And, bit_and)
ULPLAB_BINARY(Or, bit_or)
ULPLAB_BINARY(AddRelu, add_relu)
ULPLAB_BINARY(SubRelu, sub_relu)
ULPLAB_BINARY(FusedMulAdd, fused_mul_add)
ULPLAB_BINARY(FusedMulAddRelu, fused_mul_add_relu)
ULPLAB_BINARY(MulAddRelu, fused_mul_add_relu)
ULPLAB_TWO_SOURCES(MulAddDst, compute, mul_add_dst, ULPLAB_T_U, U, , 0)

#define ULPLAB_PRECISE(Name, opcode, Params, repeated_sources, counted_sources, ...)                         \
  using Name##Algo = CircuitAlgo;                                                                            \
  using Name##Config = dev_::Config<CircuitAlgo>;                                                            \
  template <class T, const Name##Config& config>                                                             \
  void Name(const LocalTensor<T>& dst, __VA_ARGS__, uint32_t count, dev_::Site site = {}) {                  \
    dev_::core().compute(                                                                                    \
        {#Name, site}, {dev_::Opcode::opcode, dev_::precision_on_chip({#Name, site}, config), dst.operand(), \
                        counted_sources, dev_::counted(count)});                                             \
  }                                                                                                          \
  template <class T, bool isSetMask, const Name##Config& config>                                             \
  void Name(const LocalTensor<T>& dst, __VA_ARGS__, ULPLAB_REPEATS(Params)) {                                \
    dev_::core().compute({#Name, site},                                                                      \
                         {dev_::Opcode::opcode, dev_::precision_on_chip({#Name, site}, config),              \
                          ULPLAB_STRIDED(dst), repeated_sources, ULPLAB_REPEATED});                          \
  }
#define ULPLAB_PRECISE_UNARY(Name, opcode)                                              \
  ULPLAB_PRECISE(Name, opcode, UnaryRepeatParams, ULPLAB_LIST(ULPLAB_STRIDED(src), {}), \
                 ULPLAB_LIST(src.operand(), {}), const LocalTensor<T>& src)
ULPLAB_PRECISE_UNARY(Exp, exp)
ULPLAB_PRECISE_UNARY(Ln, ln)
ULPLAB_PRECISE_UNARY(Sqrt, sqrt)
ULPLAB_PRECISE_UNARY(Rsqrt, rsqrt)
ULPLAB_PRECISE_UNARY(Reciprocal, reciprocal)
ULPLAB_PRECISE(Div, div, BinaryRepeatParams, ULPLAB_LIST(ULPLAB_STRIDED(src0), ULPLAB_STRIDED(src1)),
               ULPLAB_LIST(src0.operand(), src1.operand()), const LocalTensor<T>& src0,
               const LocalTensor<T>& src1)
using LogAlgo = CircuitAlgo;

// A caller may name the scalar's type too, as in Adds<T, T, false>.
#define ULPLAB_WITH_SCALAR(Name, opcode, Scalar, mode, extra)                                    \
  ULPLAB_ONE_SOURCE(Name, compute, opcode, class T, T, ULPLAB_LIST(Scalar value, ), mode, extra) \
  ULPLAB_ONE_SOURCE(Name, compute, opcode, ULPLAB_T_U, T, ULPLAB_LIST(Scalar value, ), mode, extra)
#define ULPLAB_SCALAR(Name, opcode) ULPLAB_WITH_SCALAR(Name, opcode, dev_::Same<T>, 0, dev_::scalar(value))
ULPLAB_SCALAR(Adds, adds)
ULPLAB_SCALAR(Muls, muls)
ULPLAB_SCALAR(Maxs, maxs)
ULPLAB_SCALAR(Mins, mins)
ULPLAB_SCALAR(LeakyRelu, leaky_relu)
ULPLAB_ONE_SOURCE(Axpy, compute, axpy, ULPLAB_T_U, U, ULPLAB_LIST(dev_::Same<U> value, ), 0,
                  dev_::scalar(value))

// A count past any width shifts everything out.
#define ULPLAB_SHIFT_COUNT (value < 64 ? int(value) : 64)
ULPLAB_WITH_SCALAR(ShiftLeft, shift_left, uint32_t, ULPLAB_SHIFT_COUNT, {})
ULPLAB_WITH_SCALAR(ShiftRight, shift_right, uint32_t, ULPLAB_SHIFT_COUNT, {})

template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t value, const dev_::Mask& mask,
                uint8_t repeatTime, const UnaryRepeatParams& p, bool roundEn, dev_::Site site = {}) {
  const bool rounds = roundEn && dev_::core().has({"ShiftRight", site}, "roundEn");
  dev_::core().compute({"ShiftRight", site}, {dev_::Opcode::shift_right,
                                              ULPLAB_SHIFT_COUNT + (rounds ? dev_::kRoundingShift : 0),
                                              ULPLAB_STRIDED(dst),
                                              ULPLAB_STRIDED(src),
                                              {},
                                              ULPLAB_REPEATED});
}

// int32_t goes to half times this scale.
inline void SetDeqScale(half scale) { dev_::registers.dequantise_scale = scale; }

ULPLAB_ONE_SOURCE(Cast, compute, cast, ULPLAB_T_U, U, ULPLAB_LIST(RoundMode roundMode, ), int(roundMode),
                  (std::is_same_v<T, half> && std::is_same_v<U, int32_t>
                       ? dev_::scalar(dev_::registers.dequantise_scale)
                       : dev_::Operand()))

ULPLAB_TWO_SOURCES(Compare, compare, compare, ULPLAB_U_T, U, ULPLAB_LIST(CMPMODE cmpMode, ), int(cmpMode))
ULPLAB_ONE_SOURCE(Compares, compare, compares, ULPLAB_U_T, U,
                  ULPLAB_LIST(dev_::Same<U> value, CMPMODE cmpMode, ), int(cmpMode), dev_::scalar(value))
ULPLAB_ONE_SOURCE(CompareScalar, compare, compares, ULPLAB_U_T, U,
                  ULPLAB_LIST(dev_::Same<U> value, CMPMODE cmpMode, ), int(cmpMode), dev_::scalar(value))

#define ULPLAB_SELECT(Second, counted_second, repeated_second)                                               \
  template <class T, class U, bool isSetMask = true>                                                         \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,          \
              Second src1, SELMODE selMode, ULPLAB_COUNT) {                                                  \
    dev_::core().select(                                                                                     \
        {"Select", site},                                                                                    \
        {dev_::Opcode::select, int(selMode), dst.operand(), src0.operand(), counted_second, ULPLAB_COUNTED}, \
        selMask.at());                                                                                       \
  }                                                                                                          \
  template <class T, class U, bool isSetMask = true>                                                         \
  void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,          \
              Second src1, SELMODE selMode, ULPLAB_REPEATS(BinaryRepeatParams)) {                            \
    dev_::core().select({"Select", site},                                                                    \
                        {dev_::Opcode::select, int(selMode), ULPLAB_STRIDED(dst), ULPLAB_STRIDED(src0),      \
                         repeated_second, ULPLAB_REPEATED},                                                  \
                        selMask.at());                                                                       \
  }
ULPLAB_SELECT(const LocalTensor<T>&, src1.operand(), ULPLAB_STRIDED(src1))
ULPLAB_SELECT(dev_::Same<T>, dev_::scalar(src1), dev_::scalar(src1))

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, dev_::Same<T> value, ULPLAB_COUNT) {
  dev_::core().compute({"Duplicate", site},
                       {dev_::Opcode::duplicate, 0, dst.operand(), dev_::scalar(value), {}, ULPLAB_COUNTED});
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, dev_::Same<T> value, const dev_::Mask& mask, uint8_t repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride, dev_::Site site = {}) {
  dev_::core().compute({"Duplicate", site}, {dev_::Opcode::duplicate,
                                             0,
                                             dst.operand(dstBlockStride, dstRepeatStride),
                                             dev_::scalar(value),
                                             {},
                                             ULPLAB_REPEATED});
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ULPLAB_COUNT) {
  dev_::core().has({"Copy", site}, "Copy with a count", dev_::Need::newer);
  dev_::core().compute({"Copy", site},
                       {dev_::Opcode::copy, 0, dst.operand(), src.operand(), {}, ULPLAB_COUNTED});
}

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ULPLAB_REPEATS(CopyRepeatParams)) {
  dev_::core().has({"Copy", site}, "Copy");
  dev_::core().compute({"Copy", site}, {dev_::Opcode::copy,
                                        0,
                                        dst.operand(p.dstStride, p.dstRepeatSize),
                                        src.operand(p.srcStride, p.srcRepeatSize),
                                        {},
                                        ULPLAB_REPEATED});
}

// The offsets and the base count bytes.
template <class T, bool isSetMask = true>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, ULPLAB_COUNT) {
  dev_::core().gather({"Gather", site}, {dev_::Opcode::gather, int(srcBaseAddr), dst.operand(), src.operand(),
                                         srcOffset.operand(), ULPLAB_COUNTED});
}

template <class T, bool isSetMask = true>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& srcOffset,
            uint32_t srcBaseAddr, const dev_::Mask& mask, uint8_t repeatTime, uint16_t dstRepStride,
            dev_::Site site = {}) {
  dev_::core().gather({"Gather", site},
                      {dev_::Opcode::gather, int(srcBaseAddr), dst.operand(1, dstRepStride), src.operand(),
                       srcOffset.operand(1, 32 / sizeof(T)), ULPLAB_REPEATED});
}

// Each repeat takes 8 elements, and fills a block with each.
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t repeatTime, const BrcbRepeatParams& p,
          dev_::Site site = {}) {
  dev_::core().has({"Brcb", site}, "Brcb");
  dev_::core().broadcast({"Brcb", site}, {dev_::Opcode::duplicate,
                                          0,
                                          ULPLAB_STRIDED(dst),
                                          src.operand(),
                                          {},
                                          {-1, false, repeatTime, {FULL_MASK, FULL_MASK}}});
}

}  // namespace AscendC
