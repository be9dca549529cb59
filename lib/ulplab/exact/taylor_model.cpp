#include "ulplab/exact/taylor_model.h"

#include <cmath>

namespace ulplab::exact {
namespace {

constexpr int kDegree = TaylorModel::kDegree;
constexpr double kRoundoff = 0x1p-53;

// Enlarges an error bound to cover rounding and underflow in the arithmetic that computed it.
double padded(double bound) {
  if (std::isnan(bound)) return std::numeric_limits<double>::infinity();
  return bound * (1 + 0x1p-40) + 0x1p-1000;
}

double size_from(const TaylorModel& a, int first) {
  double sum = 0;
  for (int k = first; k <= kDegree; ++k) sum += std::abs(a.c[k]);
  return sum;
}

// outer(s), where s = (a - a.c[0]) / radius stays in [-1, 1] and radius is a.radius().
TaylorModel compose(const TaylorModel& outer, const TaylorModel& a, double radius) {
  TaylorModel s = a;
  s.c[0] = 0;
  s = scaled(s, 1 / radius);
  TaylorModel result = TaylorModel::constant(outer.c[kDegree]);
  for (int k = kDegree - 1; k >= 0; --k) result = outer.c[k] + result * s;
  result.error = padded(result.error + outer.error);
  return result;
}

// (c + radius*s)^p by the binomial series, where `value` is c^p correctly rounded and |p| <= 1. Each
// term is then at most |ratio| times the last, so the tail is bounded by a geometric series.
TaylorModel power(const TaylorModel& a, double p, double value) {
  const double radius = a.radius();
  const double ratio = radius / a.c[0];
  if (!(std::abs(ratio) < 0.5) || !std::isnormal(value)) return TaylorModel::unknown();
  TaylorModel series;
  double term = value;
  for (int k = 0; k <= kDegree; ++k) {
    series.c[k] = term;
    series.error += std::abs(term) * (1 + 4 * k) * kRoundoff;
    term *= ratio * (p - k) / (k + 1);
  }
  series.error += 2 * std::abs(term);
  return compose(series, a, radius);
}

// The model of a function of `a` whose derivatives at a.c[0] repeat as `cycle`. `bound` limits the size of
// every derivative within a.radius() of a.c[0].
TaylorModel cyclic(const TaylorModel& a, const std::array<double, 4>& cycle, double bound) {
  const double radius = a.radius();
  if (!(radius < 1) || !std::isfinite(bound)) return TaylorModel::unknown();
  TaylorModel series;
  double factor = 1;
  for (int k = 0; k <= kDegree; ++k) {
    const double derivative = cycle[k % 4];
    series.c[k] = derivative * factor;
    series.error += factor * (library_error(derivative) + std::abs(derivative) * 3 * k * kRoundoff);
    factor *= radius / (k + 1);
  }
  series.error += bound * factor;
  return compose(series, a, radius);
}

}  // namespace

double TaylorModel::radius() const { return padded(size_from(*this, 1) + error); }

TaylorModel operator-(TaylorModel a) {
  for (double& c : a.c) c = -c;
  return a;
}

TaylorModel operator+(const TaylorModel& a, const TaylorModel& b) {
  TaylorModel sum;
  for (int k = 0; k <= kDegree; ++k) sum.c[k] = a.c[k] + b.c[k];
  sum.error = padded(a.error + b.error + size_from(sum, 0) * kRoundoff);
  return sum;
}

TaylorModel operator*(const TaylorModel& a, const TaylorModel& b) {
  TaylorModel product;
  double truncated = 0;
  double b_tail = 0;  // the terms of b that exceed kDegree when multiplied by t^i
  for (int i = 0; i <= kDegree; ++i) {
    for (int j = 0; i + j <= kDegree; ++j) product.c[i + j] += a.c[i] * b.c[j];
    truncated += std::abs(a.c[i]) * b_tail;
    b_tail += std::abs(b.c[kDegree - i]);
  }
  // The constant term is rounded once, and any other at most kDegree + 1 times.
  const double a_rest = size_from(a, 1);
  const double b_rest = size_from(b, 1);
  const double a_size = std::abs(a.c[0]) + a_rest;
  const double b_size = std::abs(b.c[0]) + b_rest;
  const double rounded = std::abs(product.c[0]) + (kDegree + 1) * (a_rest * b_size + b_rest * a_size);
  product.error = padded(truncated + rounded * kRoundoff + a.error * (b_size + b.error) + b.error * a_size);
  return product;
}

TaylorModel scaled(const TaylorModel& a, double factor) {
  TaylorModel result;
  for (int k = 0; k <= kDegree; ++k) result.c[k] = a.c[k] * factor;
  result.error = padded(a.error * std::abs(factor) + size_from(result, 0) * 2 * kRoundoff);
  return result;
}

TaylorModel reciprocal(const TaylorModel& a) { return power(a, -1, 1 / a.c[0]); }

TaylorModel sqrt(const TaylorModel& a) { return power(a, 0.5, std::sqrt(a.c[0])); }

TaylorModel exp(const TaylorModel& a) {
  const double e = std::exp(a.c[0]);
  return cyclic(a, {e, e, e, e}, 3 * e + library_error(e));
}

TaylorModel sin(const TaylorModel& a) {
  const double s = std::sin(a.c[0]);
  const double c = std::cos(a.c[0]);
  return cyclic(a, {s, c, -s, -c}, 1);
}

TaylorModel cos(const TaylorModel& a) {
  const double s = std::sin(a.c[0]);
  const double c = std::cos(a.c[0]);
  return cyclic(a, {c, -s, -c, s}, 1);
}

// g(c + radius*s) = g(c) + radius * (the integral of g'(c + radius*u) for u from 0 to s).
TaylorModel integrate(const TaylorModel& a, double (*g)(double),
                      TaylorModel (*derivative)(const TaylorModel&)) {
  if (!a.known()) return a;
  const double radius = a.radius();
  const TaylorModel slope = derivative(TaylorModel::line(a.c[0], radius));
  TaylorModel series = TaylorModel::constant(g(a.c[0]));
  if (!slope.known() || !std::isfinite(series.c[0])) return TaylorModel::unknown();
  for (int k = 1; k <= kDegree; ++k) series.c[k] = radius * slope.c[k - 1] / k;
  series.error = library_error(series.c[0]) + size_from(series, 1) * 2 * kRoundoff +
                 radius * (slope.error + std::abs(slope.c[kDegree]) / (kDegree + 1));
  return compose(series, a, radius);
}

}  // namespace ulplab::exact
