#include "ulplab/exact/screen.h"

#include "ulplab/base/simd.h"
#include "ulplab/exact/scaled_arithmetic.h"
#include "ulplab/exact/segment_arithmetic.h"
#include "ulplab/exact/wide_screen.h"
#include "ulplab/number/patterns.h"
#include "ulplab/number/rounding.h"

namespace ulplab::exact {
namespace {

using Kind = Expression::Kind;
using Bounds = Interval<double>;

Bounds bounds_at(const Expression::Node& node, const std::vector<Bounds>& values) {
  constexpr Bounds kAbsent{0, 0};
  return IntervalArithmetic(DoubleNumbers{})
      .apply(node, node.a >= 0 ? values[node.a] : kAbsent, node.b >= 0 ? values[node.b] : kAbsent);
}

// Whether the bounds at one point are wider than a few millionths of an fp32 ULP, or lack the sign.
bool is_loose(const Bounds& f) {
  if (!f.is_open()) return f.is_unknown();
  const double least = std::max(f.lo, -f.hi);
  return least < 0 || (least < 0x1p128 && f.hi - f.lo > std::max(least, 0x1p-126) * 0x1p-42);
}

// Whether a function has the same value at every even number within the bounds as it has at 2 or -2.
bool repeats_over(const RealFunction& f, const Bounds& a) {
  return a.is_open() &&
         (f.half_turns ? a.lo > 0 || a.hi < 0 : f.special != nullptr && f.special->repeats && a.hi < 0);
}

// The value of a number's lowest set bit, or 0 if it has none.
double lowest_bit(const Bounds& value) {
  if (!value.is_point() || !std::isnormal(value.lo)) return 0;
  const int zeros = std::countr_zero(std::bit_cast<uint64_t>(value.lo) | uint64_t{1} << 52U);
  return std::ldexp(1.0, std::ilogb(value.lo) - 52 + zeros);
}

}  // namespace

// Each is made when it is first needed.
struct Screen::Fallbacks {
  std::optional<ScaledEvaluator<Points<DoubleNumbers>>> scaled;
  std::optional<WideScreen> wide;
};

Screen::Screen(Expression expression)
    : function_(std::move(expression)),
      has_exponentials_(has_exponentials(function_)),
      values_(function_.nodes.size()),
      ratios_(values_.size(), Bounds::unknown()),
      grains_(values_.size()),
      models_(values_.size()),
      fallbacks_(std::make_unique<Fallbacks>()) {
  require_elementwise(function_);
  std::vector<bool> varies(values_.size());
  for (size_t i = 0; i < values_.size(); ++i) {
    const Expression::Node& node = function_.nodes[i];
    varies[i] =
        node.kind == Kind::input || (node.a >= 0 && varies[node.a]) || (node.b >= 0 && varies[node.b]);
    if (varies[i]) {
      varying_.push_back(i);
    } else {
      values_[i] = bounds_at(node, values_);
      grains_[i] = lowest_bit(values_[i]);
      models_[i] = flat_model<double>(values_[i]);
    }
  }
}

Screen::~Screen() = default;

[[gnu::flatten]] Bounds Screen::evaluate(const Point& point) {
  for (const size_t i : varying_) {
    const Expression::Node& node = function_.nodes[i];
    values_[i] = node.kind != Kind::input ? bounds_at(node, values_) : Bounds::point(point[node.a]);
  }
  return values_.back();
}

[[gnu::flatten]] const Column& Screen::evaluate(Format format, const Columns& inputs) {
  if (columns_.empty()) {
    columns_.resize(values_.size());
    for (size_t i = 0; i < columns_.size(); ++i) {
      columns_[i].lo.fill(values_[i].lo);
      columns_[i].hi.fill(values_[i].hi);
      columns_[i].all_points = values_[i].is_point() && !has_item(varying_, i);
      columns_[i].all_floats =
          columns_[i].all_points && kFp32.to_double(round_to(kFp32, values_[i].lo)) == values_[i].lo;
    }
  }
  const size_t count = inputs[0].size();
  const size_t lanes = (count + kWidestVector - 1) / kWidestVector * kWidestVector;
  for (const size_t i : varying_) {
    const Expression::Node& node = function_.nodes[i];
    Column& result = columns_[i];
    if (node.kind == Kind::input) {
      // In a sweep of pairs, the first input stays the same for a long time.
      const std::span<const Bits> input = inputs.at(node.a);
      const bool uniform = count == Column::kLanes && input.front() == input.back() &&
                           range_of(input) == PatternRange{input.front(), input.front()};
      const double value = uniform ? format.to_double(input.front()) : 0;
      if (std::exchange(result.uniform, uniform) && uniform &&
          std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(result.lo[0]))
        continue;
      alignas(64) std::array<Bits, Column::kLanes> floats;
      widen(format, input, floats.data());
      std::fill(floats.begin() + count, floats.begin() + lanes, floats[0]);
      fill_column(floats.data(), lanes, result);
      continue;
    }
    const Column& a = columns_[node.a];
    const Column& b = columns_[node.b >= 0 ? node.b : node.a];
    if (apply_to_lanes(node, a, b, lanes, result)) continue;
    for (size_t lane = 0; lane < count; ++lane) {
      if (!result[lane].is_unknown()) continue;
      result.set(lane, IntervalArithmetic(DoubleNumbers{}).apply(node, a[lane], b[lane]));
      result.all_points = result.all_points && result[lane].is_point();
    }
  }
  return columns_.back();
}

void Screen::at_each(Format format, const Columns& inputs, double* lo, double* hi) {
  const size_t count = inputs[0].size();
  for (size_t first = 0; first < count; first += Column::kLanes) {
    const size_t lanes = std::min(Column::kLanes, count - first);
    const Column& f = evaluate(format, slice_of(inputs, first, lanes));
    std::copy_n(f.lo.begin(), lanes, lo + first);
    std::copy_n(f.hi.begin(), lanes, hi + first);
  }
  for (size_t i = 0; i < count && has_exponentials_; ++i) {
    if (!is_loose({lo[i], hi[i]})) continue;
    const Bounds f = scaled_at(point_of(format, operands_at(inputs, i)));
    lo[i] = f.lo;
    hi[i] = f.hi;
  }
}

Bounds Screen::at(const Point& point) {
  const Bounds f = evaluate(point);
  return has_exponentials_ && is_loose(f) ? scaled_at(point) : f;
}

Bounds Screen::scaled_at(const Point& point) {
  if (!fallbacks_->scaled) fallbacks_->scaled.emplace(function_, Points(DoubleNumbers{}), 52);
  return fallbacks_->scaled->at([&](int input) { return Bounds::point(point[input]); });
}

bool Screen::loses(double x) { return is_loose(evaluate({x})); }

Segment Screen::over(double first, double last, double grain) {
  for (const size_t i : varying_) {
    const Expression::Node& node = function_.nodes[i];
    if (node.kind == Kind::input) {
      values_[i] = node.a == 0 ? between(first, last) : Bounds::unknown();
      ratios_[i] = ratio_of(i);
      grains_[i] = grain;
      models_[i] = TaylorModel::line((first + last) / 2, (last - first) / 2);
      continue;
    }
    if (const int same = operand_equal_to(i); same >= 0) {
      values_[i] = values_[same];
      ratios_[i] = ratios_[same];
      grains_[i] = grains_[same];
      models_[i] = models_[same];
      continue;
    }
    const Bounds& a = values_[node.a];
    const bool whole_turns =
        node.function != nullptr && grains_[node.a] >= 2 && repeats_over(*node.function, a);
    values_[i] = whole_turns ? DoubleNumbers::call(*node.function, std::copysign(2.0, a.lo))
                             : bounds_at(node, values_);
    ratios_[i] = ratio_of(i);
    grains_[i] = grain_of(i);
    // Where a value is almost constant or has underflowed, its interval is tighter than its Taylor model.
    const TaylorModel flat = flat_model<double>(values_[i]);
    const bool from_model = values_[i].is_unknown() && a.is_open() && node.is_special();
    const bool settled =
        (!values_[i].is_open() && !from_model) || flat.error < std::abs(flat.c[0]) * 0x1p-51 + 0x1p-900;
    const int b = node.b >= 0 ? node.b : node.a;
    const TaylorModel series = settled ? flat : model_of(node, models_[node.a], a, models_[b], values_[b]);
    models_[i] = series.error < flat.error ? series : flat;
    if (from_model && series.known())
      values_[i] = {DoubleNumbers::add(series.c[0], -series.radius()).lo,
                    DoubleNumbers::add(series.c[0], series.radius()).hi};
  }
  return {values_.back(), ratios_.back(), models_.back()};
}

Segment Screen::over_widely(double first, double last) {
  if (!fallbacks_->wide) fallbacks_->wide.emplace(function_);
  return fallbacks_->wide->over(first, last);
}

int Screen::operand_equal_to(size_t index) const {
  const Expression::Node& node = function_.nodes[index];
  if (node.is_stairs()) return grains_[node.a] >= 1 ? node.a : -1;
  if (node.is_branch()) return bounds_at(node, values_).is_open() ? node.b : -1;
  if (node.kind != Kind::add || !function_.nodes[node.a].is_branch()) return -1;
  const auto is_zero = [&](int term) { return values_[term].is_point() && values_[term].lo == 0; };
  if (values_[node.a].is_open() && is_zero(node.b)) return node.a;
  return values_[node.b].is_open() && is_zero(node.a) ? node.b : -1;
}

double Screen::grain_of(size_t index) const {
  const Expression::Node& node = function_.nodes[index];
  const double a = grains_[node.a];
  const double b = node.b >= 0 ? lowest_bit(values_[node.b]) : 0;
  if (node.kind == Kind::negate || node.kind == Kind::abs) return a;
  if (node.is_stairs()) return 1;
  if (node.kind == Kind::add) return std::min(a, grains_[node.b]);
  if (node.kind == Kind::multiply) return std::min(a * grains_[node.b], 0x1p500);
  const bool by_power_of_two = node.kind == Kind::divide && b > 0 && b == std::abs(values_[node.b].lo);
  return by_power_of_two ? std::min(a / b, 0x1p500) : 0;
}

Bounds Screen::ratio_of(size_t index) const {
  const Expression::Node& node = function_.nodes[index];
  if (node.kind == Kind::input) return Bounds::point(1);
  if (node.kind == Kind::negate) return -ratios_[node.a];
  if (node.kind == Kind::add) return bounds_at(node, ratios_);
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

}  // namespace ulplab::exact
