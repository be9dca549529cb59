// The values of a sketch's nodes, and what each rounding added.

#include "ulplab/evolve/evaluator.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/evolve/forward.cpp"
#include <hwy/foreach_target.h>

#include "ulplab/evolve/rows.h"

HWY_BEFORE_NAMESPACE();
namespace ulplab::evolve::HWY_NAMESPACE {
namespace {

// An inexact sum is nudged toward the exact one, so that it cannot be a tie of a narrower type.
HWY_INLINE V sum_off_ties(V a, V b) {
  const V sum = a + b;
  const V lost = when(hn::Abs(a) > hn::Abs(b), b - (sum - a), a - (sum - b));
  return when(nonzero(lost), sum + hn::CopySign(sum * all(0x1p-52), lost), sum);
}

// The last bit is set unless x is 0, so that the result is seen to be inexact.
HWY_INLINE V exp_of(V x) {
  const V inside = when(hn::Abs(x) < all(200), x, all(0));
  const V n = nearest(inside * all(1.4426950408889634));
  const V r = (inside - n * all(0x1.62e42feep-1)) - n * all(0x1.a39ef35793c76p-33);
  const V r2 = r * r;
  V even = all(1.0 / 3628800);
  V odd = all(1.0 / 39916800);
  for (const double factorial : {40320.0, 720.0, 24.0, 2.0}) even = even * r2 + all(1 / factorial);
  for (const double factorial : {362880.0, 5040.0, 120.0, 6.0, 1.0}) odd = odd * r2 + all(1 / factorial);
  const V y = hn::Or((all(1) + (odd * r + even * r2)) * two_to(n), only(nonzero(x), pattern(1)));
  return when(hn::Abs(x) < all(200), y, when(x < all(0), all(0), x * all(kInf)));
}

HWY_INLINE V estimate_of(Op op, ir::TableShape table, V x) {
  const uint64_t half_cell = uint64_t{1} << (51U - table.index_bits);
  const V middle =
      when(hn::And(finite(x), nonzero(x)), hn::Or(hn::And(x, pattern(-half_cell)), pattern(half_cell)), x);
  const V y = all(1) / (op == Op::rec ? middle : hn::Sqrt(middle));
  const V big = binade(y, 0x1p-300) * all(kWhole * power_of_two(-table.output_bits));
  return hn::CopySignToAbs((hn::Abs(y) + big) - big, y);
}

HWY_INLINE V as_unsigned(const Grid& grid, V v) { return v + only(v < all(0), all(grid.span)); }

// It rises with the value's place in NanRule::ordered.
HWY_INLINE V place_of(V v) {
  return hn::CopySignToAbs(
      when(number(v), hn::Min(hn::Max(hn::Abs(v), all(0x1p-400)), all(0x1p400)), all(kInf)), v);
}

// The last bit that Tenstorrent's multiplier keeps is set if it has dropped any.
HWY_INLINE V jammed_product(V a, V b) {
  const V step = product_step(a, b) * all(2);
  const V steps = hn::Abs(a * b) / step;
  return hn::CopySignToAbs((floor_of(steps) + only(steps > floor_of(steps), all(0.5))) * step, a * b);
}

// Unless the chip's are known, the sign and payload of a NaN are not the kernel's to rely on, so they differ
// from point to point.
HWY_INLINE V bits_of(const Grid& grid, V v, size_t i, bool knows_nan_signs) {
  const V floor = binade(v, grid.least);
  const V size = ((exponent(floor) - all(grid.format.emin())) + hn::Abs(v) / floor) * all(1 / grid.spacing);
  const V half = hn::Iota(kD, static_cast<double>(i)) * all(0.5);
  const V sign =
      when(number(knows_nan_signs ? all(0) : v), hn::CopySignToAbs(all(1), v), floor_of(half) - half);
  return when(finite(v), size, when(number(v), all(grid.format.infinity()), all(grid.format.quiet_nan()))) -
         only(sign < all(0), all(grid.span / 2));
}

HWY_INLINE V float_of(const Grid& grid, V bits) {
  const V size = bits + only(bits < all(0), all(grid.span / 2));
  const V field = hn::Max(floor_of(size * all(grid.spacing)) - all(1), all(0));
  const V value = (size * all(grid.spacing) - field) * two_to(field + all(grid.format.emin()));
  const V top = all(grid.format.infinity());
  return hn::CopySignToAbs(when(size < top, value, when(size == top, all(kInf), all(NAN))), bits);
}

bool needs_scalar(const Node& node, const Form& form) {
  return form.semantics.dump || form.semantics.segments || node.op == Op::lookup ||
         form.semantics.mode != Rounding::rint || (form.semantics.saturate && is_integer(node.type)) ||
         is_byte(node.type);
}

void by_scalar_semantics(const Node& node, const Form& form, const std::array<const Row*, 3>& in, Row& out) {
  for (size_t i = 0; i < kPoints; ++i) {
    const auto operand = [&](size_t k) {
      const double value = node.operands[k] >= 0 ? (*in[k])[i] : 0;
      const Type type = operand_type_at(node.op, node.operand_type, k);
      return is_float(type) ? round_to(format_of(type), value)
                            : ir::wrap_to(type, static_cast<int64_t>(value));
    };
    out[i] = ir::value_of(node.type, apply(form.semantics, operand(0), operand(1), operand(2)));
  }
}

// The same as unrounded(), for what only some chips have.
template <class Set>
bool unrounded_on_chip(const Node& node, const Form& form, const Set& set) {
  const Op op = node.op;
  if (form.semantics.nan_rule == ir::NanRule::ordered) {
    if (op == Op::min || op == Op::max)
      return set([&](V a, V b) {
        return when(op == Op::min ? place_of(a) < place_of(b) : place_of(b) < place_of(a), a, b);
      });
    const auto truth = [&](std::partial_ordering order) {
      return all(info(op).meaning.holds(order) ? 1 : 0);
    };
    const V less = truth(std::partial_ordering::less);
    const V equal = truth(std::partial_ordering::equivalent);
    const V greater = truth(std::partial_ordering::greater);
    return set([&](V a, V b) {
      return when(place_of(a) < place_of(b), less, when(place_of(a) == place_of(b), equal, greater));
    });
  }
  if (op == Op::abs && form.semantics.has_own_nan())
    return set([](V a, V) { return when(number(a), hn::Abs(a), a); });
  if (op == Op::copysign) return set([](V a, V b) { return hn::CopySign(a, b); });
  if (op == Op::newton_rsq)
    return set([](V a, V b) { return sum_off_ties(all(3), hn::Neg(a * b)) * all(0.5); });
  if (op == Op::ldexp || op == Op::scalef)
    return set([](V a, V b) {
      return when(number(b), a * two_to(floor_of(hn::Min(hn::Max(b, all(-400)), all(400)))), b);
    });
  if (op == Op::getexp)
    return set([](V a, V) {
      return when(a == all(0), all(-kInf), when(finite(a), exponent(hn::Abs(a)), hn::Abs(a)));
    });
  if (op == Op::getmant) return set([](V a, V) { return when(number(a), significand(a), a); });
  if (op == Op::from_sign_magnitude)
    return set([half = all(Grid(node.operand_type).span / 2)](V a, V) {
      return when(a < all(0), hn::Neg(a + half), a);
    });
  if (op != Op::setexp && op != Op::exexp) return false;
  const Grid grid(node.operand_type);
  const V fields = all(2.0 * grid.format.bias + 2);
  const V field_step = all(grid.format.min_normal());
  return set([&](V a, V b) {
    const V size = bits_of(grid, hn::Abs(a), 0, true);
    const V field = floor_of(size / field_step);
    if (op == Op::exexp) return field - all(grid.format.bias);
    return hn::CopySign(float_of(grid, size + (b - floor_of(b / fields) * fields - field) * field_step), a);
  });
}

// The result before it is rounded. Returns false for an operation that it does not know.
bool unrounded(const Node& node, const Palette& palette, const std::array<const Row*, 3>& in, Row& out) {
  const Form& form = palette[node];
  const auto set = [&out, &first = *in[0], &second = *in[1]](auto f) {
    each([&](size_t i) { put(out, i, f(at(first, i), at(second, i))); });
    return true;
  };
  const auto set_at = [&](auto f) {
    each([&](size_t i) { put(out, i, f(i)); });
    return true;
  };
  const Op op = node.op;
  const bool floats = is_float(node.operand_type);
  if ((op > Op::dot || op == Op::copysign || form.semantics.has_own_nan()) &&
      unrounded_on_chip(node, form, set))
    return true;
  if (op == Op::add) return set([](V a, V b) { return a + b; });
  if (op == Op::mul) return set([](V a, V b) { return a * b; });
  if (op == Op::sub) return set([](V a, V b) { return a - b; });
  if (op == Op::div) return set([](V a, V b) { return a / b; });
  if (op == Op::cast && is_float(node.type)) return set([](V a, V) { return a; });
  if (op == Op::abs) return set([](V a, V) { return hn::Abs(a); });
  if (op == Op::exp) return set([](V a, V) { return exp_of(a); });
  if (op == Op::ln) return set([](V a, V) { return log_of(a); });
  if (op == Op::sqrt) return set([](V a, V) { return hn::Sqrt(a); });
  if (op == Op::min)
    return set(
        [](V a, V b) { return when(a == b, hn::Or(a, b), when(hn::Or(a < b, hn::Not(number(a))), a, b)); });
  if (op == Op::max)
    return set(
        [](V a, V b) { return when(a == b, hn::And(a, b), when(hn::Or(a > b, hn::Not(number(a))), a, b)); });
  if (op == Op::mad) {
    const V product_sign = all(node.negate_product ? -0.0 : 0.0);
    const V addend_sign = all(node.negate_addend ? -0.0 : 0.0);
    const bool jams = form.semantics.has_own_nan();
    return set_at([&](size_t i) {
      const V product = jams ? jammed_product(at(*in[0], i), at(*in[1], i)) : at(*in[0], i) * at(*in[1], i);
      return sum_off_ties(hn::Xor(product, product_sign), hn::Xor(at(*in[2], i), addend_sign));
    });
  }
  if (op == Op::newton) return set([](V a, V b) { return sum_off_ties(all(2), hn::Neg(a * b)); });
  if (is_estimate(op)) return set([&](V a, V) { return estimate_of(op, form.semantics.table, a); });
  if (op == Op::select)
    return set_at([&](size_t i) { return when(at(*in[0], i) > all(0), at(*in[1], i), at(*in[2], i)); });
  if (op == Op::lt || op == Op::le) {
    const V most = all(form.as_fp16 ? kBf16.to_double(kFp16.infinity()) : kInf);
    return set([&](V a, V b) {
      return only(hn::And(op == Op::lt ? a < b : a <= b, hn::And(hn::Abs(a) <= most, hn::Abs(b) <= most)),
                  all(1));
    });
  }
  if (op == Op::eq) return set([](V a, V b) { return only(a == b, all(1)); });
  if (op == Op::ne) {
    const bool unequal = form.semantics.nan_is_unequal;
    return set([&](V a, V b) { return only(unequal ? hn::Not(a == b) : hn::Or(a<b, a> b), all(1)); });
  }
  if (op == Op::bit_or && floats)
    return set([](V a, V b) { return hn::Or(a, only(number(b), hn::And(b, all(-0.0)))); });
  if (op == Op::integral) {
    const V zero = all(form.semantics.integral_keeps_negative_zero ? -0.0 : 0.0);
    return set([&](V a, V) { return hn::CopySignToAbs(hn::Abs(nearest(a)), a) + zero; });
  }
  const Grid from(node.operand_type);
  const Grid to(node.type);
  if (op == Op::cast)
    return set([&](V a, V) {
      return nearest(hn::Min(hn::Max(only(number(a), a), all(-to.span / 2)), all(to.span / 2 - 1)));
    });
  if (op == Op::bitcast && floats)
    return set_at([&](size_t i) { return bits_of(from, at(*in[0], i), i, palette.knows_nan_signs()); });
  if (op == Op::bitcast) return set([&](V a, V) { return float_of(to, a); });
  const V scale = all(power_of_two(static_cast<int>(op == Op::shl ? node.value : -node.value)));
  if (is_shift(op))
    return set([&](V a, V) {
      return op == Op::shl ? a * scale : floor_of((op == Op::sar ? a : as_unsigned(to, a)) * scale);
    });
  if (!is_bitwise(op)) return false;
  return set([&](V a, V b) {
    const V p = as_unsigned(to, a) + all(0x1p52);
    const V q = as_unsigned(to, b) + all(0x1p52);
    return hn::Or(op == Op::bit_and  ? hn::And(p, q)
                  : op == Op::bit_or ? hn::Or(p, q)
                                     : hn::Xor(p, q),
                  all(0x1p52)) -
           all(0x1p52);
  });
}

void round_row(const Node& node, const Form& form, Row& values, Row& slip) {
  const Grid grid(node.type);
  if (is_integer(node.type)) {
    each([&](size_t i) {
      const V v = at(values, i);
      put(values, i, v - floor_of(v * all(1 / grid.span) + all(0.5)) * all(grid.span));
    });
    return;
  }
  const bool saturates = form.semantics.saturate && grid.format.width <= 16;
  if (node.type == Type::mask || (!slips(node) && !saturates)) return;
  const V scale = all(grid.spacing * kWhole);
  const V largest = all(grid.format.to_double(grid.format.max_finite()));
  const V overflow = saturates ? largest : all(kInf);
  const V flushed = all(form.semantics.flush ? grid.least : 0);
  if (saturates) each([&](size_t i) { put(values, i, only(number(at(values, i)), at(values, i))); });
  each([&](size_t i) {
    const V exact = at(values, i);
    const V big = binade(exact, grid.least) * scale;
    const V size = (hn::Abs(exact) + big) - big;
    const V value =
        hn::CopySignToAbs(hn::IfThenZeroElse(size < flushed, when(size > largest, overflow, size)), exact);
    put(values, i, value);
    put(slip, i, only(size <= largest, value - exact));
  });
}

// What a partly fused unit does beside rounding: it cuts a product short, and seldom gives -0 or, on
// Blackhole, a negative NaN. A product with -1 is only a change of sign.
void finish_partly_fused(const Sketch& sketch, const Node& node, ir::MultiplyAdd chip,
                         const std::array<const Row*, 3>& in, Row& values, Row& slip) {
  if (node.op == Op::mul && sketch.is_constant(node.operands[1]) && sketch[node.operands[1]].value == -1)
    return;
  const V zero = all(node.op == Op::mul || chip == ir::MultiplyAdd::wormhole ? 0.0 : -0.0);
  const V cut = all(node.op != Op::mad ? 0 : node.negate_product ? -1 : 1);
  each([&](size_t i) {
    const V value = at(values, i) + zero;
    put(values, i, chip == ir::MultiplyAdd::wormhole ? value : when(number(value), value, hn::Abs(value)));
    const V lost = jammed_product(at(*in[0], i), at(*in[1], i)) - at(*in[0], i) * at(*in[1], i);
    put(slip, i, at(slip, i) + only(finite(lost), lost * cut));
  });
}

void forward(const Sketch& sketch, const Palette& palette, const Sample& sample, Run& run) {
  for (std::vector<Row>* rows : {&run.values, &run.slips, &run.slopes})
    rows->resize(std::max(rows->size(), sketch.nodes.size()));
  std::array<Row, 3> flushed;
  for (int n = 0; n < sketch.size(); ++n) {
    const Node& node = sketch[n];
    Row& out = run.values[n];
    if (node.op == Op::input) out = node.value == 0 ? sample.x : sample.y;
    if (node.op == Op::constant) each([&, value = all(node.value)](size_t i) { put(out, i, value); });
    if (node.op == Op::input || node.op == Op::constant) continue;
    const Form& form = palette[node];
    std::array<const Row*, 3> in{};
    for (size_t k = 0; k < 3; ++k) {
      in[k] = &run.values[std::max<int>(node.operands[k], 0)];
      if (!form.semantics.flush || node.operands[k] < 0 ||
          !is_float(operand_type_at(node.op, node.operand_type, k)))
        continue;
      const V least = all(Grid(node.operand_type).least);
      each([&](size_t i) {
        const V v = at(*in[k], i);
        put(flushed[k], i, when(hn::Abs(v) < least, hn::And(v, all(-0.0)), v));
      });
      in[k] = &flushed[k];
    }
    run.work += node.op == Op::exp || node.op == Op::ln ? 2 : 1;
    if (!needs_scalar(node, form) && unrounded(node, palette, in, out)) {
      round_row(node, form, out, run.slips[n]);
      if (form.semantics.multiply_add != ir::MultiplyAdd::ieee)
        finish_partly_fused(sketch, node, form.semantics.multiply_add, in, out, run.slips[n]);
    } else {
      by_scalar_semantics(node, form, in, out);
      run.slips[n].fill(0);
      run.work += 20;
    }
  }
}

}  // namespace
}  // namespace ulplab::evolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::evolve {

HWY_EXPORT(forward);

void run_forward(const Sketch& sketch, const Palette& palette, const Sample& sample, Run& run) {
  HWY_DYNAMIC_DISPATCH(forward)(sketch, palette, sample, run);
}

}  // namespace ulplab::evolve
#endif
