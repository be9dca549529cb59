#include <algorithm>
#include <cstring>

#include "ulplab/base/simd.h"
#include "ulplab/exact/elementary.h"
#include "ulplab/exec/machine_code.h"
#include "ulplab/ir/seed_table.h"
#include "ulplab/number/patterns.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/exec/block_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::exec::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, kWidestVector / 2> kD;
constexpr hn::RebindToSigned<decltype(kD)> kLong;
constexpr hn::Rebind<float, decltype(kD)> kHalfF;
constexpr hn::Rebind<int32_t, decltype(kD)> kHalfI;
constexpr hn::Rebind<Bits, decltype(kD)> kHalfU;
constexpr hn::CappedTag<Bits, kWidestVector> kU;
constexpr hn::RebindToSigned<decltype(kU)> kI;
using V = hn::Vec<decltype(kD)>;
constexpr double kInf = std::numeric_limits<double>::infinity();

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }
HWY_INLINE V load_float(const Bits* at) {
  return hn::PromoteTo(kD, hn::BitCast(kHalfF, hn::LoadU(kHalfU, at)));
}
HWY_INLINE V load_int(const Bits* at) {
  return hn::PromoteTo(kD, hn::BitCast(kHalfI, hn::LoadU(kHalfU, at)));
}

HWY_INLINE void store_float(V v, Bits* at) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  // On these DemoteTo turns an infinity into the largest float.
  for (size_t i = 0; i < hn::Lanes(kD); ++i) at[i] = round_to(kFp32, hn::ExtractLane(v, i));
#else
  hn::StoreU(hn::BitCast(kHalfU, hn::DemoteTo(kHalfF, v)), kHalfU, at);
#endif
}

// The vector form of odd_sum().
HWY_INLINE V odd_sum(V a, V b) {
  const V sum = a + b;
  const V b_part = sum - a;
  const V error = (a - (sum - b_part)) + (b - b_part);
  const auto inward = hn::BroadcastSignBit(hn::BitCast(kLong, hn::Xor(error, sum)));
  const V odd = hn::BitCast(kD, hn::Or(hn::BitCast(kLong, sum) + inward, hn::Set(kLong, 1)));
  return hn::IfThenElse(hn::Abs(error) > splat(0), odd, sum);
}

// A magnitude below 2^51 rounded to an integer, where `negative` is the sign that it had.
HWY_INLINE V to_integer(V size, hn::Mask<decltype(kD)> negative, Rounding mode) {
  const V nearest = (size + splat(0x1p52)) - splat(0x1p52);
  const V below = nearest - hn::IfThenElseZero(nearest > size, splat(1));
  const V above = nearest + hn::IfThenElseZero(nearest < size, splat(1));
  switch (mode) {
    case Rounding::rint: return nearest;
    case Rounding::round: return hn::IfThenElse(size - below >= splat(0.5), above, below);
    case Rounding::floor: return hn::IfThenElse(negative, above, below);
    case Rounding::ceil: return hn::IfThenElse(negative, below, above);
    case Rounding::trunc: return below;
    case Rounding::odd: {
      const V half = below * splat(0.5);
      return hn::IfThenElse((half + splat(0x1p52)) - splat(0x1p52) == half, above, below);
    }
  }
  return nearest;
}

HWY_INLINE V integral(V x, Rounding mode) {
  const V size = hn::Abs(x);
  return hn::IfThenElse(size < splat(0x1p51), hn::CopySignToAbs(to_integer(size, x < splat(0), mode), x), x);
}

// The figures of a format that rounding needs, worked out before a loop.
struct Grid {
  double least_normal, spacing_at_one, largest;
  int64_t dropped;  // the bits of a double that a normal value lacks
};

// The vector form of round_to(), as a value.
HWY_INLINE V round_in(Grid grid, V x, Rounding mode) {
  const V size = hn::Abs(x);
  const auto negative = x < splat(0);
  const V binade = hn::Max(hn::And(size, splat(kInf)), splat(grid.least_normal));
  const V quantum = binade * splat(grid.spacing_at_one);
  const V inverse = hn::BitCast(kD, hn::BitCast(kLong, splat(0x1p1023)) - hn::BitCast(kLong, quantum));
  const V rounded = to_integer(size * inverse, negative, mode) * quantum;
  const V most = splat(grid.largest);
  V overflow = mode == Rounding::trunc || mode == Rounding::odd ? most : splat(kInf);
  if (mode == Rounding::floor) overflow = hn::IfThenElse(negative, overflow, most);
  if (mode == Rounding::ceil) overflow = hn::IfThenElse(negative, most, overflow);
  return hn::IfThenElse(size < splat(kInf),
                        hn::CopySignToAbs(hn::IfThenElse(rounded > most, overflow, rounded), x), x);
}

