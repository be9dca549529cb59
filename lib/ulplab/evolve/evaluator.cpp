// Every value is held as a double. Only operations that IEEE 754 defines are used, and sums have a fixed
// order, so the results are the same with any vector width.

#include "ulplab/evolve/evaluator.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/evolve/evaluator.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::evolve::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kSumLanes = 8;
constexpr hn::CappedTag<double, kSumLanes> kD;
constexpr hn::RebindToSigned<decltype(kD)> kI;
constexpr hn::RebindToUnsigned<decltype(kD)> kU;
using V = hn::Vec<decltype(kD)>;
using M = hn::Mask<decltype(kD)>;
constexpr double kInf = exact::kInfinity;
constexpr double kWhole = 0x1.8p52;  // adding it rounds to a whole number, which is then in the low bits

HWY_INLINE V all(double value) { return hn::Set(kD, value); }
HWY_INLINE V pattern(uint64_t bits) { return hn::BitCast(kD, hn::Set(kU, bits)); }
HWY_INLINE V at(const Row& row, size_t i) { return hn::Load(kD, row.data() + i); }
HWY_INLINE void put(Row& row, size_t i, V value) { hn::Store(value, kD, row.data() + i); }
HWY_INLINE V when(M mask, V yes, V no) { return hn::IfThenElse(mask, yes, no); }
HWY_INLINE V only(M mask, V yes) { return hn::IfThenElseZero(mask, yes); }
HWY_INLINE M finite(V v) { return hn::Abs(v) < all(kInf); }
HWY_INLINE M number(V v) { return hn::Eq(v, v); }
HWY_INLINE M nonzero(V v) { return hn::Abs(v) > all(0); }
HWY_INLINE V nearest(V v) { return (v + all(kWhole)) - all(kWhole); }
HWY_INLINE V floor_of(V v) { return nearest(v) - only(nearest(v) > v, all(1)); }
HWY_INLINE V two_to(V n) {
  return hn::BitCast(kD, hn::ShiftLeft<52>(hn::BitCast(kU, n + all(kWhole + 1023))));
}
HWY_INLINE V exponent(V size) {
  return hn::Or(hn::BitCast(kD, hn::ShiftRight<52>(hn::BitCast(kU, size))), all(0x1p52)) - all(0x1p52 + 1023);
}
HWY_INLINE V significand(V v) { return hn::Or(hn::And(v, pattern((uint64_t{1} << 52U) - 1)), all(1)); }
HWY_INLINE V binade(V v, double least) {
  return hn::Min(hn::Max(hn::And(v, all(kInf)), all(least)), all(0x1p300));
}

template <class F>
HWY_INLINE void each(F f) {
  for (size_t i = 0; i < kPoints; i += hn::Lanes(kD)) f(i);
}

template <class F>
HWY_INLINE double sum_of(F f) {
  alignas(64) std::array<double, kSumLanes> parts{};
  for (size_t lane = 0; lane < kSumLanes; lane += hn::Lanes(kD)) {
    V even = all(0);
    V odd = all(0);
    for (size_t i = lane; i < kPoints; i += 2 * kSumLanes) {
      even += f(i);
      odd += f(i + kSumLanes);
    }
    hn::Store(even + odd, kD, parts.data() + lane);
  }
  return ((parts[0] + parts[1]) + (parts[2] + parts[3])) + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
}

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

HWY_INLINE V log_of(V x) {
  const M high = significand(x) > all(1.4142135623730951);
  const V m = significand(x) * when(high, all(0.5), all(1));
  const V z = (m - all(1)) / (m + all(1));
  V sum = all(2.0 / 17);
  for (int k = 15; k > 0; k -= 2) sum = sum * (z * z) + all(2.0 / k);
  const V y = (exponent(hn::Abs(x)) + only(high, all(1))) * all(0.6931471805599453) + z * sum;
  return when(x > all(0), when(finite(x), y, x), when(x == all(0), all(-kInf), all(NAN)));
}

