#pragma once

// What the screen and the wide screen share: one node of an expression over a segment of inputs.

#include "ulplab/base/text.h"
#include "ulplab/exact/double_numbers.h"
#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval_arithmetic.h"
#include "ulplab/exact/taylor_arithmetic.h"

namespace ulplab::exact {

// The constant model of anything within the bounds.
template <class T>
Model<T> flat_model(const Interval<double>& bounds) {
  if (bounds.is_unknown() || !std::isfinite(bounds.hi - bounds.lo)) return Model<T>::unknown();
  const double middle = bounds.lo / 2 + bounds.hi / 2;
  return Model<T>::constant(
      middle, std::max(DoubleNumbers::add(bounds.hi, -middle).hi, DoubleNumbers::add(middle, -bounds.lo).hi));
}

// atan2(y, x), from the arctangent of a quotient that has no pole there.
template <class T>
Model<T> angle_of(const Model<T>& y, const Model<T>& x, const Interval<double>& x_bounds) {
  const RealFunction& atan = *find_named(real_functions(), "atan");
  if (x_bounds.lo > 0) return atan.model(quotient(y, x));
  const Model<T> quarter = scaled(atan.model(Model<T>::constant(1)), y.c[0] < 0 ? -2 : 2);
  return quarter + -atan.model(quotient(x, y));
}

// The model of a node that has operands, from their models and bounds.
template <class T>
Model<T> model_of(const Expression::Node& node, const Model<T>& a, const Interval<double>& a_bounds,
                  const Model<T>& b, const Interval<double>& b_bounds) {
  switch (node.kind) {
    case Expression::Kind::negate: return -a;
    case Expression::Kind::wrap: return a;
    case Expression::Kind::add: return a + b;
    case Expression::Kind::multiply:
    case Expression::Kind::damp: return a * b;
    case Expression::Kind::divide: return quotient(a, b);
    case Expression::Kind::call:
      return node.is_stairs() ? a + Model<T>::constant(0, 1) : node.function->model(a);
    case Expression::Kind::when:
    case Expression::Kind::unless: return b;  // a branch that is not taken is a point, and needs no model
    case Expression::Kind::fmod: {
      const Interval<double> times = IntervalArithmetic(DoubleNumbers{}).whole_quotient(a_bounds, b_bounds);
      if (!times.is_point()) break;
      if (times.lo == 0) return a;
      return a + scaled(b, a_bounds.is_negative() == b_bounds.is_negative() ? -times.lo : times.lo);
    }
    case Expression::Kind::abs:
      if (!a_bounds.straddles_zero()) return a_bounds.is_negative() ? -a : a;
      break;
    case Expression::Kind::min:
    case Expression::Kind::max:
      if (a_bounds.hi <= b_bounds.lo) return node.kind == Expression::Kind::min ? a : b;
      if (b_bounds.hi <= a_bounds.lo) return node.kind == Expression::Kind::min ? b : a;
      break;
    case Expression::Kind::call2:
      if (node.function2->mpfr == mpfr_pow) return exp(b * find_named(real_functions(), "log")->model(a));
      if (node.function2->mpfr == mpfr_hypot) return sqrt(a * a + b * b);
      return angle_of(a, b, b_bounds);
    case Expression::Kind::less:
    case Expression::Kind::less_equal:
    case Expression::Kind::equal:
    case Expression::Kind::input:
    case Expression::Kind::row_sum:
    case Expression::Kind::row_mean:
    case Expression::Kind::row_max:
    case Expression::Kind::row_eps:
    case Expression::Kind::literal:
    case Expression::Kind::pi: break;
  }
  return Model<T>::unknown();
}

}  // namespace ulplab::exact
