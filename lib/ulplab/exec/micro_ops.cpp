#include <type_traits>

#include "ulplab/base/simd.h"
#include "ulplab/exec/machine_code.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/exec/micro_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::exec::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kWidestVector> kF;
constexpr hn::RebindToSigned<decltype(kF)> kI;
constexpr hn::RebindToUnsigned<decltype(kF)> kU;
using V = hn::Vec<decltype(kF)>;
using Ints = hn::Vec<decltype(kI)>;

// Half of the host's registers are the accumulator.
constexpr size_t kLanes = hn::MaxLanes(kF);
constexpr size_t kMostRegisters = kLanes == 16 ? 16 : 8;
static_assert(kBlockLanes % (kMostRegisters * kLanes) == 0);

// x86's Min and Max give their second operand if it is NaN.
constexpr bool kSecondWins = HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3;

HWY_INLINE Ints ints(V v) { return hn::BitCast(kI, v); }
HWY_INLINE V floats(Ints v) { return hn::BitCast(kF, v); }
HWY_INLINE Ints int_splat(Bits bits) { return hn::Set(kI, static_cast<int32_t>(bits)); }
HWY_INLINE V splat(float value) { return hn::Set(kF, value); }
HWY_INLINE V load(const Bits* at) { return hn::BitCast(kF, hn::LoadU(kU, at)); }
HWY_INLINE V all_ones_if(hn::Mask<decltype(kF)> mask) { return hn::VecFromMask(kF, mask); }
HWY_INLINE V all_ones_if_int(hn::Mask<decltype(kI)> mask) { return floats(hn::VecFromMask(kI, mask)); }
HWY_INLINE V choose(V mask, V yes, V no) { return hn::IfVecThenElse(mask, yes, no); }

// NaN wins, and -0 is below +0.
HWY_INLINE V minimum(V a, V b) { return hn::IfThenElse(a < b, a, hn::IfThenElse(b < a, b, hn::Or(a, b))); }
HWY_INLINE V maximum(V a, V b) { return hn::Neg(minimum(hn::Neg(a), hn::Neg(b))); }

