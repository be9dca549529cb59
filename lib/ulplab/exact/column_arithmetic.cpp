#include "ulplab/exact/column_arithmetic.h"

#include "ulplab/base/simd.h"
#include "ulplab/exact/double_functions.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/exact/column_arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::exact::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, kWidestVector / 2> kD;
constexpr hn::RebindToSigned<decltype(kD)> kLong;
using V = hn::Vec<decltype(kD)>;
using M = hn::Mask<decltype(kD)>;

// A vector of intervals, and the lanes in which they are right.
struct Lanes {
  V lo;
  V hi;
  M valid;
};

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }
HWY_INLINE M finite(V x) { return hn::Abs(x) < splat(kInfinity); }
HWY_INLINE M regular(V x) { return hn::And(finite(x), hn::Abs(x) > splat(0)); }
HWY_INLINE M moderate(V x) { return hn::And(hn::Abs(x) > splat(0x1p-900), hn::Abs(x) < splat(0x1p1000)); }

// These four follow DoubleNumbers.

HWY_INLINE Lanes beside(V rounded, V error, M valid) {
  const auto bits = hn::BitCast(kLong, rounded);
  const auto up = hn::Or(hn::BroadcastSignBit(bits), hn::Set(kLong, 1));
  return {hn::IfThenElse(error < splat(0), hn::BitCast(kD, bits - up), rounded),
          hn::IfThenElse(error > splat(0), hn::BitCast(kD, bits + up), rounded), valid};
}

HWY_INLINE Lanes sum(V a, V b) {
  const V rounded = a + b;
  const V b_part = rounded - a;
  return beside(rounded, (a - (rounded - b_part)) + (b - b_part),
                hn::Or(finite(rounded), hn::Not(hn::And(finite(a), finite(b)))));
}

// With a zero, an infinity or NaN as an operand, the error is zero or NaN, which leaves a point.
template <bool kDivides>
HWY_INLINE Lanes product(V a, V b) {
  const V rounded = kDivides ? a / b : a * b;
  const V error = kDivides ? hn::Xor(hn::NegMulAdd(rounded, b, a), hn::And(b, hn::SignBit(kD)))
                           : hn::MulSub(a, b, rounded);
  const M plain = kDivides ? hn::And(moderate(rounded), moderate(a)) : moderate(rounded);
  return beside(rounded, error, hn::Or(plain, hn::Not(hn::And(regular(a), regular(b)))));
}

// `y` is the function's value at x.
HWY_INLINE Lanes around(const RealFunction& f, V x, V y) {
  const V error = hn::Abs(y) * splat(kDoubleError) + splat(0x1p-1000);
  V lo = hn::Max(y - error, splat(f.range.lo));
  V hi = hn::Min(y + error, splat(f.range.hi));
  if (f.shape == Shape::increasing || f.shape == Shape::decreasing) {
    const M above = f.shape == Shape::increasing ? x > splat(f.anchor_x) : x <= splat(f.anchor_x);
    lo = hn::IfThenElse(above, hn::Max(lo, splat(f.anchor_y)), lo);
    hi = hn::IfThenElse(above, hi, hn::Min(hi, splat(f.anchor_y)));
  }
  const M landmark = hn::Or(x == splat(0), x == splat(f.anchor_x));
  const M inside = hn::And(x > splat(f.domain.lo), x < splat(f.domain.hi));
  return {lo, hi, hn::AndNot(landmark, hn::And(inside, moderate(y)))};
}

HWY_INLINE Lanes sum_of_intervals(Lanes a, Lanes b) {
  const Lanes least = sum(a.lo, b.lo);
  const Lanes most = sum(a.hi, b.hi);
  return {least.lo, most.hi, hn::And(hn::And(a.valid, b.valid), hn::And(finite(least.lo), finite(most.hi)))};
}

// Where neither operand reaches zero, the ends of the result come from the ends of their magnitudes.
template <bool kDivides>
HWY_INLINE Lanes product_of_intervals(Lanes a, Lanes b) {
  const auto near = [](Lanes x) HWY_ATTR { return hn::Max(x.lo, hn::Neg(x.hi)); };
  const auto far = [](Lanes x) HWY_ATTR { return hn::Max(x.hi, hn::Neg(x.lo)); };
  const Lanes least = product<kDivides>(near(a), kDivides ? far(b) : near(b));
  const Lanes most = product<kDivides>(far(a), kDivides ? near(b) : far(b));
  const M negative = hn::Xor(a.lo, hn::And(b.lo, hn::SignBit(kD))) < splat(0);
  const M apart = hn::And(hn::And(a.valid, near(a) > splat(0)), hn::And(b.valid, near(b) > splat(0)));
  return {hn::IfThenElse(negative, hn::Neg(most.hi), least.lo),
          hn::IfThenElse(negative, hn::Neg(least.lo), most.hi),
          hn::And(hn::And(apart, hn::And(least.valid, most.valid)),
                  hn::And(regular(least.lo), regular(most.hi)))};
}