HWY_INLINE V directed(Grid grid, V x, Rounding mode, V least) {
  const V most = splat(grid.largest);
  if (hn::AllTrue(kD, hn::And(hn::Abs(x) >= splat(grid.least_normal), hn::Abs(x) <= most))) {
    const auto lifted = hn::BitCast(kLong, x) + hn::Set(kLong, mode == Rounding::trunc ? 0 : grid.dropped);
    return hn::BitCast(kD, hn::AndNot(hn::Set(kLong, grid.dropped), lifted));
  }
  const V nearest = round_in(grid, x, Rounding::rint);
  const V moved = hn::Min(hn::Max(round_in(grid, hn::Abs(x), mode), least), most);
  const auto in_range = hn::And(hn::Abs(nearest) >= least, hn::Abs(nearest) <= most);
  return hn::IfThenElse(in_range, hn::CopySignToAbs(moved, x), nearest);
}

// 2^floor(n), as the operation table has it.
HWY_INLINE V scale_of(V n) {
  const V whole =
      integral(hn::Min(hn::Max(hn::IfThenElseZero(n == n, n), splat(-400)), splat(400)), Rounding::floor);
  const V power = hn::BitCast(kD, hn::ShiftLeft<52>(hn::BitCast(kLong, whole + splat(0x1p52 + 1023))));
  return hn::IfThenElse(hn::Abs(n) < splat(kInf), power, hn::IfThenZeroElse(n < splat(0), n));
}

HWY_INLINE V scaled(V x, V n) {
  return hn::IfThenElse(hn::Or(x == x, hn::Abs(n) < splat(kInf)), x, splat(1)) * scale_of(n);
}

HWY_INLINE V exponent_in(V x) {
  const V size = hn::Abs(x);
  const V field = hn::Or(hn::BitCast(kD, hn::ShiftRight<52>(hn::BitCast(kLong, size))), splat(0x1p52));
  return hn::IfThenElse(size == splat(0), splat(-kInf),
                        hn::IfThenElse(size < splat(kInf), field - splat(0x1p52 + 1023), size));
}

// On Arm, zero times infinity is zero here.
HWY_INLINE V newton_step(V a, V b, bool root, bool as_arm) {
  V product = a * b;
  if (as_arm) product = hn::IfThenZeroElse(hn::AndNot(product == product, hn::And(a == a, b == b)), product);
  return odd_sum(hn::Neg(product), splat(root ? 3 : 2)) * splat(root ? 0.5 : 1);
}

// The result before rounding, as a double that rounds as the exact one does.
void unrounded(const ir::Semantics& s, const Bits* a, const Bits* b, const Bits* c, double* out,
               size_t lanes) {
  if (s.op == Op::exp || s.op == Op::ln) {
    alignas(64) std::array<float, kBlockLanes> x;
    std::memcpy(x.data(), a, lanes * sizeof(float));
    (s.op == Op::exp ? exact::roundable_exp : exact::roundable_log)({x.data(), lanes}, out);
    return;
  }
  const Op op = s.op;
  const Rounding mode = s.mode;
  const bool from_integer = is_integer(s.operand_type);
  const V product_sign = splat(s.negate_product ? -1 : 1);
  const V zero = splat(s.integral_keeps_negative_zero ? -0.0 : 0.0);
  const bool as_arm = s.dialect == ir::Dialect::arm;
  for (size_t i = 0; i < lanes; i += hn::Lanes(kD)) {
    V x = from_integer ? load_int(a + i) : load_float(a + i);
    if (op == Op::mad) x = odd_sum(x * load_float(b + i) * product_sign, load_float(c + i));
    if (op == Op::div) x = x / load_float(b + i);
    if (op == Op::sqrt) x = hn::Sqrt(x);
    if (op == Op::integral) x = integral(x, mode) + zero;
    if (op == Op::ldexp || op == Op::scalef)
      x = scaled(x, op == Op::ldexp ? load_int(b + i) : load_float(b + i));
    if (op == Op::newton || op == Op::newton_rsq)
      x = newton_step(x, load_float(b + i), op == Op::newton_rsq, as_arm);
    if (op == Op::getexp) x = exponent_in(x);
    if (op == Op::getmant) x = hn::IfThenElse(x == x, hn::Or(hn::AndNot(splat(-kInf), x), splat(1)), x);
    hn::Store(x, kD, out + i);
  }
}

