// The register API's arithmetic, comparisons, conversions and reductions. Many have an older name too.
#pragma once

#include "registers.h"

namespace AscendC::Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce { SUM };
using AscendC::ReduceType;

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
constexpr CastTrait castTrait;

template <class Algo>
struct SpecificMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  Algo algo = Algo::INTRINSIC;
  bool precisionMode = false;
};
template <class Algo>
struct PreciseMode {
  MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
  bool precisionMode = false;
  Algo algo = Algo::INTRINSIC;
};
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using DivSpecificMode = PreciseMode<DivAlgo>;
using SqrtSpecificMode = PreciseMode<SqrtAlgo>;

}  // namespace AscendC::Reg

namespace ulplab::device {

using AscendC::Reg::MaskMergeMode;

// `mode` is a MaskMergeMode, or points to a struct that has one and chooses the precision.
template <auto mode>
void on_registers(const Call& call, Opcode opcode, Operand dst, Operand a, Operand b, const MaskReg& mask,
                  int own_mode = 0) {
  if (opcode == Opcode::bit_and || opcode == Opcode::bit_or || opcode == Opcode::bit_xor ||
      opcode == Opcode::bit_not) {
    dst.type = a.type = size_of(a.type) == 4 ? Element::u32 : size_of(a.type) == 2 ? Element::u16 : a.type;
    if (b.type != Element::other) b.type = a.type;
  }
  if constexpr (std::is_pointer_v<decltype(mode)>) {
    on_lanes(call,
             {opcode, precision_of(mode->algo) | (mode->precisionMode ? kCorrectlyRounded : 0), dst, a, b},
             mask, mode->mrgMode != MaskMergeMode::MERGING);
  } else {
    on_lanes(call, {opcode, own_mode, dst, a, b}, mask, mode != MaskMergeMode::MERGING);
  }
}

inline Local place_of_comparison(uint64_t number) {
  const int64_t begin = kRegisters * kRepeatBytes + number % kComparisons * kBlockBytes * 2;
  return {begin, begin, begin + 2 * kBlockBytes, -1, Space::registers};
}

inline MaskReg compared(const Call& call, Opcode opcode, AscendC::CMPMODE mode, Operand a, Operand b,
                        const MaskReg& mask) {
  const int size = size_of(a.type);
  MaskReg result{{}, ++registers.comparisons, size};
  for (int repeat = 0; repeat < (size == 1 ? 2 : 1); ++repeat) {
    const Local packed = place_of_comparison(result.comparison) + repeat * kBlockBytes;
    const Extent lanes = lanes_of(mask, size, repeat);
    if (!is_full(lanes)) clear(call, packed, kBlockBytes);
    core().compare(call, {opcode, int(mode), {packed, Element::u8}, a, b, lanes});
    const uint8_t* bits = core().pointer_to(call, packed, kBlockBytes);
    for (int lane = 0; lane < kRepeatBytes / max(size, 2); ++lane) {
      if ((bits[lane / 8] >> lane % 8 & 1) != 0) result.set(128 * repeat + lane * size);
    }
    a.at.offset += kRepeatBytes / 2;
    b.at.offset += kRepeatBytes / 2;
  }
  return result;
}

inline void select_registers(const Call& call, const Operand& dst, const Operand& a, const Operand& b,
                             const MaskReg& mask) {
  const int size = size_of(dst.type);
  if (size > 1 && mask.size == size && registers.comparisons - mask.comparison < kComparisons)
    return core().select(
        call, {Opcode::select, int(SelectMode::tensor), dst, a, b, first_elements(kRepeatBytes / size)},
        place_of_comparison(mask.comparison));
  // A mask that no Compare has just made is as good as a constant, so each side is copied to its own lanes.
  const Register spare(call.site);
  core().move(call, {spare.at(), b.at, b.type, kRepeatBytes, {}, {}, 1, kRepeatBytes});
  const Diverted free;
  on_lanes(call, {Opcode::copy, 0, {spare.at(), dst.type}, a}, mask, false);
  core().move(call, {dst.at, spare.at(), dst.type, kRepeatBytes});
}

// The narrower type's elements lie one in each element of the wider, at the position that the layout gives.
// The mask is the source's.
inline void cast_register(const Call& call, const Operand& dst, const Operand& src,
                          const AscendC::Reg::CastTrait& trait, const MaskReg& mask) {
  using AscendC::Reg::SatMode;
  const int64_t to = size_of(dst.type);
  const int64_t from = size_of(src.type);
  const int64_t wide = max(to, from);
  const int64_t skipped = max(int(trait.layoutMode), 0) * min(to, from) % wide;
  const bool is_exact = to > from && is_float(dst.type) && (is_float(src.type) || from == 1 || to == 4);
  const SatMode own = control_bit(60) ? SatMode::UNKNOWN : trait.satMode;
  const int mode = (is_exact || trait.roundMode == AscendC::RoundMode::UNKNOWN ? 0 : int(trait.roundMode)) +
                   (own == SatMode::SAT && is_float(dst.type) ? kSaturatingCast
                    : own == SatMode::NO_SAT                  ? kWrappingCast
                                                              : 0);
  const bool zeroes = trait.mrgMode != MaskMergeMode::MERGING;
  if (dst.type == src.type && mode == 0) return on_lanes(call, {Opcode::copy, 0, dst, src}, mask, zeroes);
  if (to == from) return on_lanes(call, {Opcode::cast, mode, dst, src}, mask, zeroes);
  const Register packed(call.site);
  if (to > from) {
    core().move(call, {packed.at(), src.at + skipped, src.type, from, {kRepeatBytes / wide, from, wide}});
    MaskReg moved;
    for (int i = 0; i < 4; ++i) moved.bits[i] = mask.bits[i] >> skipped;
    return on_lanes(call, {Opcode::cast, mode, dst, {packed.at(), src.type}}, moved, zeroes);
  }
  const Extent lanes = lanes_of(mask, wide);
  if (!is_full(lanes)) clear(call, packed.at());
  core().compute(call, {Opcode::cast, mode, {packed.at(), dst.type}, src, {}, lanes});
  clear(call, dst.at);
  core().move(call, {dst.at + skipped, packed.at(), dst.type, to, {kRepeatBytes / wide, wide, to}});
}

// The results come first, and zeros follow them.
inline void reduce_register(const Call& call, AscendC::ReduceType type, Group group, const Operand& dst,
                            const Operand& src, const MaskReg& mask) {
  const Register results(call.site);
  clear(call, results.at());
  const bool has_index = group == Group::repeat && type != AscendC::ReduceType::SUM;
  core().reduce(call, {opcode_of(type),
                       group,
                       has_index ? Order::value_index : Order::value,
                       {results.at(), dst.type},
                       src,
                       lanes_of(mask, size_of(src.type))});
  core().move(call, {dst.at, results.at(), dst.type, kRepeatBytes});
}

}  // namespace ulplab::device

