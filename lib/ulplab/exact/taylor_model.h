#pragma once

#include <array>
#include <limits>

namespace ulplab::exact {

class Wide;

// A function of t on [-1, 1], known to lie within `error` of a polynomial. Every operation adds what it
// truncates and what the coefficients' arithmetic rounds away to `error`, so the bound is rigorous.
// An operation that has no model (a pole or a branch point is near) gives an infinite error.
template <class T>
struct Model {
  static constexpr int kDegree = 6;
  static constexpr int order = kDegree;  // NOLINT(readability-identifier-naming): it varies in a WideModel

  std::array<T, kDegree + 1> c{};
  double error = 0;

  static Model constant(const T& value, double error = 0) { return {{value}, error}; }
  static Model line(const T& centre, double radius, int /*order*/ = kDegree) { return {{centre, radius}, 0}; }
  static Model zero(int /*degree*/, int /*order*/) { return {}; }
  static Model unknown() { return {{}, std::numeric_limits<double>::infinity()}; }

  bool known() const { return error < std::numeric_limits<double>::infinity(); }

  // A bound on the distance of the function from c[0].
  double radius() const;
};

using TaylorModel = Model<double>;
using WideModel = Model<Wide>;

}  // namespace ulplab::exact