void to_integers(const ir::Semantics& s, const double* values, Bits* result, size_t lanes) {
  const Format format = format_of(s.type);
  const V least = splat(format.to_double(format.lowest()));
  const V most = splat(format.largest());
  const bool as_x86 = s.dialect == ir::Dialect::x86 && is_float(s.operand_type);
  const Rounding mode = s.mode;
  for (size_t i = 0; i < lanes; i += hn::Lanes(kD)) {
    const V x = hn::Load(kD, values + i);
    const V rounded = integral(hn::IfThenElse(x == x, x, as_x86 ? least : splat(0)), mode);
    const V whole = hn::IfThenElse(rounded > most, as_x86 ? least : most, hn::Max(rounded, least));
    hn::StoreU(hn::BitCast(kHalfU, hn::DemoteTo(kHalfI, whole)), kHalfU, result + i);
  }
}

// Neighbouring lanes mostly want neighbouring entries, and one load is far quicker than a gather.
HWY_INLINE hn::Vec<decltype(kU)> entries_at(std::span<const Bits> table, hn::Vec<decltype(kI)> index) {
  constexpr auto kCount = static_cast<int32_t>(hn::MaxLanes(kU));
  const int32_t first = std::min(hn::GetLane(index), static_cast<int32_t>(table.size()) - kCount);
  const auto place = index - hn::Set(kI, first);
  if (first < 0 || !hn::AllTrue(kI, hn::And(place, hn::Set(kI, -kCount)) == hn::Zero(kI)))
    return hn::GatherIndex(kU, table.data(), index);
  return hn::TableLookupLanes(hn::LoadU(kU, table.data() + first), hn::IndicesFromVec(kU, place));
}

}  // namespace

void through_double(const ir::Semantics& semantics, const Bits* a, const Bits* b, const Bits* c, Bits* result,
                    size_t lanes) {
  alignas(64) std::array<double, kBlockLanes> values;
  unrounded(semantics, a, b, c, values.data(), lanes);
  if (is_integer(semantics.type)) return to_integers(semantics, values.data(), result, lanes);
  const Format format = format_of(semantics.type);
  const Grid grid{power_of_two(format.emin()), power_of_two(-format.fraction_bits()),
                  format.to_double(format.max_finite()), (int64_t{1} << (53 - format.precision)) - 1};
  const V least = splat(format.to_double(semantics.flush ? format.min_normal() : 1));
  const Rounding mode = semantics.mode;
  const auto at = [&](size_t i) HWY_ATTR { return hn::Load(kD, values.data() + i); };
  const size_t step = hn::Lanes(kD);
  if (semantics.rounding != ir::AssumedRounding::nearest) {
    const Rounding way =
        semantics.rounding == ir::AssumedRounding::toward_zero ? Rounding::trunc : Rounding::ceil;
    for (size_t i = 0; i < lanes; i += step) store_float(directed(grid, at(i), way, least), result + i);
  } else if (format == kFp32 && mode == Rounding::rint) {
    for (size_t i = 0; i < lanes; i += step) store_float(at(i), result + i);
  } else {
    for (size_t i = 0; i < lanes; i += step) store_float(round_in(grid, at(i), mode), result + i);
  }
}