// Within 0.01 of log2 x, for x from 1.
HWY_INLINE V rough_log2(V x) {
  const V m = significand(x) - all(1);
  return exponent(x) + m * (all(1.34) - all(0.34) * m);
}

HWY_INLINE V estimate_of(Op op, ir::TableShape table, V x) {
  const uint64_t half_cell = uint64_t{1} << (51U - table.index_bits);
  const V middle =
      when(hn::And(finite(x), nonzero(x)), hn::Or(hn::And(x, pattern(-half_cell)), pattern(half_cell)), x);
  const V y = all(1) / (op == Op::rec ? middle : hn::Sqrt(middle));
  const V big = binade(y, 0x1p-300) * all(kWhole * power_of_two(-table.output_bits));
  return hn::CopySignToAbs((hn::Abs(y) + big) - big, y);
}

struct Grid {
  explicit Grid(Type type)
      : format(format_of(type)),
        least(power_of_two(format.emin())),
        spacing(power_of_two(-format.fraction_bits())),
        span(power_of_two(width_of(type))) {}

  Format format;
  double least, spacing, span;
};

HWY_INLINE V ulp_of(const Grid& grid, V v) { return binade(v, grid.least) * all(grid.spacing); }
HWY_INLINE V as_unsigned(const Grid& grid, V v) { return v + only(v < all(0), all(grid.span)); }

// The sign and payload of a NaN are not the kernel's to rely on, so they differ from point to point.
HWY_INLINE V bits_of(const Grid& grid, V v, size_t i) {
  const V floor = binade(v, grid.least);
  const V size = ((exponent(floor) - all(grid.format.emin())) + hn::Abs(v) / floor) * all(1 / grid.spacing);
  const V half = hn::Iota(kD, static_cast<double>(i)) * all(0.5);
  const V sign = when(number(v), hn::CopySignToAbs(all(1), v), floor_of(half) - half);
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
  return form.semantics.dump || node.op == Op::lookup || form.semantics.mode != Rounding::rint ||
         (form.semantics.saturate && is_integer(node.type)) || !format_of(node.type).has_infinity;
}

void by_scalar_semantics(const Node& node, const Form& form, const std::array<const Row*, 3>& in, Row& out) {
  for (size_t i = 0; i < kPoints; ++i) {
    const auto operand = [&](size_t k) {
      const double value = node.operands[k] >= 0 ? (*in[k])[i] : 0;
      return is_float(node.operand_type) ? round_to(format_of(node.operand_type), value)
                                         : ir::wrap_to(node.operand_type, static_cast<int64_t>(value));
    };
    out[i] = ir::value_of(node.type, apply(form.semantics, operand(0), operand(1), operand(2)));
  }
}

// The result before it is rounded. Returns false for an operation that it does not know.
bool unrounded(const Node& node, const Form& form, const std::array<const Row*, 3>& in, Row& out) {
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
    return set_at([&](size_t i) {
      return sum_off_ties(hn::Xor(at(*in[0], i) * at(*in[1], i), product_sign),
                          hn::Xor(at(*in[2], i), addend_sign));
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
  if (op == Op::bitcast && floats) return set_at([&](size_t i) { return bits_of(from, at(*in[0], i), i); });
  if (op == Op::bitcast) return set([&](V a, V) { return float_of(to, a); });
  const V scale = all(power_of_two(static_cast<int>(op == Op::shl ? node.value : -node.value)));
  if (is_shift(op))
    return set([&](V a, V) {
      return op == Op::shl ? a * scale : floor_of((op == Op::sar ? a : as_unsigned(to, a)) * scale);
    });
  if (op != Op::bit_and && op != Op::bit_or) return false;
  return set([&](V a, V b) {
    const V p = as_unsigned(to, a) + all(0x1p52);
    const V q = as_unsigned(to, b) + all(0x1p52);
    return (op == Op::bit_and ? hn::And(p, q) : hn::Or(p, q)) - all(0x1p52);
  });
}

// Whether the operation can round.
bool slips(const Node& node) {
  if (!is_float(node.type)) return false;
  if (node.op == Op::cast) return node.type != Type::fp32 || node.operand_type == Type::i32;
  return node.op != Op::min && node.op != Op::max && node.op != Op::integral && is_arithmetic(node.op);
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
      if (!form.semantics.flush || node.operands[k] < 0 || !is_float(node.operand_type)) continue;
      const V least = all(Grid(node.operand_type).least);
      each([&](size_t i) {
        const V v = at(*in[k], i);
        put(flushed[k], i, when(hn::Abs(v) < least, hn::And(v, all(-0.0)), v));
      });
      in[k] = &flushed[k];
    }
    run.work += node.op == Op::exp || node.op == Op::ln ? 2 : 1;
    if (!needs_scalar(node, form) && unrounded(node, form, in, out)) {
      round_row(node, form, out, run.slips[n]);
    } else {
      by_scalar_semantics(node, form, in, out);
      run.slips[n].fill(0);
      run.work += 20;
    }
  }
}

