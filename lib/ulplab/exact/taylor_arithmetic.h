#pragma once

// The operations on Taylor models, for coefficients that are doubles or Wide.

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "ulplab/exact/double_functions.h"
#include "ulplab/exact/taylor_model.h"
#include "ulplab/exact/wide.h"

namespace ulplab::exact {

inline constexpr int kDegree = TaylorModel::kDegree;

template <class T>
inline constexpr bool kIsWide = std::is_same_v<T, Wide>;

// A bound on the relative error of one operation on coefficients. For Wide it also covers the few roundings
// in a constant.
template <class T>
inline constexpr double kRoundoff = kIsWide<T> ? 0x1p-700 : 0x1p-53;

inline double size_of(double x) { return std::abs(x); }

// The coefficient that is nearest to a value.
template <class T>
T coefficient_of(const Wide& value) {
  if constexpr (kIsWide<T>) {
    return value;
  } else {
    return value.to_double();
  }
}

// A function's value at a coefficient.
template <class T>
T value_at(double (*in_doubles)(double), int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const T& x) {
  if constexpr (kIsWide<T>) {
    return Wide::of(mpfr, x);
  } else {
    return in_doubles(x);
  }
}

// A bound on the error of what value_at() returned.
template <class T>
double value_error(const T& value) {
  return kIsWide<T> ? size_of(value) * kRoundoff<T> + 0x1p-1000 : double_error(size_of(value));
}

// Enlarges an error bound to cover rounding and underflow in the arithmetic that computed it.
inline double padded(double bound) {
  if (std::isnan(bound)) return std::numeric_limits<double>::infinity();
  return bound * (1 + 0x1p-40) + 0x1p-1000;
}

// The highest power that can have a coefficient other than zero.
template <class T>
int degree_of(const Model<T>& a) {
  int degree = static_cast<int>(a.c.size()) - 1;
  if constexpr (kIsWide<T>) {
    while (degree > 0 && a.c[degree].is_zero()) --degree;
  }
  return degree;
}

template <class T>
double size_from(const Model<T>& a, int first) {
  double sum = 0;
  for (size_t k = first; k < a.c.size(); ++k) sum += size_of(a.c[k]);
  return sum;
}

// Moves the highest powers into the error while they are lost in it, which they soon are near zero.
template <class T>
Model<T> trimmed(Model<T> a) {
  if constexpr (kIsWide<T>) {
    for (; a.c.size() > 1 && size_of(a.c.back()) < a.error * 0x1p-20; a.c.pop_back()) a.error *= 1 + 0x1p-19;
  }
  return a;
}

// Whether a wide sum or product of a and b has no error at all, so that x - x is known to be 0.
template <class T>
bool is_exact(const Model<T>& result, const Model<T>& a, const Model<T>& b) {
  if constexpr (kIsWide<T>) {
    return a.error == 0 && b.error == 0 && std::ranges::all_of(result.c, &Wide::is_exact);
  } else {
    return false;
  }
}

template <class T>
double Model<T>::radius() const {
  return padded(size_from(*this, 1) + error);
}

inline double WideModel::radius() const { return padded(size_from(*this, 1) + error); }

template <class T>
Model<T> operator-(Model<T> a) {
  for (T& c : a.c) c = -c;
  return a;
}

template <class T>
Model<T> operator+(const Model<T>& a, const Model<T>& b) {
  const int a_degree = degree_of(a);
  const int b_degree = degree_of(b);
  Model<T> sum = Model<T>::zero(std::max(a_degree, b_degree), std::max(a.order, b.order));
  for (int k = std::max(a_degree, b_degree); k >= 0; --k)
    sum.c[k] = k > a_degree ? b.c[k] : k > b_degree ? a.c[k] : a.c[k] + b.c[k];
  if (!is_exact(sum, a, b)) sum.error = padded(a.error + b.error + size_from(sum, 0) * kRoundoff<T>);
  return sum;
}

template <class T>
Model<T> operator+(const std::type_identity_t<T>& a, const Model<T>& b) {
  return Model<T>::constant(a) + b;
}

template <class T>
Model<T> operator*(const Model<T>& a, const Model<T>& b) {
  const int a_degree = degree_of(a);
  const int b_degree = degree_of(b);
  const int order = std::max(a.order, b.order);
  Model<T> product = Model<T>::zero(std::min(a_degree + b_degree, order), order);
  double truncated = 0;
  double b_tail = 0;  // the terms of b that exceed the order when multiplied by t^i
  for (int i = 0; i <= a_degree; ++i) {
    for (int j = 0; j <= b_degree && i + j <= order; ++j)
      product.c[i + j] = product.c[i + j] + a.c[i] * b.c[j];
    truncated += size_of(a.c[i]) * b_tail;
    if (order - i <= b_degree) b_tail += size_of(b.c[order - i]);
  }
  if (a_degree + b_degree <= order && is_exact(product, a, b)) return product;
  // The constant term is rounded once, and any other at most order + 1 times.
  const double a_rest = size_from(a, 1);
  const double b_rest = size_from(b, 1);
  const double a_size = size_of(a.c[0]) + a_rest;
  const double b_size = size_of(b.c[0]) + b_rest;
  const double rounded = size_of(product.c[0]) + (order + 1) * (a_rest * b_size + b_rest * a_size);
  product.error =
      padded(truncated + rounded * kRoundoff<T> + a.error * (b_size + b.error) + b.error * a_size);
  return trimmed(std::move(product));
}

// a times a real constant. `factor` is the coefficient nearest to that constant.
template <class T>
Model<T> scaled(const Model<T>& a, const std::type_identity_t<T>& factor) {
  Model<T> result = Model<T>::zero(degree_of(a), a.order);
  for (int k = degree_of(a); k >= 0; --k) result.c[k] = a.c[k] * factor;
  result.error = padded(a.error * size_of(factor) + size_from(result, 0) * 2 * kRoundoff<T>);
  return result;
}

// outer(s), where s = (a - a.c[0]) / radius stays in [-1, 1] and radius is a.radius().
template <class T>
Model<T> compose(const Model<T>& outer, const Model<T>& a, double radius) {
  Model<T> s = a;
  s.c[0] = 0;
  s = scaled(s, 1 / T(radius));
  Model<T> result = Model<T>::constant(outer.c[degree_of(outer)]);
  for (int k = degree_of(outer) - 1; k >= 0; --k) result = outer.c[k] + result * s;
  result.error = padded(result.error + outer.error);
  return result;
}

// (c + radius*s)^p by the binomial series, where `value` is c^p correctly rounded and |p| <= 1. Each
// term is then at most |ratio| times the last, so the tail is bounded by a geometric series.
inline TaylorModel binomial(const TaylorModel& a, double p, double value) {
  const double radius = a.radius();
  const double ratio = radius / a.c[0];
  if (!(std::abs(ratio) < 0.5) || !std::isnormal(value)) return TaylorModel::unknown();
  TaylorModel series;
  double term = value;
  for (int k = 0; k <= kDegree; ++k) {
    series.c[k] = term;
    series.error += std::abs(term) * (1 + 4 * k) * kRoundoff<double>;
    term *= ratio * (p - k) / (k + 1);
  }
  series.error += 2 * std::abs(term);
  return compose(series, a, radius);
}

inline TaylorModel reciprocal(const TaylorModel& a) { return binomial(a, -1, 1 / a.c[0]); }
inline TaylorModel quotient(const TaylorModel& a, const TaylorModel& b) { return a * reciprocal(b); }
inline TaylorModel sqrt(const TaylorModel& a) { return binomial(a, 0.5, std::sqrt(a.c[0])); }

// The wide quotient and root take their coefficients from a recurrence and their error from the residual.
// That error is then as small as the result's own high powers, which matters in sin(x)/x - 1.

// Gives q the error |residual / divisor|.
inline WideModel with_residual(WideModel q, const WideModel& residual, const WideModel& divisor) {
  const double size = size_of(divisor.c[0]);
  const double radius = divisor.radius();
  if (!(radius < size / 2) || !std::isfinite(size)) return WideModel::unknown();
  const double most = size_from(residual, 0) + residual.error;
  q.error = most == 0 ? 0 : padded(most / (size - radius));
  return trimmed(std::move(q));
}

inline WideModel quotient(const WideModel& a, const WideModel& b) {
  const int a_degree = degree_of(a);
  const int b_degree = degree_of(b);
  const int order = std::max(a.order, b.order);
  WideModel q = WideModel::zero(b_degree == 0 ? a_degree : order, order);
  for (int k = 0; k < std::ssize(q.c); ++k) {
    Wide rest = k <= a_degree ? a.c[k] : 0;
    for (int j = 1; j <= std::min(k, b_degree); ++j) rest = rest - b.c[j] * q.c[k - j];
    q.c[k] = rest / b.c[0];
  }
  return with_residual(q, a + -(q * b), b);
}

inline WideModel reciprocal(const WideModel& a) { return quotient(WideModel::constant(1), a); }

// sqrt(a) - s = (a - s^2) / (sqrt(a) + s), and s is positive, so it is at most |a - s^2| / s.
inline WideModel sqrt(const WideModel& a) {
  if (!(a.radius() < a.c[0].to_double() / 2)) return WideModel::unknown();
  WideModel s = WideModel::zero(a.order, a.order);
  s.c[0] = Wide::of(mpfr_sqrt, a.c[0]);
  for (int k = 1; k <= a.order; ++k) {
    Wide rest = k <= degree_of(a) ? a.c[k] : 0;
    for (int j = 1; j < k; ++j) rest = rest - s.c[j] * s.c[k - j];
    s.c[k] = rest / (2 * s.c[0]);
  }
  return with_residual(s, a + -(s * s), s);
}

// The model of a function of `a` whose derivatives at a.c[0] repeat as `cycle`. `bound` limits the size of
// every derivative within `radius` of a.c[0].
template <class T>
Model<T> cyclic(const Model<T>& a, double radius, const std::array<T, 4>& cycle, double bound) {
  if (!std::isfinite(bound)) return Model<T>::unknown();
  Model<T> series = Model<T>::zero(a.order, a.order);
  T factor = 1;
  for (int k = 0; k <= a.order && !(kIsWide<T> && factor < 0x1p-900); ++k) {
    const T& derivative = cycle[k % 4];
    series.c[k] = derivative * factor;
    series.error += size_of(factor) * (value_error(derivative) + size_of(derivative) * 3 * k * kRoundoff<T>);
    factor = factor * (T(radius) / (k + 1));
  }
  series.error += bound * size_of(factor);
  return compose(series, a, radius);
}

template <class T>
Model<T> exp(const Model<T>& a) {
  const double radius = a.radius();
  if (!(radius < 1)) return Model<T>::unknown();
  const T e = value_at(doubles::exp, mpfr_exp, a.c[0]);
  return cyclic(a, radius, {e, e, e, e}, 3 * size_of(e) + value_error(e));
}

// sin(a + quarters * pi/2)
template <class T>
Model<T> sin(const Model<T>& a, int quarters = 0) {
  const double radius = a.radius();
  if (!(radius < 1) || !std::isfinite(size_of(a.c[0]))) return Model<T>::unknown();
  const T s = value_at(doubles::sin, mpfr_sin, a.c[0]);
  const T c = value_at(doubles::cos, mpfr_cos, a.c[0]);
  std::array<T, 4> cycle = {s, c, -s, -c};
  std::rotate(cycle.begin(), cycle.begin() + (quarters & 3), cycle.end());
  return cyclic(a, radius, cycle, 1);
}

// g(a), from `value`, which is g(a.c[0]) as value_at() gives it, and a model of g's derivative:
// g(c + radius*s) = g(c) + radius * (the integral of g'(c + radius*u) for u from 0 to s).
template <class T>
Model<T> integrate(const Model<T>& a, const T& value, Model<T> (*derivative)(const Model<T>&)) {
  const double radius = a.radius();
  const Model<T> slope = derivative(Model<T>::line(a.c[0], radius, a.order));
  if (!slope.known() || !std::isfinite(size_of(value))) return Model<T>::unknown();
  const int degree = std::min(degree_of(slope) + 1, a.order);
  Model<T> series = Model<T>::zero(degree, a.order);
  series.c[0] = value;
  for (int k = 1; k <= degree; ++k) series.c[k] = radius * slope.c[k - 1] / k;
  series.error = value_error(value) + size_from(series, 1) * 2 * kRoundoff<T> +
                 radius * (slope.error + size_from(slope, degree) / (degree + 1));
  return compose(series, a, radius);
}

}  // namespace ulplab::exact