void estimates(const BlockOp& block_op, const Bits* x, Bits* result, size_t lanes) {
  const ir::Semantics& s = block_op.semantics;
  const Format format = format_of(s.type);
  const auto one_lane = [&](Bits value) { return estimate(s.op, s.table, format, value, s.segments.get()); };

  // An estimate is monotonic in the pattern, unless it has segments. Where neighbouring inputs share a cell,
  // its ends say it all.
  const auto [first, last] = range_of({x, lanes});
  const int fraction_bits = format.fraction_bits();
  const int dropped = fraction_bits - std::min(s.table.index_bits, fraction_bits);
  const bool root = s.op == Op::rsq;
  const bool may_share =
      format.sign(first) == format.sign(last) && (!s.segments || first == last) &&
      (first >> dropped == last >> dropped || !format.is_normal(first) || (root && format.sign(first) != 0));
  if (const Bits value = may_share ? one_lane(first) : 0; may_share && value == one_lane(last)) {
    for (size_t i = 0; i < lanes; i += hn::Lanes(kU)) hn::StoreU(hn::Set(kU, value), kU, result + i);
    return;
  }

  // The table's entry, with the exponent put in. Lanes whose input or result is not normal go one by one.
  const auto splat_int = [](Bits bits) HWY_ATTR { return hn::Set(kI, static_cast<int32_t>(bits)); };
  const auto end = splat_int(root ? format.infinity() : format.infinity() - 2 * format.min_normal());
  for (size_t i = 0; i < lanes; i += hn::Lanes(kU)) {
    const auto pattern = hn::BitCast(kI, hn::LoadU(kU, x + i));
    const auto sign = hn::And(pattern, splat_int(root ? 0 : format.sign_bit()));
    const auto size = hn::Xor(pattern, sign);
    const bool has_power =
        s.segments && !hn::AllFalse(kI, hn::And(size, splat_int(format.min_normal() - 1)) == splat_int(0));
    if (has_power || !hn::AllTrue(kI, hn::And(size > splat_int(format.min_normal() - 1), size < end))) {
      std::transform(x + i, x + i + hn::Lanes(kU), result + i, one_lane);
      continue;
    }
    const auto offset = size - splat_int(format.one());
    const auto cell = hn::And(hn::ShiftRightSame(offset, dropped), splat_int(block_op.table.size() - 1));
    const auto exponent = hn::And(hn::ShiftRightSame(offset, root ? 1 : 0), splat_int(-format.min_normal()));
    const auto entry = hn::BitCast(kI, entries_at(block_op.table, cell));
    hn::StoreU(hn::BitCast(kU, hn::Or(entry - exponent, sign)), kU, result + i);
  }
}

void look_up(const ir::Semantics& s, const Bits* index, Bits* result, size_t lanes) {
  // Neighbouring inputs mostly share their entry.
  auto differences = hn::Zero(kU);
  for (size_t i = 0; i < lanes; i += hn::Lanes(kU))
    differences = hn::Or(differences, hn::Xor(hn::LoadU(kU, index + i), hn::Set(kU, index[0])));
  if (index[0] < s.entries.size() && hn::AllTrue(kU, differences == hn::Zero(kU))) {
    std::fill_n(result, lanes, s.entries[index[0]]);
    return;
  }
  const auto size = hn::Set(kI, static_cast<int32_t>(s.entries.size()));
  const auto missing = hn::Set(kU, ir::missing_entry(s.type));
  for (size_t i = 0; i < lanes; i += hn::Lanes(kU)) {
    const auto at = hn::BitCast(kI, hn::LoadU(kU, index + i));
    const auto inside = hn::And(at > hn::Set(kI, -1), at < size);
    const auto entry = entries_at(s.entries, hn::IfThenElseZero(inside, at));
    hn::StoreU(hn::IfThenElse(hn::RebindMask(kU, inside), entry, missing), kU, result + i);
  }
}

}  // namespace ulplab::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::exec {

HWY_EXPORT(through_double);
HWY_EXPORT(estimates);
HWY_EXPORT(look_up);

void run_block_op(const BlockOp& block_op, std::array<const Bits*, 3> operands, Bits* result, size_t lanes) {
  const auto [a, b, c] = operands;
  switch (block_op.kind) {
    case BlockOp::Kind::through_double:
      return HWY_DYNAMIC_DISPATCH(through_double)(block_op.semantics, a, b, c, result, lanes);
    case BlockOp::Kind::estimate: return HWY_DYNAMIC_DISPATCH(estimates)(block_op, a, result, lanes);
    case BlockOp::Kind::lookup: return HWY_DYNAMIC_DISPATCH(look_up)(block_op.semantics, a, result, lanes);
    case BlockOp::Kind::tensix: return run_tensix(block_op.semantics, a, b, c, result, lanes);
    case BlockOp::Kind::scalar:
      for (size_t i = 0; i < lanes; ++i) result[i] = apply(block_op.semantics, a[i], b[i], c[i]);
  }
}

}  // namespace ulplab::exec
#endif
