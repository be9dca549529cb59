// The slopes of a sketch's result, and from them its error and its loss.

#include "ulplab/evolve/evaluator.h"

#include "ulplab/base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/evolve/evaluator.cpp"
#include <hwy/foreach_target.h>

#include "ulplab/evolve/rows.h"

HWY_BEFORE_NAMESPACE();
namespace ulplab::evolve::HWY_NAMESPACE {
namespace {

// Within 0.01 of log2 x, for x from 1.
HWY_INLINE V rough_log2(V x) {
  const V m = significand(x) - all(1);
  return exponent(x) + m * (all(1.34) - all(0.34) * m);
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
  if (op == Op::add || op == Op::sub || ((op == Op::bit_or || op == Op::bit_xor) && is_integer(node.type))) {
    pass_times(0, 1);
    pass_times(1, op == Op::sub ? -1 : 1);
  } else if (op == Op::mul || op == Op::mad || op == Op::newton || op == Op::newton_rsq) {
    const V factor = all(op == Op::newton_rsq ? -0.5 : node.negate_product || op == Op::newton ? -1 : 1);
    pass(0, [&](V, V b, V) { return b * factor; });
    pass(1, [&](V a, V, V) { return a * factor; });
    if (op == Op::mad) pass_times(2, node.negate_addend ? -1 : 1);
  } else if (op == Op::div) {
    pass(0, [](V, V b, V) { return all(1) / b; });
    pass(1, [](V, V b, V v) { return hn::Neg(v) / b; });
  } else if (op == Op::min || op == Op::max || op == Op::fmin || op == Op::fmax) {
    pass(0, [](V a, V, V v) { return only(a == v, all(1)); });
    pass(1, [](V a, V, V v) { return hn::IfThenZeroElse(a == v, all(1)); });
  } else if (op == Op::select) {
    pass(1, [](V mask, V, V) { return mask; });
    pass(2, [](V mask, V, V) { return all(1) - mask; });
  } else if (op == Op::abs || op == Op::bit_or || op == Op::copysign) {
    pass(0, [](V a, V, V v) { return when(a == v, all(1), all(-1)); });
  } else if (op == Op::ldexp || op == Op::scalef || op == Op::getmant || op == Op::setexp ||
             op == Op::addexp) {
    pass(0, [](V a, V, V v) { return v / a; });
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
          at(run.noise, i) + only(hn::And(nonzero(slip), nonzero(value)),
                                  hn::Abs(slope) * reach * ulp_of(grid, value - slip)));
    });
    if (node.op != Op::mad || !form.semantics.has_own_nan()) continue;
    each([&](size_t i) {
      const V step = product_step(at(run.values[node.operands[0]], i), at(run.values[node.operands[1]], i));
      put(run.noise, i, at(run.noise, i) + only(nonzero(at(node_slips, i)), hn::Abs(at(slopes, i)) * step));
    });
  }
}

Score scored(const Sketch& sketch, const Palette& palette, const Sample& sample, const Standard& standard,
             Run& run) {
  run_forward(sketch, palette, sample, run);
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

}  // namespace
}  // namespace ulplab::evolve::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::evolve {

HWY_EXPORT(scored);

Score run_and_score(const Sketch& sketch, const Palette& palette, const Sample& sample,
                    const Standard& standard, Run& run) {
  return HWY_DYNAMIC_DISPATCH(scored)(sketch, palette, sample, standard, run);
}

}  // namespace ulplab::evolve
#endif
