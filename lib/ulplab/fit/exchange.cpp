#include "ulplab/fit/exchange.h"

#include <Eigen/LU>
#include <algorithm>
#include <boost/multiprecision/eigen.hpp>

#include "ulplab/base/lists.h"
#include "ulplab/exact/interval.h"

namespace ulplab::fit {

int free_terms(const FitRequest& request) {
  return request.degree < request.first ? 0 : (request.degree - request.first) / request.stride + 1;
}

Point point_of(const FitRequest& request, const Real& x, const Real& f, const Real& unit) {
  const Real lowest = pow(x, request.first);
  return {pow(x, request.stride), (f - horner(request.pinned, x)) / lowest, abs(lowest / unit), f / lowest};
}

Real residual_of(const Ratio& ratio, const Point& point) {
  const Real rise = horner(ratio.q, point.u) - ratio.q[0];
  return (horner(ratio.p, point.u) - ratio.q[0] * point.goal - rise * point.whole) * point.weight;
}

Reals with_pinned(const FitRequest& form, const Reals& free) {
  Reals all(form.pinned.begin(), form.pinned.end());
  all.resize(form.degree + 1);
  for (size_t k = 0; k < free.size(); ++k) all[form.first + k * form.stride] = free[k];
  return all;
}

Ratio in_powers_of_x(const FitRequest& form, const Ratio& free) {
  Ratio all{with_pinned(form, free.p), Reals((free.q.size() - 1) * form.stride + 1)};
  for (size_t k = 0; k < free.q.size(); ++k) all.q[k * form.stride] = free.q[k];
  return all;
}

double crowded(double lo, double hi, double t) { return t == 1 ? hi : lo + (hi - lo) * t * t * (3 - 2 * t); }

GridErrors::GridErrors(const std::vector<Point>& points) : points_(points) {
  for (const Point& point : points) {
    u_.emplace_back(point.u);
    goals_.emplace_back(point.goal);
    wholes_.emplace_back(point.whole);
    weights_.push_back(static_cast<double>(point.weight));
  }
}

GridErrors::Pair GridErrors::Pair::times_plus(const Pair& factor, const Pair& term) const {
  const double product = hi * factor.hi;
  Pair next;
  next.hi = product + term.hi;
  const double taken = next.hi - product;
  next.lo = lo * factor.hi + (std::fma(hi, factor.hi, -product) + hi * factor.lo + term.lo +
                              ((product - (next.hi - taken)) + (term.hi - taken)));
  next.size = size * factor.size + term.size;
  return next;
}

bool GridErrors::Pair::has_bits(double value, int bits) const {
  return std::abs(value) > size * power_of_two(bits - 96) + 0x1p-900;
}

// The compensated Horner scheme in doubles is accurate to 2^-96 of the size of the terms. At points where
// that gives too few correct bits of the error, MPFR computes it again.
GridErrors::Pair GridErrors::sum_of(const std::vector<Pair>& terms, const Pair& u) {
  Pair sum;
  for (const Pair& term : terms) sum = sum.times_plus(u, term);
  return sum;
}

std::vector<double> GridErrors::of(const Reals& c, int bits) const {
  const std::vector<Pair> terms(c.rbegin(), c.rend());
  std::vector<double> errors(points_.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    const Pair sum = sum_of(terms, u_[i]);
    const double difference = (sum.hi - goals_[i].hi) + (sum.lo - goals_[i].lo);
    errors[i] = difference * weights_[i];
    if (c.empty() || !sum.has_bits(difference, bits) || !std::isnormal(errors[i]) ||
        !std::isnormal(weights_[i])) {
      errors[i] = static_cast<double>((horner(c, points_[i].u) - points_[i].goal) * points_[i].weight);
    }
  }
  return errors;
}

std::vector<double> GridErrors::of(const Ratio& ratio, int bits) const {
  if (ratio.q.size() == 1 && ratio.q[0] == 1) return of(ratio.p, bits);
  const std::vector<Pair> p(ratio.p.rbegin(), ratio.p.rend());
  std::vector<Pair> minus_q;
  for (size_t k = ratio.q.size(); k-- > 1;) minus_q.emplace_back(-ratio.q[k]);
  minus_q.emplace_back();
  const Pair minus_q0(-ratio.q[0]);
  const Pair one(1);
  const int sign = horner(ratio.q, points_[0].u).sign();
  std::vector<double> errors(points_.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    const Pair fall = sum_of(minus_q, u_[i]);
    const Pair below = fall.times_plus(one, minus_q0);
    const Pair above = fall.times_plus(wholes_[i], minus_q0.times_plus(goals_[i], sum_of(p, u_[i])));
    const double denominator = -(below.hi + below.lo);
    errors[i] = denominator * sign > 0 ? (above.hi + above.lo) / denominator * weights_[i] : exact::kInfinity;
    if (!above.has_bits(above.hi + above.lo, bits) || !below.has_bits(denominator, bits) ||
        !std::isnormal(errors[i]) || !std::isnormal(weights_[i])) {
      const Real q = horner(ratio.q, points_[i].u);
      errors[i] = q * sign > 0 ? static_cast<double>(residual_of(ratio, points_[i]) / q) : exact::kInfinity;
    }
  }
  return errors;
}

double largest(const std::vector<double>& errors) {
  double most = 0;
  for (const double error : errors) most = std::max(most, std::abs(error));
  return most;
}

Levelled level(const std::vector<Point>& points, const std::vector<size_t>& reference) {
  const auto size = static_cast<Eigen::Index>(reference.size());
  Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic> system(size, size);
  Eigen::Matrix<Real, Eigen::Dynamic, 1> goals(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    const Point& point = points[reference[i]];
    Real power = point.weight;
    for (Eigen::Index k = 0; k + 1 < size; ++k, power *= point.u) system(i, k) = power;
    system(i, size - 1) = i % 2 == 0 ? -1 : 1;
    goals[i] = point.goal * point.weight;
  }
  const Eigen::Matrix<Real, Eigen::Dynamic, 1> solution = system.partialPivLu().solve(goals);
  return {{solution.begin(), solution.end() - 1}, static_cast<double>(solution[size - 1])};
}

std::vector<size_t> alternating_peaks(const std::vector<double>& errors, size_t count, double least) {
  std::vector<size_t> peaks;
  const auto size = [&](size_t i) { return std::abs(errors[i]); };
  for (size_t i = 0; i < errors.size(); ++i) {
    if (size(i) < least) continue;
    if (peaks.empty() || (errors[i] < 0) != (errors[peaks.back()] < 0)) {
      peaks.push_back(i);
    } else if (size(i) > size(peaks.back())) {
      peaks.back() = i;
    }
  }
  while (peaks.size() > count)
    peaks.erase(size(peaks.front()) < size(peaks.back()) ? peaks.begin() : peaks.end() - 1);
  return peaks;
}

}  // namespace ulplab::fit