// Passes a node's slope on to its operands.
void pass_back(const Sketch& sketch, int n, Run& run, std::span<bool> reached) {
  const Node& node = sketch[n];
  const Op op = node.op;
  const Row& slope = run.slopes[n];
  const Row& out = run.values[n];
  const Row& first = run.values[node.operands[0]];
  const Row& second = run.values[std::max<int>(node.operands[1], 0)];
  // The slope is 0 in a branch that is not taken, whatever that branch holds.
  const auto pass = [&](size_t k, auto derivative) {
    if (sketch[node.operands[k]].op == Op::input) return;
    Row& into = run.slopes[node.operands[k]];
    const auto part = [&](size_t i) {
      const V product = at(slope, i) * derivative(at(first, i), at(second, i), at(out, i));
      return only(finite(product), product);
    };
    if (std::exchange(reached[node.operands[k]], true))
      return each([&](size_t i) { put(into, i, at(into, i) + part(i)); });
    each([&](size_t i) { put(into, i, part(i)); });
  };
  const auto pass_times = [&](size_t k, double factor) { pass(k, [&](V, V, V) { return all(factor); }); };
  if (op == Op::add || op == Op::sub || (op == Op::bit_or && is_integer(node.type))) {
    pass_times(0, 1);
    pass_times(1, op == Op::sub ? -1 : 1);
  } else if (op == Op::mul || op == Op::mad || op == Op::newton) {
    const V sign = all(node.negate_product || op == Op::newton ? -0.0 : 0.0);
    pass(0, [&](V, V b, V) { return hn::Xor(b, sign); });
    pass(1, [&](V a, V, V) { return hn::Xor(a, sign); });
    if (op == Op::mad) pass_times(2, node.negate_addend ? -1 : 1);
  } else if (op == Op::div) {
    pass(0, [](V, V b, V) { return all(1) / b; });
    pass(1, [](V, V b, V v) { return hn::Neg(v) / b; });
  } else if (op == Op::min || op == Op::max) {
    pass(0, [](V a, V, V v) { return only(a == v, all(1)); });
    pass(1, [](V a, V, V v) { return hn::IfThenZeroElse(a == v, all(1)); });
  } else if (op == Op::select) {
    pass(1, [](V mask, V, V) { return mask; });
    pass(2, [](V mask, V, V) { return all(1) - mask; });
  } else if (op == Op::abs || op == Op::bit_or) {
    pass(0, [](V a, V, V v) { return when(a == v, all(1), all(-1)); });
  } else if (op == Op::exp) {
    pass(0, [](V, V, V v) { return v; });
  } else if (op == Op::ln) {
    pass(0, [](V a, V, V) { return all(1) / a; });
  } else if (op == Op::sqrt || is_estimate(op)) {
    const V power = all(op == Op::sqrt ? 0.5 : op == Op::rsq ? -0.5 : -1);
    pass(0, [&](V a, V, V v) { return power * v / a; });
  } else if (op == Op::bitcast && is_float(node.type)) {
    pass(0, [grid = Grid(node.type)](V, V, V v) { return hn::CopySignToAbs(ulp_of(grid, v), v); });
  } else if (op == Op::bitcast) {
    pass(0, [grid = Grid(node.operand_type)](V a, V, V) {
      return hn::CopySignToAbs(all(1) / ulp_of(grid, a), a);
    });
  } else if (op == Op::bit_and) {
    pass(0, [](V, V b, V) { return b - all(2) * floor_of(b * all(0.5)); });
  } else if (op == Op::cast && is_float(node.type)) {
    pass_times(0, 1);
  }
}

