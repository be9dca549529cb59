#include "ulplab/exact/wide_screen.h"

#include "ulplab/exact/scaled_arithmetic.h"
#include "ulplab/exact/segment_arithmetic.h"

namespace ulplab::exact {
namespace {

// The values that a model can take, or unknown.
Interval<double> range_of(const WideModel& model) {
  if (!model.known()) return Interval<double>::unknown();
  if (model.error == 0 && degree_of(model) == 0)
    return {model.c[0].to_double(MPFR_RNDD), model.c[0].to_double(MPFR_RNDU)};
  const Wide radius = padded(model.radius() + size_of(model.c[0]) * kRoundoff<Wide>);
  const Interval<double> range{(model.c[0] - radius).to_double(MPFR_RNDD),
                               (model.c[0] + radius).to_double(MPFR_RNDU)};
  return range.is_open() ? range : Interval<double>::unknown();
}

TaylorModel in_doubles(const WideModel& wide) {
  TaylorModel model;
  for (int k = std::min(degree_of(wide), kDegree); k >= 0; --k) model.c.at(k) = wide.c[k].to_double();
  model.error = padded(wide.error + size_from(wide, kDegree + 1) + size_from(model, 0) * kRoundoff<double>);
  return model.known() ? model : TaylorModel::unknown();
}

// A model with this many good bits decides nearly every fp32 result.
constexpr int kGoodBits = 50;

// The error that a model should stay below. On a plateau, it must also show on which side of it f lies.
double goal_for(double value, double slope) {
  const double goal = std::abs(value) * power_of_two(-kGoodBits);
  return std::abs(slope) > 0x1p-400 ? std::min(goal, std::abs(slope)) : goal;
}

// How many more bits a sum needs, if its terms have cancelled and what their models leave out has not. That
// is so in 1/tanh(x) - 1/x near 0, and in log(x + 1) - log(x) far out. A higher order then helps.
int lacking_bits(const WideModel& sum, const WideModel& term) {
  const double size = size_of(sum.c[0]);
  const bool truncated = degree_of(term) == term.order && term.error < size_of(term.c[0]) * 0x1p-20;
  if (!truncated || !sum.known() || size < 0x1p-500 || size > size_of(term.c[0]) / 4) return 0;
  return exponent_of(sum.error / goal_for(size, degree_of(sum) > 0 ? size_of(sum.c[1]) : 0));
}

}  // namespace

// The plain arithmetic of a ScaledEvaluator over a segment. The model has the digits. The bounds are only
// doubles, but they know on which side of 0 or 1 a value lies, however near it is.
struct WideSegments {
  struct Value {
    Interval<double> bounds;
    WideModel model;
  };

  int* lacking;  // the most bits that any sum has lacked

  static Value constant(Interval<double> bounds) { return {bounds, flat_model<Wide>(bounds)}; }
  static const Interval<double>& bounds(const Value& value) { return value.bounds; }

  static Value meet(const Value& a, const Value& b) {
    return {intersection(a.bounds, b.bounds), a.model.error < b.model.error ? a.model : b.model};
  }

  Value apply(const Expression::Node& node, const Value& a, const Value& b) const {
    const Interval<double> bounds = IntervalArithmetic(DoubleNumbers{}).apply(node, a.bounds, b.bounds);
    if (node.kind == Expression::Kind::negate) return {bounds, -a.model};
    if (bounds.is_point() || (bounds.is_open() && std::max(-bounds.lo, bounds.hi) < 0x1p-900))
      return constant(bounds);
    if (bounds.is_unknown() && (node.is_branch() || node.kind == Expression::Kind::fmod))
      return constant(bounds);
    const WideModel model = node.kind == Expression::Kind::literal || node.kind == Expression::Kind::pi
                                ? rounded(node)
                                : model_of(node, a.model, a.bounds, b.model, b.bounds);
    if (node.kind == Expression::Kind::add)
      *lacking = std::max({*lacking, lacking_bits(model, a.model), lacking_bits(model, b.model)});
    Interval<double> range = range_of(model);
    // A model does not know the sign of a zero, but an exact sum of other numbers is +0.
    if (range.is_special())
      range = node.kind == Expression::Kind::add ? Interval<double>::point(0) : Interval<double>::unknown();
    if (range.is_unknown() || a.bounds.is_unknown() || b.bounds.is_unknown()) return constant(bounds);
    const Interval<double> both = intersection(bounds, range);
    return both.hi - both.lo < model.error ? constant(both) : Value{both, model};
  }

  static WideModel rounded(const Expression::Node& node) {
    const Wide value = Wide::of([&](mpfr_ptr result, mpfr_rnd_t mode) {
      return node.kind == Expression::Kind::pi ? mpfr_const_pi(result, mode)
                                               : mpfr_strtofr(result, node.literal.c_str(), nullptr, 0, mode);
    });
    return WideModel::constant(value, value.is_exact() ? 0 : value_error(value));
  }
};

struct WideScreen::Evaluator : ScaledEvaluator<WideSegments> {
  using ScaledEvaluator::ScaledEvaluator;
};

WideScreen::WideScreen(const Expression& expression)
    : evaluator_(std::make_unique<Evaluator>(expression, WideSegments{&lacking_}, 100)) {}

WideScreen::~WideScreen() = default;

Segment WideScreen::over(double first, double last) {
  constexpr int kHighestOrder = 64;
  const Segment segment = to_order(first, last, kDegree);
  // Each order gains the bits by which the segment is shorter than its distance from 0.
  const int gain = exponent_of((first + last) / (last - first));
  const TaylorModel& model = segment.model;
  if (lacking_ <= 0 || gain < 2 || model.error < 8 * goal_for(model.c[0], model.c[1])) return segment;
  const int order = kDegree + (lacking_ + gain - 1) / gain + 1;
  return order <= kHighestOrder ? to_order(first, last, order) : segment;
}

Segment WideScreen::to_order(double first, double last, int order) {
  lacking_ = 0;
  const WideSegments::Value x{between(first, last),
                              WideModel::line((first + last) / 2, (last - first) / 2, order)};
  const WideSegments::Value& f = evaluator_->at(
      [&](int input) { return input == 0 ? x : WideSegments::constant(Interval<double>::unknown()); });
  Segment segment{f.bounds, Interval<double>::unknown(), in_doubles(f.model)};
  // Only near 0 can f / x be so nearly constant that it tells more than the model does.
  const double size = std::abs(first);
  if (size < 0x1p-20 && std::abs(segment.model.c[0]) < size * 0x1p20)
    segment.ratio = WideSegments{&lacking_}.apply({Expression::Kind::divide}, f, x).bounds;
  return segment;
}

}  // namespace ulplab::exact