template <class Rule>
HWY_INLINE bool each_vector(const Column& a, const Column& b, size_t count, Column& result, Rule rule) {
  const auto load = [](const Column& column, size_t i) HWY_ATTR {
    const V lo = hn::Load(kD, &column.lo[i]);
    const V hi = hn::Load(kD, &column.hi[i]);
    return Lanes{lo, hi, lo <= hi};
  };
  M all_valid = splat(0) < splat(1);
  M any_open = splat(1) < splat(0);
  for (size_t i = 0; i < count; i += hn::Lanes(kD)) {
    const Lanes lanes = rule(load(a, i), load(b, i));
    hn::Store(hn::IfThenElse(lanes.valid, lanes.lo, splat(1)), kD, &result.lo[i]);
    hn::Store(hn::IfThenElseZero(lanes.valid, lanes.hi), kD, &result.hi[i]);
    all_valid = hn::And(all_valid, lanes.valid);
    any_open = hn::Or(any_open, lanes.lo < lanes.hi);
  }
  result.all_points = hn::AllFalse(kD, any_open);
  return hn::AllTrue(kD, all_valid);
}

template <bool kDivides>
bool products(const Column& a, const Column& b, size_t count, Column& result) {
  // No product or quotient of floats comes near the ends of the doubles.
  if (a.all_floats && b.all_floats)
    return each_vector(a, b, count, result, [](Lanes x, Lanes y) HWY_ATTR {
      const Lanes lanes = product<kDivides>(x.lo, y.lo);
      return Lanes{lanes.lo, lanes.hi, hn::FirstN(kD, hn::Lanes(kD))};
    });
  if (a.all_points && b.all_points)
    return each_vector(a, b, count, result,
                       [](Lanes x, Lanes y) HWY_ATTR { return product<kDivides>(x.lo, y.lo); });
  return each_vector(a, b, count, result,
                     [](Lanes x, Lanes y) HWY_ATTR { return product_of_intervals<kDivides>(x, y); });
}

// The values of the others may be exact, and the scalar rule finds out where.
bool is_plain(const RealFunction& f) {
  return f.in_doubles != nullptr && f.shape != Shape::stairs && !f.half_turns && f.mpfr != mpfr_sqrt;
}

}  // namespace

void fill_lanes(const Bits* floats, size_t count, Column& column) {
  constexpr hn::Rebind<Bits, decltype(kD)> kHalfU;
  constexpr hn::Rebind<float, decltype(kD)> kHalfF;
  for (size_t i = 0; i < count; i += hn::Lanes(kD)) {
    const V value = hn::PromoteTo(kD, hn::BitCast(kHalfF, hn::LoadU(kHalfU, floats + i)));
    hn::Store(value, kD, &column.lo[i]);
    hn::Store(value, kD, &column.hi[i]);
  }
  column.all_points = column.all_floats = true;
}

bool lanes_of(const Expression::Node& node, const Column& a, const Column& b, size_t count, Column& result) {
  using Kind = Expression::Kind;
  const auto by = [&](auto rule) HWY_ATTR { return each_vector(a, b, count, result, rule); };
  if (node.kind == Kind::negate)
    return by([](Lanes x, Lanes) HWY_ATTR { return Lanes{hn::Neg(x.hi), hn::Neg(x.lo), x.valid}; });
  if (node.kind == Kind::add && a.all_points && b.all_points)
    return by([](Lanes x, Lanes y) HWY_ATTR { return sum(x.lo, y.lo); });
  if (node.kind == Kind::add) return by([](Lanes x, Lanes y) HWY_ATTR { return sum_of_intervals(x, y); });
  if (ULPLAB_TARGET_FUSES && node.kind == Kind::divide) return products<true>(a, b, count, result);
  if (ULPLAB_TARGET_FUSES && (node.kind == Kind::multiply || (node.kind == Kind::damp && !b.all_points)))
    return products<false>(a, b, count, result);
  if (node.kind == Kind::call && a.all_points && is_plain(*node.function)) {
    const RealFunction f = *node.function;
    if (f.of_each != nullptr) f.of_each({a.lo.data(), count}, result.lo.data());
    for (size_t i = 0; i < count && f.of_each == nullptr; ++i) result.lo[i] = f.in_doubles(a.lo[i]);
    return each_vector(a, result, count, result,
                       [&](Lanes x, Lanes y) HWY_ATTR { return around(f, x.lo, y.lo); });
  }
  return by([](Lanes x, Lanes) HWY_ATTR { return Lanes{x.lo, x.lo, splat(1) < splat(0)}; });
}

}  // namespace ulplab::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::exact {

HWY_EXPORT(fill_lanes);
HWY_EXPORT(lanes_of);

void fill_column(const Bits* floats, size_t count, Column& column) {
  HWY_DYNAMIC_DISPATCH(fill_lanes)(floats, count, column);
}

bool apply_to_lanes(const Expression::Node& node, const Column& a, const Column& b, size_t count,
                    Column& result) {
  return HWY_DYNAMIC_DISPATCH(lanes_of)(node, a, b, count, result);
}

}  // namespace ulplab::exact
#endif