void backward(const Sketch& sketch, const Palette& palette, Run& run) {
  std::array<bool, kMostNodes> reached;
  std::fill_n(reached.begin(), sketch.size(), false);
  reached[sketch.result] = true;
  each([&](size_t i) {
    put(run.slopes[sketch.result], i, all(1));
    put(run.smooth, i, all(0));
    put(run.noise, i, all(0));
  });
  for (int n = sketch.size() - 1; n >= 0; --n) {
    const Node& node = sketch[n];
    if (!reached[n] && node.op == Op::constant) each([&](size_t i) { put(run.slopes[n], i, all(0)); });
    if (!reached[n] || node.operands[0] < 0 || sketch.rounds_to_whole(node)) continue;
    pass_back(sketch, n, run, reached);
    if (!slips(node)) continue;
    const Form& form = palette[node];
    const Grid grid(node.type);
    const V reach = all(form.assumed ? 1 + form.semantics.slack : 0.5);
    const Row& slopes = run.slopes[n];
    const Row& node_slips = run.slips[n];
    const Row& values = run.values[n];
    each([&](size_t i) {
      const V slope = at(slopes, i);
      const V slip = at(node_slips, i);
      const V value = at(values, i);
      put(run.smooth, i, at(run.smooth, i) - slope * slip);
      put(run.noise, i,
          at(run.noise, i) +
              only(hn::And(nonzero(slip), nonzero(value)), hn::Abs(slope) * reach * ulp_of(grid, value)));
    });
  }
}

Score scored(const Sketch& sketch, const Palette& palette, const Sample& sample, const Standard& standard,
             Run& run) {
  forward(sketch, palette, sample, run);
  backward(sketch, palette, run);
  run.work += 4;
  const V cap = all(standard.cap);
  V worst = all(0);
  size_t faults = 0;
  each([&](size_t i) {
    const V got = at(run.values[sketch.result], i);
    const M negative = hn::CopySignToAbs(all(1), got) < all(0);
    const V zero = when(negative, pattern(kMinusZero), pattern(kPlusZero));
    const V infinite = when(negative, pattern(kMinusInfinity), pattern(kPlusInfinity));
    const auto kind = hn::BitCast(kI, when(finite(got), when(got == all(0), zero, pattern(kNumber)),
                                           when(number(got), infinite, pattern(kNotANumber))));
    const auto is_in = [&](const std::array<int64_t, kPoints>& kinds) {
      return hn::RebindMask(kD, hn::TestBit(hn::Load(kI, kinds.data() + i), kind));
    };
    const M fault = is_in(sample.faults);
    const M unscored = is_in(sample.unscored);
    const V scale = at(sample.per_limit, i) * all(1 / standard.limit);
    const V actual = (got - at(sample.f, i)) * scale;
    const V smooth = when(unscored, all(NAN), actual + at(run.smooth, i) * scale);
    const V noise = at(run.noise, i) * scale * all(standard.caution);
    const V bound = when(hn::Abs(smooth) + noise > hn::Abs(actual), hn::Abs(smooth) + noise, hn::Abs(actual));
    const V error = hn::IfThenZeroElse(hn::Or(unscored, fault), when(bound < cap, bound, cap));
    worst = hn::Max(worst, error);
    faults += hn::CountTrue(kD, fault);
    const V counted = when(fault, cap, error);
    put(run.smooth, i, smooth);
    put(run.noise, i, noise);
    put(run.error, i, counted);
    put(run.loss, i, when(counted > all(1), rough_log2(counted) + all(0.2), counted * all(0.1)));
  });
  Score score{.worst_number = hn::GetLane(hn::MaxOfLanes(kD, worst)), .faults = static_cast<int>(faults)};
  score.worst = faults > 0 ? standard.cap : score.worst_number;
  score.loss = sum_of([&](size_t i) { return at(run.loss, i); }) / kPoints +
               standard.peak * hn::GetLane(rough_log2(all(std::max(2 * score.worst, 1.0))));
  return score;
}

