#pragma once

#include <algorithm>
#include <limits>

#include "ulplab/base/text.h"
#include "ulplab/exact/expression.h"
#include "ulplab/exact/special_functions.h"

namespace ulplab::exact {

// The operations of an expression on intervals, with IEEE 754's rules at zeros, infinities and NaN.
//
// `Numbers` gives the interval of an operation on plain numbers: add, multiply, divide, fmod, call, call2,
// literal and pi. It also has holds_integer(). The screen uses doubles as its numbers, and the oracle uses
// MPFR's.
template <class Numbers>
class IntervalArithmetic {
 public:
  using T = typename Numbers::Number;
  using I = Interval<T>;

  explicit IntervalArithmetic(Numbers numbers) : numbers_(numbers) {}

  // Evaluates any node but an input. An operand that the node lacks is ignored, but must not be unknown.
  I apply(const Expression::Node& node, const I& a, const I& b) const {
    if (a.is_unknown() || (b.is_unknown() && !node.is_branch())) return I::unknown();
    switch (node.kind) {
      case Expression::Kind::input:
      case Expression::Kind::row_sum:
      case Expression::Kind::row_mean:
      case Expression::Kind::row_max:
      case Expression::Kind::row_eps: break;
      case Expression::Kind::literal: return numbers_.literal(node.literal);
      case Expression::Kind::pi: return numbers_.pi();
      case Expression::Kind::negate: return -a;
      case Expression::Kind::abs: return absolute(a);
      case Expression::Kind::add: return add(a, b);
      case Expression::Kind::multiply: return multiply(a, b);
      case Expression::Kind::damp: return damp(a, b);
      case Expression::Kind::divide: return divide(a, b);
      case Expression::Kind::wrap: return a.is_point() && b.is_point() ? numbers_.fmod(a.lo, b.lo) : a;
      case Expression::Kind::fmod: return fmod(a, b);
      case Expression::Kind::less:
      case Expression::Kind::less_equal:
      case Expression::Kind::equal: return compare(node, a, b);
      case Expression::Kind::when:
      case Expression::Kind::unless: return branch(node.kind == Expression::Kind::when, a, b);
      case Expression::Kind::min: return minimum(a, b);
      case Expression::Kind::max: return -minimum(-a, -b);
      case Expression::Kind::call: return call(*node.function, a);
      case Expression::Kind::call2: return call2(*node.function2, a, b);
    }
    return I::unknown();
  }

  I add(const I& a, const I& b) const {
    if (a.is_point() && b.is_point()) return numbers_.add(a.lo, b.lo);
    if (a.is_special() && a.lo != 0.0) return a;
    if (b.is_special() && b.lo != 0.0) return b;
    return {numbers_.add(a.lo, b.lo).lo, numbers_.add(a.hi, b.hi).hi};
  }

  I multiply(const I& a, const I& b) const {
    if (a.is_point() && b.is_point()) return numbers_.multiply(a.lo, b.lo);
    if (a.is_special()) return with_sign_of(a, b);
    if (b.is_special()) return with_sign_of(b, a);
    if (a.straddles_zero() && b.straddles_zero())
      return {std::min(numbers_.multiply(a.lo, b.hi).lo, numbers_.multiply(a.hi, b.lo).lo),
              std::max(numbers_.multiply(a.lo, b.lo).hi, numbers_.multiply(a.hi, b.hi).hi)};
    if (b.straddles_zero()) return multiply(b, a);
    const I m = b.magnitude();
    const I n = a.straddles_zero() ? a : a.magnitude();
    const I product{numbers_.multiply(n.lo, a.straddles_zero() ? m.hi : m.lo).lo,
                    numbers_.multiply(n.hi, m.hi).hi};
    return flips(a, b) ? -product : product;
  }

  I divide(const I& a, const I& b) const {
    if (a.is_point() && b.is_point()) return numbers_.divide(a.lo, b.lo);
    if (a.is_special()) return with_sign_of(a, b);
    if (b.is_special()) return with_sign_of(numbers_.divide(T(1), b.lo), a);
    if (b.straddles_zero()) return I::unknown();
    const I m = b.magnitude();
    const I n = a.straddles_zero() ? a : a.magnitude();
    const I quotient{numbers_.divide(n.lo, a.straddles_zero() ? m.lo : m.hi).lo,
                     numbers_.divide(n.hi, m.lo).hi};
    return flips(a, b) ? -quotient : quotient;
  }

  // How many whole times |b| goes into |a|. It is a point only where fmod(a, b) has no step.
  I whole_quotient(const I& a, const I& b) const {
    if (b.straddles_zero()) return I::unknown();
    if (absolute(a).hi <= b.magnitude().lo && (a.is_open() || b.is_open())) return I::point(T(0));
    const I quotient = a.straddles_zero() ? I::unknown() : divide(a.magnitude(), b.magnitude());
    return quotient.is_unknown() ? quotient : call(floor(), quotient);
  }

 private:
  static const RealFunction& floor() {
    static const RealFunction& function = *find_named(real_functions(), "floor");
    return function;
  }

