// Sums, maxima and minima: of a tensor, of each repeat, of each block and of each pair.
#pragma once

#include "masks.h"

namespace AscendC {

enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
enum class ReduceType { SUM, MAX, MIN };

}  // namespace AscendC

namespace ulplab::device {

constexpr Opcode opcode_of(AscendC::ReduceType type) { return Opcode(int(Opcode::reduce_sum) + int(type)); }

inline void reduce(const Call& call, AscendC::ReduceType type, Group group, AscendC::ReduceOrder order,
                   const Operand& dst, const Operand& src, const Extent& extent, const Local& work = {}) {
  const Order given = type == AscendC::ReduceType::SUM ? Order::value : Order(order);
  if (group == Group::all) registers.last_sum = dst;
  core().reduce(call, {opcode_of(type), group, given, dst, src, extent, work});
}

}  // namespace ulplab::device

namespace AscendC {

// In the count form a literal calIndex would pass for a repeat count, but the other form has one more
// parameter that is not optional.
#define ULPLAB_REDUCE(Name, type, ...)                                                             \
  template <class T, bool isSetMask = true>                                                        \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,      \
            uint32_t count, __VA_ARGS__ dev_::Site site = {}) {                                    \
    dev_::reduce({#Name, site}, ReduceType::type, dev_::Group::all, ULPLAB_ORDER, dst.operand(),   \
                 src.operand(), dev_::counted(count, isSetMask), work.at());                       \
  }                                                                                                \
  template <class T>                                                                               \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,      \
            const dev_::Mask& mask, int32_t repeatTime, int32_t srcRepStride,                      \
            __VA_ARGS__ dev_::Site site = {}) {                                                    \
    dev_::reduce({#Name, site}, ReduceType::type, dev_::Group::all, ULPLAB_ORDER, dst.operand(),   \
                 src.operand(1, srcRepStride), dev_::repeated(true, mask, repeatTime), work.at()); \
  }
#define ULPLAB_ORDER ReduceOrder::ORDER_ONLY_VALUE
ULPLAB_REDUCE(ReduceSum, SUM, )
#undef ULPLAB_ORDER
#define ULPLAB_ORDER (calIndex ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE)
ULPLAB_REDUCE(ReduceMax, MAX, bool calIndex = false, )
ULPLAB_REDUCE(ReduceMin, MIN, bool calIndex = false, )
#undef ULPLAB_ORDER
#undef ULPLAB_REDUCE

// The chip keeps this in a register. Here it is read from where ReduceSum has put it.
template <class T>
T GetReduceRepeatSumSpr(dev_::Site site = {}) {
  return LocalTensor<T>(dev_::registers.last_sum.at, sizeof(T), TPosition::VECCALC).GetValue(0, site);
}
template <class T>
T GetAccVal(dev_::Site site = {}) {
  return GetReduceRepeatSumSpr<T>(site);
}
// The older form gives the bits.
inline int64_t GetAccVal(dev_::Site site = {}) {
  return dev_::registers.last_sum.type == dev_::Element::fp16 ? GetAccVal<uint16_t>(site)
                                                              : GetAccVal<uint32_t>(site);
}

#define ULPLAB_STRIDES int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride
#define ULPLAB_REDUCE_EACH(Name, type, group, order)                                         \
  dev_::reduce({#Name, site}, type, dev_::Group::group, order, dst.operand(1, dstRepStride), \
               src.operand(srcBlkStride, srcRepStride),                                      \
               dev_::repeated(isSetMask, mask, uint8_t(repeatTime)))

#define ULPLAB_TYPED_REDUCE(Name, group, given, ...)                                      \
  template <ReduceType type, class T, class U, bool isSetMask = true>                     \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const dev_::Mask& mask, \
            int32_t repeatTime, ULPLAB_STRIDES, __VA_ARGS__ dev_::Site site = {}) {       \
    ULPLAB_REDUCE_EACH(Name, type, group, given);                                         \
  }
ULPLAB_TYPED_REDUCE(ReduceRepeat, repeat, order, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, )
ULPLAB_TYPED_REDUCE(ReduceDataBlock, block, ReduceOrder::ORDER_ONLY_VALUE, )
ULPLAB_TYPED_REDUCE(ReducePairElem, pair, ReduceOrder::ORDER_ONLY_VALUE, )
#undef ULPLAB_TYPED_REDUCE

#define ULPLAB_WHOLE_REDUCE(Name, type)                                                             \
  template <class T, bool isSetMask = true>                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const dev_::Mask& mask,           \
            int32_t repeatTime, ULPLAB_STRIDES, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, \
            dev_::Site site = {}) {                                                                 \
    ULPLAB_REDUCE_EACH(Name, ReduceType::type, repeat, order);                                      \
  }
ULPLAB_WHOLE_REDUCE(WholeReduceSum, SUM)
ULPLAB_WHOLE_REDUCE(WholeReduceMax, MAX)
ULPLAB_WHOLE_REDUCE(WholeReduceMin, MIN)
#undef ULPLAB_WHOLE_REDUCE

// These take the repeats before the mask.
#define ULPLAB_PART_REDUCE(Name, type, group)                                         \
  template <class T, bool isSetMask = true>                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, \
            const dev_::Mask& mask, ULPLAB_STRIDES, dev_::Site site = {}) {           \
    ULPLAB_REDUCE_EACH(Name, ReduceType::type, group, ReduceOrder::ORDER_ONLY_VALUE); \
  }
ULPLAB_PART_REDUCE(BlockReduceSum, SUM, block)
ULPLAB_PART_REDUCE(BlockReduceMax, MAX, block)
ULPLAB_PART_REDUCE(BlockReduceMin, MIN, block)
ULPLAB_PART_REDUCE(PairReduceSum, SUM, pair)
#undef ULPLAB_PART_REDUCE

template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeatTime, int32_t mask,
                     int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride,
                     int32_t srcRepStride, dev_::Site site = {}) {
  ULPLAB_REDUCE_EACH(RepeatReduceSum, ReduceType::SUM, repeat, ReduceOrder::ORDER_ONLY_VALUE);
}

#undef ULPLAB_REDUCE_EACH
#undef ULPLAB_STRIDES

}  // namespace AscendC