void linearized(const Run& run, const Sample& sample, const Standard& standard,
                std::span<const int> constants, Linearized& problem) {
  problem.count = constants.size();
  problem.columns.resize(std::max(problem.columns.size(), problem.count));
  Row gain;
  each([&](size_t i) {
    const V scale = at(sample.per_limit, i) * all(1 / standard.limit);
    const V smooth = at(run.smooth, i);
    const V noise = at(run.noise, i);
    const V size = at(sample.f, i) * scale;
    const V ratio = all(1) + smooth / size;
    const M far =
        hn::And(hn::And(ratio > all(1e-12), hn::Abs(size) > all(4)), hn::Abs(ratio - all(1)) > all(0.1));
    const V room = when(noise < all(0.8), all(1) - noise, noise * noise * all(0.2 / 0.64));
    const V per_room = all(1) / when(far, hn::Max(all(0.5), only(ratio < all(1), room)), room);
    const V residual = when(far, hn::AllFalse(kD, far) ? smooth : log_of(ratio) * size, smooth) * per_room;
    const M live = hn::Abs(residual) < all(1e30);
    put(problem.residual, i, only(live, residual));
    put(gain, i, only(live, scale * per_room / when(far, ratio, all(1))));
  });
  for (size_t k = 0; k < problem.count; ++k) {
    each([&](size_t i) {
      const V entry = at(run.slopes[constants[k]], i) * at(gain, i);
      put(problem.columns[k], i, only(hn::Abs(entry) < all(1e100), entry));
    });
  }
}

void products(const Linearized& problem, const Row& weights, std::span<double> matrix) {
  const auto column = [&](size_t k) -> const Row& {
    return k < problem.count ? problem.columns[k] : problem.residual;
  };
  Row weighted;
  for (size_t j = 0; j <= problem.count; ++j) {
    each([&](size_t i) { put(weighted, i, at(column(j), i) * at(weights, i)); });
    for (size_t k = 0; k <= j; ++k) {
      const Row& other = column(k);
      matrix[j * (problem.count + 1) + k] = sum_of([&](size_t i) { return at(weighted, i) * at(other, i); });
    }
  }
}

void predicted(const Linearized& problem, std::span<const double> steps, Row& errors) {
  each([&](size_t i) {
    V sum = at(problem.residual, i);
    for (size_t k = 0; k < problem.count; ++k) sum += at(problem.columns[k], i) * all(steps[k]);
    put(errors, i, hn::Abs(sum));
  });
}

}  // namespace
}  // namespace ulplab::evolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::evolve {

HWY_EXPORT(forward);
HWY_EXPORT(scored);
HWY_EXPORT(linearized);
HWY_EXPORT(products);
HWY_EXPORT(predicted);

void run_forward(const Sketch& sketch, const Palette& palette, const Sample& sample, Run& run) {
  HWY_DYNAMIC_DISPATCH(forward)(sketch, palette, sample, run);
}

Score run_and_score(const Sketch& sketch, const Palette& palette, const Sample& sample,
                    const Standard& standard, Run& run) {
  return HWY_DYNAMIC_DISPATCH(scored)(sketch, palette, sample, standard, run);
}

void linearize(const Run& run, const Sample& sample, const Standard& standard, std::span<const int> constants,
               Linearized& problem) {
  HWY_DYNAMIC_DISPATCH(linearized)(run, sample, standard, constants, problem);
}

void normal_equations(const Linearized& problem, const Row& weights, std::span<double> matrix) {
  HWY_DYNAMIC_DISPATCH(products)(problem, weights, matrix);
}

void predict(const Linearized& problem, std::span<const double> steps, Row& errors) {
  HWY_DYNAMIC_DISPATCH(predicted)(problem, steps, errors);
}

}  // namespace ulplab::evolve
#endif
