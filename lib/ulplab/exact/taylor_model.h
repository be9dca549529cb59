#pragma once

#include <array>
#include <limits>

namespace ulplab::exact {

// A function of t on [-1, 1], known to lie within `error` of a polynomial. Every operation adds what it
// truncates and what double arithmetic rounds away to `error`, so the bound is rigorous given library_error.
// An operation that has no model (a pole or a branch point is near) gives an infinite error.
struct TaylorModel {
  static constexpr int kDegree = 6;

  std::array<double, kDegree + 1> c{};
  double error = 0;

  static TaylorModel constant(double value, double error = 0) { return {{value}, error}; }
  static TaylorModel line(double centre, double radius) { return {{centre, radius}, 0}; }
  static TaylorModel unknown() { return {{}, std::numeric_limits<double>::infinity()}; }

  bool known() const { return error < std::numeric_limits<double>::infinity(); }

  // A bound on the distance of the function from c[0].
  double radius() const;
};

// A bound on the error of `value`, a result of the C library's double-precision math: 8 to 16 ULP. This is
// the one bound of the screen that is assumed, not proved.
constexpr double library_error(double value) { return (value < 0 ? -value : value) * 0x1p-49 + 0x1p-1000; }

TaylorModel operator-(TaylorModel a);
TaylorModel operator+(const TaylorModel& a, const TaylorModel& b);
TaylorModel operator*(const TaylorModel& a, const TaylorModel& b);
inline TaylorModel operator+(double a, const TaylorModel& b) { return TaylorModel::constant(a) + b; }

// a times a real constant. `factor` is the double nearest to that constant.
TaylorModel scaled(const TaylorModel& a, double factor);

TaylorModel reciprocal(const TaylorModel& a);
TaylorModel sqrt(const TaylorModel& a);
TaylorModel exp(const TaylorModel& a);
TaylorModel sin(const TaylorModel& a);
TaylorModel cos(const TaylorModel& a);

// g(a), from the C library's g and a model of its derivative.
TaylorModel integrate(const TaylorModel& a, double (*g)(double),
                      TaylorModel (*derivative)(const TaylorModel&));

}  // namespace ulplab::exact