namespace AscendC::Reg {

#define ULPLAB_TYPE class = DefaultType
#define ULPLAB_MODE auto mode = MaskMergeMode::ZEROING
#define ULPLAB_MASKED const MaskReg &mask, dev_::Site site = {}
#define ULPLAB_ON(Name, opcode, a, b, ...) \
  dev_::on_registers<mode>({#Name, site}, dev_::Opcode::opcode, dst.operand(), a, b, mask, ##__VA_ARGS__)
#define ULPLAB_AS_SCALAR(value) dev_::scalar(static_cast<typename R::ActualT>(value))

#define ULPLAB_REGISTER_UNARY(Name, opcode)                                 \
  template <ULPLAB_TYPE, ULPLAB_MODE, class R, class = typename R::ActualT> \
  void Name(R& dst, const R& src, ULPLAB_MASKED) {                          \
    ULPLAB_ON(Name, opcode, src.operand(), {});                             \
  }
#define ULPLAB_REGISTER_BINARY(Name, opcode)                                \
  template <ULPLAB_TYPE, ULPLAB_MODE, class R, class = typename R::ActualT> \
  void Name(R& dst, const R& a, const R& b, ULPLAB_MASKED) {                \
    ULPLAB_ON(Name, opcode, a.operand(), b.operand());                      \
  }
#define ULPLAB_REGISTER_SCALAR(Name, opcode, ...)           \
  template <ULPLAB_TYPE, class U, ULPLAB_MODE, class R>     \
  void Name(R& dst, const R& src, U value, ULPLAB_MASKED) { \
    ULPLAB_ON(Name, opcode, src.operand(), __VA_ARGS__);    \
  }
// clang-format off
ULPLAB_REGISTER_UNARY(Abs, abs) ULPLAB_REGISTER_UNARY(Relu, relu) ULPLAB_REGISTER_UNARY(Exp, exp)
ULPLAB_REGISTER_UNARY(Sqrt, sqrt) ULPLAB_REGISTER_UNARY(Ln, ln) ULPLAB_REGISTER_UNARY(Log, ln)
ULPLAB_REGISTER_UNARY(Log2, library) ULPLAB_REGISTER_UNARY(Log10, library) ULPLAB_REGISTER_UNARY(Neg, neg)
ULPLAB_REGISTER_UNARY(Not, bit_not)
ULPLAB_REGISTER_BINARY(Add, add) ULPLAB_REGISTER_BINARY(Sub, sub) ULPLAB_REGISTER_BINARY(Mul, mul)
ULPLAB_REGISTER_BINARY(Div, div) ULPLAB_REGISTER_BINARY(Max, max) ULPLAB_REGISTER_BINARY(Min, min)
ULPLAB_REGISTER_BINARY(And, bit_and) ULPLAB_REGISTER_BINARY(Or, bit_or) ULPLAB_REGISTER_BINARY(Xor, bit_xor)
ULPLAB_REGISTER_BINARY(Prelu, leaky_relu) ULPLAB_REGISTER_BINARY(MulAddDst, mul_add_dst)
ULPLAB_REGISTER_BINARY(Mula, mul_add_dst) ULPLAB_REGISTER_BINARY(MulDstAdd, fused_mul_add)
ULPLAB_REGISTER_BINARY(FusedMulDstAdd, fused_mul_add)
ULPLAB_REGISTER_SCALAR(Adds, adds, ULPLAB_AS_SCALAR(value)) ULPLAB_REGISTER_SCALAR(Muls, muls, ULPLAB_AS_SCALAR(value))
ULPLAB_REGISTER_SCALAR(Maxs, maxs, ULPLAB_AS_SCALAR(value)) ULPLAB_REGISTER_SCALAR(Mins, mins, ULPLAB_AS_SCALAR(value))
ULPLAB_REGISTER_SCALAR(Axpy, axpy, ULPLAB_AS_SCALAR(value))
ULPLAB_REGISTER_SCALAR(LeakyRelu, leaky_relu, ULPLAB_AS_SCALAR(value))
ULPLAB_REGISTER_SCALAR(ShiftLefts, shift_left, {}, ULPLAB_SHIFT_COUNT)
ULPLAB_REGISTER_SCALAR(ShiftRights, shift_right, {}, ULPLAB_SHIFT_COUNT)
    // clang-format on

    template <ULPLAB_TYPE, RoundMode rounding = RoundMode::CAST_NONE, ULPLAB_MODE, class R>
    void Truncate(R& dst, const R& src, ULPLAB_MASKED) {
  ULPLAB_ON(Truncate, truncate, src.operand(), {}, int(rounding));
}

#define ULPLAB_REGISTER_MOVE(Name)                                                                          \
  template <ULPLAB_TYPE, MaskMergeMode mode = MaskMergeMode::MERGING, class R, class = typename R::ActualT> \
  void Name(R& dst, const R& src, const MaskReg& mask = dev_::first_lanes(256, 1), dev_::Site site = {}) {  \
    ULPLAB_ON(Name, copy, src.operand(), {});                                                               \
  }
ULPLAB_REGISTER_MOVE(Move)
ULPLAB_REGISTER_MOVE(Copy)

// Before the first load, a constant is part of the set-up, which the target's kernel_cycles pay for.
template <ULPLAB_TYPE, ULPLAB_MODE, class U, class R,
          std::enable_if_t<!std::is_base_of_v<dev_::Register, U>, int> = 0>
void Duplicate(R& dst, U value, ULPLAB_MASKED) {
  const dev_::Diverted when(dev_::registers.has_loaded ? dev_::Pipe::all : dev_::Pipe::vector);
  ULPLAB_ON(Duplicate, duplicate, ULPLAB_AS_SCALAR(value), {});
}
template <ULPLAB_TYPE, class U, class R, class = typename R::ActualT>
void Duplicate(R& dst, U value, dev_::Site site = {}) {
  Duplicate(dst, value, dev_::first_lanes(256, 1), site);
}

template <ULPLAB_TYPE, HighLowPart part = HighLowPart::LOWEST, ULPLAB_MODE, class R>
void Duplicate(R& dst, const R& src, ULPLAB_MASKED) {
  constexpr int64_t kSize = sizeof(typename R::ActualT);
  const R spread(site);
  dev_::core().move({"Duplicate", site}, {spread.at(),
                                          src.at() + int(part) * (VECTOR_REG_WIDTH - kSize),
                                          src.operand().type,
                                          kSize,
                                          {VECTOR_REG_WIDTH / kSize, kSize, 0}});
  ULPLAB_ON(Duplicate, copy, spread.operand(), {});
}

template <ULPLAB_TYPE, IndexOrder order = IndexOrder::INCREASE_ORDER, class U, class R>
void Arange(R& dst, U first, dev_::Site site = {}) {
  using T = typename R::ActualT;
  constexpr int kLanes = VECTOR_REG_WIDTH / sizeof(T);
  for (int i = 0; i < kLanes; ++i) {
    const T term = static_cast<T>(static_cast<double>(first) +
                                  (order == IndexOrder::INCREASE_ORDER ? i : kLanes - 1 - i));
    dev_::core().set_local({"Arange", site}, dst.at() + i * sizeof(T), dev_::element_of<T>(), &term);
  }
}

template <ULPLAB_TYPE, CMPMODE comparison = CMPMODE::EQ, class R>
void Compare(MaskReg& dst, const R& a, const R& b, ULPLAB_MASKED) {
  dst = dev_::compared({"Compare", site}, dev_::Opcode::compare, comparison, a.operand(), b.operand(), mask);
}

#define ULPLAB_REGISTER_COMPARES(Name)                                                     \
  template <ULPLAB_TYPE, CMPMODE comparison = CMPMODE::EQ, class R, class U>               \
  void Name(MaskReg& dst, const R& src, U value, ULPLAB_MASKED) {                          \
    dst = dev_::compared({#Name, site}, dev_::Opcode::compares, comparison, src.operand(), \
                         ULPLAB_AS_SCALAR(value), mask);                                   \
  }
ULPLAB_REGISTER_COMPARES(Compares)
ULPLAB_REGISTER_COMPARES(CompareScalar)

template <ULPLAB_TYPE, class R, class = typename R::ActualT>
void Select(R& dst, const R& a, const R& b, ULPLAB_MASKED) {
  dev_::select_registers({"Select", site}, dst.operand(), a.operand(), b.operand(), mask);
}

template <ULPLAB_TYPE, ULPLAB_TYPE, const CastTrait& trait = castTrait, class R, class S,
          class = typename R::ActualT>
void Cast(R& dst, const S& src, ULPLAB_MASKED) {
  dev_::cast_register({"Cast", site}, dst.operand(), src.operand(), trait, mask);
}

// The difference is taken in the result's type, and is part of the one instruction.
#define ULPLAB_OF_DIFFERENCE(Name, opcode, ...)                                         \
  template <__VA_ARGS__, ULPLAB_MODE, class R, class S>                                 \
  void Name(R& dst, const S& a, const S& b, ULPLAB_MASKED) {                            \
    R left(site), right(site);                                                          \
    {                                                                                   \
      const dev_::Diverted free;                                                        \
      dev_::cast_register({#Name, site}, left.operand(), a.operand(), {layout}, mask);  \
      dev_::cast_register({#Name, site}, right.operand(), b.operand(), {layout}, mask); \
      Sub(left, left, right, mask, site);                                               \
    }                                                                                   \
    ULPLAB_ON(Name, opcode, left.operand(), {});                                        \
  }
#define ULPLAB_LAYOUT RegLayout layout = RegLayout::ZERO
ULPLAB_OF_DIFFERENCE(ExpSub, exp, ULPLAB_TYPE, ULPLAB_TYPE, ULPLAB_LAYOUT)
ULPLAB_OF_DIFFERENCE(FusedExpSub, exp, ULPLAB_TYPE, ULPLAB_TYPE, ULPLAB_LAYOUT)
ULPLAB_OF_DIFFERENCE(AbsSub, abs, ULPLAB_TYPE, ULPLAB_LAYOUT)
ULPLAB_OF_DIFFERENCE(FusedAbsSub, abs, ULPLAB_TYPE, ULPLAB_LAYOUT)

#define ULPLAB_REGISTER_REDUCE(Name, kind, group, ...)                                                  \
  template <__VA_ARGS__, ULPLAB_MODE, class R, class S>                                                 \
  void Name(R& dst, const S& src, ULPLAB_MASKED) {                                                      \
    dev_::reduce_register({#Name, site}, kind, dev_::Group::group, dst.operand(), src.operand(), mask); \
  }
#define ULPLAB_KIND ReduceType type = ReduceType::SUM, ULPLAB_TYPE, ULPLAB_TYPE
ULPLAB_REGISTER_REDUCE(Reduce, type, repeat, ULPLAB_KIND)
ULPLAB_REGISTER_REDUCE(ReduceDataBlock, type, block, ULPLAB_KIND)
ULPLAB_REGISTER_REDUCE(PairReduceElem, ReduceType::SUM, pair, PairReduce = PairReduce::SUM, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceSum, ReduceType::SUM, repeat, ULPLAB_TYPE, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceMax, ReduceType::MAX, repeat, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceMin, ReduceType::MIN, repeat, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, block, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, block, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, block, ULPLAB_TYPE)
ULPLAB_REGISTER_REDUCE(PairReduceSum, ReduceType::SUM, pair, ULPLAB_TYPE)

}  // namespace AscendC::Reg
