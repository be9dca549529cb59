#include "ulplab/exact/screen.h"

#include "ulplab/base/text.h"
#include "ulplab/exact/double_numbers.h"
#include "ulplab/exact/interval_arithmetic.h"

namespace ulplab::exact {
namespace {

using Kind = Expression::Kind;
using Bounds = Interval<double>;

Bounds bounds_at(const Expression::Node& node, const std::vector<Bounds>& values) {
  constexpr Bounds kAbsent{0, 0};
  return IntervalArithmetic(DoubleNumbers{})
      .apply(node, node.a >= 0 ? values[node.a] : kAbsent, node.b >= 0 ? values[node.b] : kAbsent);
}

TaylorModel flat_model(const Bounds& bounds) {
  if (bounds.is_unknown() || !std::isfinite(bounds.hi - bounds.lo)) return TaylorModel::unknown();
  const double middle = bounds.lo / 2 + bounds.hi / 2;
  return TaylorModel::constant(
      middle, std::max(DoubleNumbers::add(bounds.hi, -middle).hi, DoubleNumbers::add(middle, -bounds.lo).hi));
}

}  // namespace

Screen::Screen(const Expression& expression)
    : nodes_(expression.nodes),
      values_(nodes_.size()),
      ratios_(nodes_.size(), Bounds::unknown()),
      models_(nodes_.size()) {
  std::vector<bool> varies(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Expression::Node& node = nodes_[i];
    varies[i] =
        node.kind == Kind::input || (node.a >= 0 && varies[node.a]) || (node.b >= 0 && varies[node.b]);
    if (varies[i]) {
      varying_.push_back(i);
    } else {
      values_[i] = bounds_at(node, values_);
      models_[i] = flat_model(values_[i]);
    }
  }
}

// It runs once for each sampled input, and is a quarter faster with the arithmetic inlined.
[[gnu::flatten]] Bounds Screen::evaluate(Bounds x, Bounds y) {
  for (const size_t i : varying_) {
    const Expression::Node& node = nodes_[i];
    values_[i] = node.kind != Kind::input ? bounds_at(node, values_) : node.a == 0 ? x : y;
  }
  return values_.back();
}

Bounds Screen::at(double x, double y) {
  // A fast path for x/y, which is swept over 2^32 pairs: walking its three nodes takes longer than dividing.
  const bool quotient = nodes_.size() == 3 && nodes_[1].kind == Kind::input &&
                        nodes_[0].kind == Kind::input && nodes_[2].kind == Kind::divide && nodes_[2].a == 0 &&
                        nodes_[2].b == 1;
  return quotient ? DoubleNumbers::divide(x, y) : evaluate(Bounds::point(x), Bounds::point(y));
}

Segment Screen::over(double first, double last) {
  const Bounds x{std::nextafter(std::min(first, last), -kInfinity),
                 std::nextafter(std::max(first, last), kInfinity)};
  const Bounds bounds = evaluate(x, Bounds::unknown());
  for (const size_t i : varying_) {
    ratios_[i] = ratio_of(i);
    if (nodes_[i].kind == Kind::input) {
      models_[i] = TaylorModel::line((first + last) / 2, (last - first) / 2);
      continue;
    }
    // Where a value is almost constant or has underflowed, its interval is tighter than its Taylor model.
    const TaylorModel flat = flat_model(values_[i]);
    const bool settled = !values_[i].is_open() || flat.error < std::abs(flat.c[0]) * 0x1p-51 + 0x1p-900;
    const TaylorModel series = settled ? flat : model_of(i);
    models_[i] = series.error < flat.error ? series : flat;
  }
  return {bounds, ratios_.back(), models_.back()};
}

Bounds Screen::ratio_of(size_t index) const {
  const Expression::Node& node = nodes_[index];
  if (node.kind == Kind::input) return Bounds::point(1);
  if (node.kind == Kind::negate) return -ratios_[node.a];
  if (node.kind == Kind::min || node.kind == Kind::max) {
    const bool a_below = values_[node.a].hi <= values_[node.b].lo;
    if (values_[index].is_unknown() || (!a_below && !(values_[node.b].hi <= values_[node.a].lo)))
      return Bounds::unknown();
    return ratios_[a_below == (node.kind == Kind::min) ? node.a : node.b];
  }
  if (node.kind != Kind::multiply && node.kind != Kind::damp && node.kind != Kind::divide)
    return Bounds::unknown();
  const IntervalArithmetic arithmetic(DoubleNumbers{});
  const bool second = node.kind != Kind::divide && ratios_[node.a].is_unknown();
  return arithmetic.apply(node, ratios_[second ? node.b : node.a], values_[second ? node.a : node.b]);
}

TaylorModel Screen::model_of(size_t index) const {
  const Expression::Node& node = nodes_[index];
  const TaylorModel& a = models_[node.a];
  const TaylorModel& b = models_[node.b >= 0 ? node.b : node.a];
  const Bounds& a_bounds = values_[node.a];
  const Bounds& b_bounds = values_[node.b >= 0 ? node.b : node.a];
  switch (node.kind) {
    case Kind::negate: return -a;
    case Kind::add: return a + b;
    case Kind::multiply:
    case Kind::damp: return a * b;
    case Kind::divide: return a * reciprocal(b);
    case Kind::call:
      return node.function->model != nullptr ? node.function->model(a) : TaylorModel::unknown();
    case Kind::abs:
      if (!a_bounds.straddles_zero()) return a_bounds.is_negative() ? -a : a;
      break;
    case Kind::min:
    case Kind::max:
      if (a_bounds.hi <= b_bounds.lo) return node.kind == Kind::min ? a : b;
      if (b_bounds.hi <= a_bounds.lo) return node.kind == Kind::min ? b : a;
      break;
    case Kind::call2:
      if (node.function2->mpfr == mpfr_pow) return exp(b * find_named(real_functions(), "log")->model(a));
      if (node.function2->mpfr == mpfr_hypot) return sqrt(a * a + b * b);
      break;
    case Kind::input:
    case Kind::literal:
    case Kind::pi: break;
  }
  return TaylorModel::unknown();
}

}  // namespace ulplab::exact