HWY_INLINE V round_bf16(V x) {
  const Ints even = hn::And(hn::ShiftRight<16>(ints(x)), int_splat(1));
  const V rounded = floats(hn::And(ints(x) + even + int_splat(0x7fff), int_splat(0xffff0000)));
  return hn::IfThenElse(x == x, rounded, x);
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

// These processors convert fp16 themselves.
constexpr hn::Rebind<hwy::float16_t, decltype(kF)> kHalves;
constexpr hn::Rebind<uint16_t, decltype(kF)> kShorts;

HWY_INLINE V round_fp16(V x) { return hn::PromoteTo(kF, hn::DemoteTo(kHalves, x)); }

HWY_INLINE V pack_fp16(V x) {
  const V quiet = hn::IfThenElse(x == x, x, floats(int_splat(kFp32.quiet_nan())));
  return hn::BitCast(kF, hn::PromoteTo(kU, hn::BitCast(kShorts, hn::DemoteTo(kHalves, quiet))));
}

HWY_INLINE V unpack_fp16(V pattern) {
  return hn::PromoteTo(kF, hn::BitCast(kHalves, hn::TruncateTo(kShorts, hn::BitCast(kU, pattern))));
}

#else

// Adding 2^13 times the binade leaves fp16's bits. Scaling by 2^112 and back overflows where fp16 does.
HWY_INLINE V round_fp16(V x) {
  const V size = hn::Abs(x);
  const Ints binade =
      hn::Min(hn::Max(hn::And(ints(x), int_splat(0x7f800000)), ints(splat(0x1p-14F))), ints(splat(0x1p16F)));
  const V shift = floats(binade) * splat(0x1p13F);
  return hn::CopySignToAbs(((size + shift) - shift) * splat(0x1p112F) * splat(0x1p-112F), x);
}

// A subnormal's pattern is the low bits of 0.5 plus it.
HWY_INLINE V pack_fp16(V x) {
  const V size = hn::Abs(x);
  const Ints normal =
      hn::Min(hn::ShiftRight<13>(ints(size)) - int_splat(112 << 10), int_splat(kFp16.infinity()));
  const Ints subnormal = ints(size + splat(0.5F)) - ints(splat(0.5F));
  const V magnitude = hn::IfThenElse(size < splat(0x1p-14F), floats(subnormal), floats(normal));
  const V sign = floats(hn::And(hn::ShiftRight<16>(ints(x)), int_splat(kFp16.sign_bit())));
  return hn::IfThenElse(x == x, hn::Or(magnitude, sign), floats(int_splat(kFp16.quiet_nan())));
}

HWY_INLINE V unpack_fp16(V pattern) {
  const Ints magnitude = hn::And(ints(pattern), int_splat(0x7fff));
  const Ints moved = hn::ShiftLeft<13>(magnitude);
  const Ints subnormal = ints(floats(magnitude + ints(splat(0.5F))) - splat(0.5F));
  const Ints finite =
      hn::IfThenElse(magnitude < int_splat(kFp16.min_normal()), subnormal, moved + int_splat(112 << 23));
  const Ints size =
      hn::IfThenElse(magnitude < int_splat(kFp16.infinity()), finite, hn::Or(moved, int_splat(0x7f800000)));
  return hn::CopySignToAbs(floats(size), floats(hn::ShiftLeft<16>(ints(pattern))));
}

#endif

template <Code kCode>
HWY_INLINE V compute(V a, V p, V q, V r, int count) {
  using enum Code;
  if constexpr (kCode == add) return a + p;
  if constexpr (kCode == sub) return a - p;
  if constexpr (kCode == sub_from) return p - a;
  if constexpr (kCode == mul) return a * p;
  if constexpr (kCode == div) return a / p;
  if constexpr (kCode == div_into) return p / a;
  if constexpr (kCode == sqrt) return hn::Sqrt(a);
  if constexpr (kCode == min) return minimum(a, p);
  if constexpr (kCode == max) return maximum(a, p);
  if constexpr (kCode == at_most) return kSecondWins ? hn::Min(p, a) : hn::IfThenElse(p < a, p, a);
  if constexpr (kCode == at_least) return kSecondWins ? hn::Max(p, a) : hn::IfThenElse(a < p, p, a);
  if constexpr (kCode == mad) return hn::MulAdd(a, p, q);
  if constexpr (kCode == neg_mad) return hn::NegMulAdd(a, p, q);
  if constexpr (kCode == mad_onto) return hn::MulAdd(p, q, a);
  if constexpr (kCode == neg_mad_onto) return hn::NegMulAdd(p, q, a);
  if constexpr (kCode == mul_add) return a * p + q;
  if constexpr (kCode == neg_mul_add) return q - a * p;
  if constexpr (kCode == mul_add_onto) return p * q + a;
  if constexpr (kCode == neg_mul_add_onto) return a - p * q;
  if constexpr (kCode == mad_twice) return hn::MulAdd(hn::MulAdd(a, p, q), p, r);
  if constexpr (kCode == mul_add_twice) return (a * p + q) * p + r;
  if constexpr (kCode == square) return a * a;
  // Unsigned lanes wrap on every target.
  if constexpr (kCode == int_add) return hn::BitCast(kF, hn::BitCast(kU, a) + hn::BitCast(kU, p));
  if constexpr (kCode == int_sub) return hn::BitCast(kF, hn::BitCast(kU, a) - hn::BitCast(kU, p));
  if constexpr (kCode == int_sub_from) return hn::BitCast(kF, hn::BitCast(kU, p) - hn::BitCast(kU, a));
  if constexpr (kCode == int_mul) return hn::BitCast(kF, hn::BitCast(kU, a) * hn::BitCast(kU, p));
  if constexpr (kCode == int_min) return floats(hn::Min(ints(a), ints(p)));
  if constexpr (kCode == int_max) return floats(hn::Max(ints(a), ints(p)));
  if constexpr (kCode == bit_and) return hn::And(a, p);
  if constexpr (kCode == bit_or) return hn::Or(a, p);
  if constexpr (kCode == bit_xor) return hn::Xor(a, p);
  if constexpr (kCode == shl) return hn::BitCast(kF, hn::ShiftLeftSame(hn::BitCast(kU, a), count));
  if constexpr (kCode == sar) return floats(hn::ShiftRightSame(ints(a), count));
  if constexpr (kCode == shr) return hn::BitCast(kF, hn::ShiftRightSame(hn::BitCast(kU, a), count));
  if constexpr (kCode == lt) return all_ones_if(a < p);
  if constexpr (kCode == le) return all_ones_if(a <= p);
  if constexpr (kCode == gt) return all_ones_if(a > p);
  if constexpr (kCode == ge) return all_ones_if(a >= p);
  if constexpr (kCode == eq) return all_ones_if(a == p);
  if constexpr (kCode == int_lt) return all_ones_if_int(ints(a) < ints(p));
  if constexpr (kCode == int_gt) return all_ones_if_int(ints(a) > ints(p));
  if constexpr (kCode == int_eq) return all_ones_if_int(ints(a) == ints(p));
  if constexpr (kCode == select) return choose(a, p, q);
  if constexpr (kCode == select_if) return choose(p, a, q);
  if constexpr (kCode == select_unless) return choose(p, q, a);
  if constexpr (kCode == int_to_float) return hn::ConvertTo(kF, ints(a));
  if constexpr (kCode == quiet) return hn::IfThenElse(a == a, a, p);
  if constexpr (kCode == flush) return hn::IfThenElse(hn::Abs(a) < p, hn::And(a, hn::SignBit(kF)), a);
  if constexpr (kCode == Code::round_fp16) return HWY_NAMESPACE::round_fp16(a);
  if constexpr (kCode == Code::round_bf16) return HWY_NAMESPACE::round_bf16(a);
  if constexpr (kCode == Code::pack_fp16) return HWY_NAMESPACE::pack_fp16(a);
  if constexpr (kCode == Code::unpack_fp16) return HWY_NAMESPACE::unpack_fp16(a);
  return a;
}

// The empty asm hides the sum from the compiler, which would otherwise keep an index for each register of
// the accumulator, and spill them.
HWY_INLINE Bits* strip_of(Bits* const* slots, int slot, size_t offset) {
  Bits* strip = slots[slot] + offset;
  asm("" : "+r"(strip));
  return strip;
}

template <Code kCode, bool kSlotP, bool kSlotQ, size_t kRegisters>
HWY_INLINE void sweep(V (&acc)[kRegisters], const MicroOp& op, Bits* const* slots, size_t offset) {
  const Bits* p = kSlotP ? strip_of(slots, op.p.slot, offset) : nullptr;
  const Bits* q = kSlotQ ? strip_of(slots, op.q.slot, offset) : nullptr;
  const V p_constant = floats(int_splat(op.p.constant));
  const V q_constant = floats(int_splat(op.q.constant));
#pragma GCC unroll 16
  for (size_t i = 0; i < kRegisters; ++i)
    acc[i] = compute<kCode>(acc[i], kSlotP ? load(p + i * kLanes) : p_constant,
                            kSlotQ ? load(q + i * kLanes) : q_constant, floats(int_splat(op.r)),
                            static_cast<int>(op.p.constant));
}

// kVarying is the number of arguments that may come from a slot.
template <Code kCode, int kVarying, size_t kRegisters>
HWY_INLINE void execute(V (&acc)[kRegisters], const MicroOp& op, Bits* const* slots, size_t offset) {
  const bool slot_p = kVarying >= 1 && op.p.slot >= 0;
  if (kVarying == 2 && op.q.slot >= 0) {
    slot_p ? sweep<kCode, true, true>(acc, op, slots, offset)
           : sweep<kCode, false, true>(acc, op, slots, offset);
  } else {
    slot_p ? sweep<kCode, true, false>(acc, op, slots, offset)
           : sweep<kCode, false, false>(acc, op, slots, offset);
  }
}

template <size_t kRegisters>
HWY_INLINE void dispatch(V (&acc)[kRegisters], const MicroOp& op, Bits* const* slots, size_t offset) {
#define ULPLAB_CASE(code, varying) \
  case Code::code: return execute<Code::code, varying>(acc, op, slots, offset)
  switch (op.code) {
    case Code::load:
      return;
      // clang-format off
    ULPLAB_CASE(add, 1); ULPLAB_CASE(sub, 1); ULPLAB_CASE(sub_from, 1); ULPLAB_CASE(mul, 1);
    ULPLAB_CASE(div, 1); ULPLAB_CASE(div_into, 1); ULPLAB_CASE(sqrt, 0);
    ULPLAB_CASE(min, 1); ULPLAB_CASE(max, 1); ULPLAB_CASE(at_most, 0); ULPLAB_CASE(at_least, 0);
    ULPLAB_CASE(mad, 2); ULPLAB_CASE(neg_mad, 2); ULPLAB_CASE(mad_onto, 2); ULPLAB_CASE(neg_mad_onto, 2);
    ULPLAB_CASE(mul_add, 2); ULPLAB_CASE(neg_mul_add, 2); ULPLAB_CASE(mul_add_onto, 2);
    ULPLAB_CASE(neg_mul_add_onto, 2); ULPLAB_CASE(square, 0); ULPLAB_CASE(mad_twice, 1); ULPLAB_CASE(mul_add_twice, 1);
    ULPLAB_CASE(int_add, 1); ULPLAB_CASE(int_sub, 1); ULPLAB_CASE(int_sub_from, 1); ULPLAB_CASE(int_mul, 1);
    ULPLAB_CASE(int_min, 1); ULPLAB_CASE(int_max, 1);
    ULPLAB_CASE(bit_and, 1); ULPLAB_CASE(bit_or, 1); ULPLAB_CASE(bit_xor, 1);
    ULPLAB_CASE(shl, 0); ULPLAB_CASE(sar, 0); ULPLAB_CASE(shr, 0);
    ULPLAB_CASE(lt, 1); ULPLAB_CASE(le, 1); ULPLAB_CASE(gt, 1); ULPLAB_CASE(ge, 1); ULPLAB_CASE(eq, 1);
    ULPLAB_CASE(int_lt, 1); ULPLAB_CASE(int_gt, 1); ULPLAB_CASE(int_eq, 1);
    ULPLAB_CASE(select, 2); ULPLAB_CASE(select_if, 2); ULPLAB_CASE(select_unless, 2);
    ULPLAB_CASE(int_to_float, 0); ULPLAB_CASE(quiet, 0); ULPLAB_CASE(flush, 0);
    ULPLAB_CASE(round_fp16, 0); ULPLAB_CASE(round_bf16, 0); ULPLAB_CASE(pack_fp16, 0); ULPLAB_CASE(unpack_fp16, 0);
      // clang-format on
  }
#undef ULPLAB_CASE
}

template <size_t kRegisters>
HWY_NOINLINE void run_strips(const MicroOp* micro_ops, size_t count, Bits* const* slots, size_t lanes) {
  for (size_t offset = 0; offset < lanes; offset += kRegisters * kLanes) {
    V acc[kRegisters];
#pragma GCC unroll 16
    for (V& v : acc) v = hn::Zero(kF);
    for (const MicroOp* op = micro_ops; op != micro_ops + count; ++op) {
      if (op->load >= 0) {
        const Bits* from = strip_of(slots, op->load, offset);
#pragma GCC unroll 16
        for (size_t i = 0; i < kRegisters; ++i) acc[i] = load(from + i * kLanes);
      }
      dispatch(acc, *op, slots, offset);
      if (op->store >= 0) {
        Bits* to = strip_of(slots, op->store, offset);
#pragma GCC unroll 16
        for (size_t i = 0; i < kRegisters; ++i) hn::StoreU(hn::BitCast(kU, acc[i]), kU, to + i * kLanes);
      }
    }
  }
}

}  // namespace

void micro_ops_on(const MicroOp* micro_ops, size_t count, Bits* const* slots, size_t lanes) {
  (lanes > kWidestVector ? run_strips<kMostRegisters> : run_strips<1>)(micro_ops, count, slots, lanes);
}

bool has_fma() { return ULPLAB_TARGET_FUSES; }

}  // namespace ulplab::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::exec {

HWY_EXPORT(micro_ops_on);
HWY_EXPORT(has_fma);

void run_micro_ops(std::span<const MicroOp> micro_ops, Bits* const* slots, size_t lanes) {
  HWY_DYNAMIC_DISPATCH(micro_ops_on)(micro_ops.data(), micro_ops.size(), slots, lanes);
}

bool host_fuses() { return HWY_DYNAMIC_DISPATCH(has_fma)(); }

}  // namespace ulplab::exec
#endif