  static I nan() { return I::point(T(std::numeric_limits<double>::quiet_NaN())); }

  // Whether a * b is -(n * |b|), where n is a if a straddles zero, and otherwise |a|.
  static bool flips(const I& a, const I& b) {
    return (!a.straddles_zero() && a.is_negative()) != b.is_negative();
  }

  // The result of multiplying or dividing a zero, an infinity or NaN by an open interval.
  static I with_sign_of(const I& special, const I& factor) {
    if (special.is_nan()) return special;
    if (factor.straddles_zero()) return I::unknown();
    return factor.is_negative() ? -special : special;
  }

  // A number just below `end`. Intervals are open, so an end that the value can equal must move outward.
  T below(const T& end) const { return numbers_.add(end, T(-0x1p-1000)).lo; }

  I absolute(const I& a) const {
    return a.straddles_zero() ? I{below(T(0)), std::max(-a.lo, a.hi)} : a.magnitude();
  }

  I damp(const I& a, const I& b) const {
    if (b.is_point() && b.lo == 0.0 && !a.is_nan()) return with_sign_of(b, a);
    return multiply(a, b);
  }

  I minimum(const I& a, const I& b) const {
    if (a.is_nan() || b.is_nan()) return nan();
    if (a.is_point() && b.is_point() && a.lo == b.lo) return a.is_negative() ? a : b;
    if (a.hi <= b.lo) return a;
    if (b.hi <= a.lo) return b;
    const T& hi = std::min(a.hi, b.hi);
    return {std::min(a.lo, b.lo), a.is_point() || b.is_point() ? -below(-hi) : hi};
  }

  I fmod(const I& a, const I& b) const {
    if (a.is_point() && b.is_point()) {
      I rest = numbers_.fmod(a.lo, b.lo);
      if (!rest.is_nan() && rest.magnitude().lo >= b.magnitude().lo)
        return I::unknown();  // too large to reduce
      return rest;
    }
    if (b.is_nan() || (a.is_special() && a.lo != 0.0) || (b.is_special() && b.lo == 0.0)) return nan();
    const I times = whole_quotient(a, b);
    if (!times.is_point()) return I::unknown();
    if (times.lo == 0.0) return a;
    I rest = add(a.magnitude(), -multiply(times, b.magnitude()));
    rest.lo = std::max(rest.lo, T(0));
    return a.is_negative() ? -rest : rest;
  }

  // As in IEEE 754, NaN is in no order with anything, and the two zeros are equal.
  static I compare(const Expression::Node& node, const I& a, const I& b) {
    const auto truth = [](bool holds) { return I::point(T(holds ? 1 : 0)); };
    if (a.is_nan() || b.is_nan()) return truth(false);
    if (node.a == node.b || (a.is_point() && b.is_point() && a.lo == b.lo))
      return truth(node.kind != Expression::Kind::less);
    if (a.hi <= b.lo) return truth(node.kind != Expression::Kind::equal);
    return b.hi <= a.lo ? truth(false) : I::unknown();
  }

  static I branch(bool taken_if, const I& condition, const I& value) {
    if (condition.straddles_zero()) return I::unknown();
    const bool holds = !condition.is_point() || !(condition.lo == 0.0);
    return holds == taken_if ? value : I::point(T(-0.0));
  }

  // A number that rounds to the same integer, in every mode, as those just above `end` do: the next odd
  // multiple of 1/4, or the one before it. It is not a point if the numbers have no room for it.
  I just_above(const T& end) const {
    const I halves = numbers_.call(floor(), numbers_.add(end, end).lo);
    return add(multiply(halves, I::point(T(0.5))), I::point(T(0.25)));
  }

  // The ends are not part of the interval, so a step that lies on one does not count.
  I stairs(const RealFunction& f, const I& a) const {
    const auto are_one = [](const I& p, const I& q) {
      return p.is_point() && q.is_point() && p.lo == q.lo && p.is_negative() == q.is_negative();
    };
    if (I at_lo = numbers_.call(f, a.lo); are_one(at_lo, numbers_.call(f, a.hi))) return at_lo;
    if (numbers_.add(a.hi, -a.lo).lo <= 1.0 && a.lo > -0x1p1000 && a.hi < 0x1p1000) {
      const I first = just_above(a.lo);
      const I last = -just_above(-a.hi);
      if (I inside = numbers_.call(f, first.lo);
          first.is_point() && last.is_point() && are_one(inside, numbers_.call(f, last.lo)))
        return inside;
    }
    return add(a, {T(-1), T(1)});
  }

  static Shape shape_over(const Special& f, const I& a) {
    const auto lies_in = [&](Extent extent) { return a.lo > extent.lo && a.hi < extent.hi; };
    if (std::ranges::any_of(f.rising, lies_in)) return Shape::increasing;
    return std::ranges::any_of(f.falling, lies_in) ? Shape::decreasing : Shape::other;
  }

