#include "ulplab/fit/exchange.h"

#include <Eigen/LU>
#include <algorithm>
#include <boost/multiprecision/eigen.hpp>

namespace ulplab::fit {

int free_terms(const FitRequest& request) {
  return request.degree < request.first ? 0 : (request.degree - request.first) / request.stride + 1;
}

Point point_of(const FitRequest& request, const Real& x, const Real& f) {
  const Real lowest = pow(x, request.first);
  return {pow(x, request.stride), (f - horner(request.pinned, x)) / lowest,
          abs(request.relative ? lowest / f : lowest)};
}

double crowded(double lo, double hi, double t) { return t == 1 ? hi : lo + (hi - lo) * t * t * (3 - 2 * t); }

GridErrors::GridErrors(const std::vector<Point>& points) : points_(points) {
  for (const Point& point : points) {
    u_.emplace_back(point.u);
    goals_.emplace_back(point.goal);
    weights_.push_back(static_cast<double>(point.weight));
  }
}

// The compensated Horner scheme in doubles is accurate to 2^-96 of the size of the terms. At points where
// that gives too few correct bits of the error, MPFR computes it again.
std::vector<double> GridErrors::of(const Reals& c, int bits) const {
  const std::vector<Pair> terms(c.rbegin(), c.rend());
  std::vector<double> errors(points_.size());
  for (size_t i = 0; i < errors.size(); ++i) {
    const Pair& u = u_[i];
    double sum = 0;
    double lost = 0;
    double size = 0;
    for (const Pair& term : terms) {
      const double product = sum * u.hi;
      const double next = product + term.hi;
      const double taken = next - product;
      lost = lost * u.hi + (std::fma(sum, u.hi, -product) + sum * u.lo + term.lo +
                            ((product - (next - taken)) + (term.hi - taken)));
      sum = next;
      size = size * std::abs(u.hi) + std::abs(term.hi);
    }
    const double difference = (sum - goals_[i].hi) + (lost - goals_[i].lo);
    errors[i] = difference * weights_[i];
    if (c.empty() || !(std::abs(difference) > size * power_of_two(bits - 96) + 0x1p-900) ||
        !std::isnormal(errors[i]) || !std::isnormal(weights_[i])) {
      errors[i] = static_cast<double>((horner(c, points_[i].u) - points_[i].goal) * points_[i].weight);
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