  I call(const RealFunction& f, const I& a) const {
    if (a.is_point()) return numbers_.call(f, a.lo);
    if (f.shape == Shape::stairs) return stairs(f, a);
    if (a.hi <= f.domain.lo || a.lo >= f.domain.hi) return nan();
    if (a.lo < f.domain.lo || a.hi > f.domain.hi) return I::unknown();
    const Shape shape = f.special != nullptr ? shape_over(*f.special, a) : f.shape;
    // The screen takes such bounds from a model.
    if (shape == Shape::other && std::is_same_v<T, double>) return I::unknown();
    const I at_lo = numbers_.call(f, a.lo);
    const I at_hi = numbers_.call(f, a.hi);
    if (at_lo.is_unknown() || at_hi.is_unknown()) return I::unknown();
    I rising{at_lo.lo, at_hi.hi};
    I falling{at_hi.lo, at_lo.hi};
    T width = numbers_.add(a.hi, -a.lo).hi;
    if (f.half_turns) width = numbers_.multiply(width, T(4)).hi;
    switch (shape) {
      case Shape::increasing: return rising;
      case Shape::decreasing: return falling;
      case Shape::even:
        if (a.straddles_zero()) return {below(T(f.anchor_y)), std::max(at_lo.hi, at_hi.hi)};
        return a.is_negative() ? falling : rising;
      case Shape::branches: return width < 1.0 && at_lo.lo <= at_hi.hi ? rising : I::unknown();
      case Shape::wave: return wave(f, a, at_lo, width);
      case Shape::other: return hull_with_margin(at_lo, at_hi, width);
      case Shape::stairs: break;
    }
    return I::unknown();
  }

  // Bounds sin and cos. For 0 < |x| < 1 both are strictly below 1, which decides the plateau of cos near 0.
  I wave(const RealFunction& f, const I& a, const I& at_lo, const T& width) const {
    if (!(width < 1.0)) return {T(-2), T(2)};
    I result = add(at_lo, {-width, width});
    const double reach = f.half_turns ? 0.25 : 1;
    if (!a.straddles_zero() && a.lo > -reach && a.hi < reach) result.hi = std::min(result.hi, T(f.range.hi));
    return result;
  }

  // For functions of unknown shape. This is an estimate: it assumes that f is linear over so narrow a range.
  I hull_with_margin(const I& a, const I& b, const T& width) const {
    if (a.is_nan() && b.is_nan() && width < 0x1p-64) return a;
    if (a.is_special() || b.is_special() || !(width < 0x1p-64)) return I::unknown();
    const I hull{std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
    const T margin = numbers_.add(hull.hi, -hull.lo).hi;
    return hull.is_open() ? add(hull, {-margin, margin}) : I::unknown();
  }

  // The same interval, but an end that is zero takes the sign of the values inside.
  static I with_signed_ends(const I& a) {
    if (a.straddles_zero()) return a;
    return a.is_negative() ? -a.magnitude() : a.magnitude();
  }

  static T stand_in(const I& a) {
    if (a.is_point()) return a.lo;
    return T((a.is_negative() ? -1 : 1) * (a.magnitude().lo < 1.0 ? 0.5 : 2));
  }

  I call2(const RealFunction2& f, const I& a, const I& b) const {
    if (a.is_point() && b.is_point()) return numbers_.call2(f, a.lo, b.lo);
    const bool power = f.mpfr == mpfr_pow;
    if (a.straddles_zero() || (!power && b.straddles_zero())) return I::unknown();
    // Whatever the other operand is, x^0 and 1^y are 1.
    if (power && a.is_special() && b.straddles_zero()) return I::unknown();
    if (power && b.is_special() && b.lo != 0.0 && a.magnitude().lo < 1.0 && a.magnitude().hi > 1.0)
      return I::unknown();
    // A negative base has a real power only where the exponent is an integer, and -0 and -inf keep their sign
    // only where it is an odd one.
    if (power && a.is_negative() && !a.is_nan() && b.is_open()) {
      if (numbers_.holds_integer(b)) return I::unknown();
      if (!a.is_special()) return nan();
    }
    // Beside a zero, an infinity or NaN, pow and atan2 ask only on which side of 0 and 1 the other operand
    // is. The ends of its interval may lie on those very points, so a number from within stands for it.
    if (f.mpfr != mpfr_hypot && (a.is_special() || b.is_special()))
      return numbers_.call2(f, stand_in(a), stand_in(b));
    const I x = with_signed_ends(a);
    const I y = with_signed_ends(b);
    I hull = numbers_.call2(f, x.lo, y.lo);
    for (const I& corner :
         {numbers_.call2(f, x.lo, y.hi), numbers_.call2(f, x.hi, y.lo), numbers_.call2(f, x.hi, y.hi)}) {
      if (hull.is_unknown() || corner.is_unknown() || corner.is_nan() != hull.is_nan()) return I::unknown();
      hull = {std::min(hull.lo, corner.lo), std::max(hull.hi, corner.hi)};
    }
    return hull;
  }

  Numbers numbers_;
};

}  // namespace ulplab::exact
