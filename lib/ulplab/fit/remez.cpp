#include "ulplab/fit/remez.h"

#include <Eigen/LU>
#include <algorithm>
#include <boost/multiprecision/eigen.hpp>
#include <boost/multiprecision/mpfr.hpp>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/number/rounding.h"

namespace ulplab {
namespace {

namespace mp = boost::multiprecision;

using Real = mp::number<mp::mpfr_float_backend<56, mp::allocate_stack>, mp::et_off>;
using Vector = Eigen::Matrix<Real, Eigen::Dynamic, 1>;
using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

constexpr mpfr_prec_t kFunctionBits = 160;
constexpr int kPointsPerExtremum = 64;
constexpr int kMostExchanges = 100;

// One grid point of the problem that remains: make weight * (P(u) - goal) small, where P has the free
// coefficients and u = x^stride. Dividing out the lowest free power is what lets the error alternate
// across x = 0.
struct Point {
  Real u;
  Real goal;
  Real weight;
};

// Points that crowd toward the ends as Chebyshev's do. They come from plain arithmetic, so every machine
// finds the same coefficients.
std::vector<double> grid(const FitRequest& request, int count) {
  double lo = request.lo;
  double hi = request.hi;
  if (request.stride == 2 && lo < 0 && hi > 0) std::tie(lo, hi) = std::pair{0.0, std::max(-lo, hi)};
  std::vector<double> xs;
  for (int i = 0; i <= count; ++i) {
    const double t = static_cast<double>(i) / count;
    const double x = i == count ? hi : lo + (hi - lo) * t * t * (3 - 2 * t);
    const double off_zero = x != 0 ? x : (i == count ? lo - hi : hi - lo) * 0x1p-30;
    if (xs.empty() || off_zero > xs.back()) xs.push_back(off_zero);
  }
  return xs;
}

std::vector<Point> sample(const FitRequest& request, int terms) {
  std::vector<Point> points;
  for (const double at : grid(request, kPointsPerExtremum * (terms + 1))) {
    const Real x = at;
    Real f;
    const BigFloat value = approximate(request.function, at, kFunctionBits);
    mpfr_set(f.backend().data(), value.get(), MPFR_RNDN);
    if (!mp::isfinite(f)) fail("{} has no finite value at {}", in_quotes(request.function.text), at);
    if (request.relative && f == 0) fail("{} is zero at {}", in_quotes(request.function.text), at);
    Real pinned = 0;
    for (auto c = request.pinned.rbegin(); c != request.pinned.rend(); ++c) pinned = pinned * x + *c;
    const Real lowest = mp::pow(x, request.first);
    points.push_back(
        {mp::pow(x, request.stride), (f - pinned) / lowest, mp::abs(request.relative ? lowest / f : lowest)});
  }
  return points;
}

std::vector<double> errors_of(const std::vector<Point>& points, const Vector& c) {
  std::vector<double> errors;
  errors.reserve(points.size());
  for (const Point& point : points) {
    Real p = 0;
    for (Eigen::Index k = c.size() - 1; k >= 0; --k) {
      p *= point.u;
      p += c[k];
    }
    errors.push_back(static_cast<double>((p - point.goal) * point.weight));
  }
  return errors;
}

double largest(const std::vector<double>& errors) {
  double most = 0;
  for (const double error : errors) most = std::max(most, std::abs(error));
  return most;
}

// The polynomial whose error has one size and alternating signs on the reference.
Vector level(const std::vector<Point>& points, const std::vector<size_t>& reference) {
  const auto size = static_cast<Eigen::Index>(reference.size());
  Matrix system(size, size);
  Vector goals(size);
  for (Eigen::Index i = 0; i < size; ++i) {
    const Point& point = points[reference[i]];
    Real power = 1;
    for (Eigen::Index k = 0; k + 1 < size; ++k, power *= point.u) system(i, k) = power;
    system(i, size - 1) = (i % 2 == 0 ? 1 : -1) / point.weight;
    goals[i] = point.goal;
  }
  return system.partialPivLu().solve(goals).head(size - 1);
}

// The peak of each run of errors of one sign, thinned to `count` that alternate and include the largest.
std::vector<size_t> alternating_peaks(const std::vector<double>& errors, size_t count) {
  std::vector<size_t> peaks;
  const auto size = [&](size_t i) { return std::abs(errors[i]); };
  for (size_t i = 0; i < errors.size(); ++i) {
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

Vector minimax(const std::vector<Point>& points, int terms) {
  // The start is off centre: on a symmetric one, an even function would level at no error.
  std::vector<size_t> reference;
  for (int i = 0; i <= terms; ++i) reference.push_back((points.size() - 1) * (8 * i + 1) / (8 * terms + 3));
  Vector best;
  double least = kInfinity;
  for (int round = 0; round < kMostExchanges; ++round) {
    Vector c = level(points, reference);
    const std::vector<double> errors = errors_of(points, c);
    if (round == 0 || largest(errors) < least) {
      least = largest(errors);
      best = std::move(c);
    }
    std::vector<size_t> peaks = alternating_peaks(errors, reference.size());
    if (peaks.size() < reference.size() || peaks == reference || least < 1e-40) break;
    reference = std::move(peaks);
  }
  return best;
}

}  // namespace

Polynomial remez(const FitRequest& request) {
  const int terms =
      request.degree < request.first ? 0 : (request.degree - request.first) / request.stride + 1;
  std::vector<Point> points = sample(request, terms);
  if (std::ssize(points) < 4 * (terms + 1))
    fail("the range is too narrow for a polynomial of degree {}", request.degree);
  Polynomial result{request.pinned};
  result.coefficients.resize(std::max<size_t>(request.degree + 1, request.pinned.size()));
  Vector c;
  for (int k = 0; k < terms; ++k) {
    c = k == 0 || request.coefficients ? minimax(points, terms - k) : Vector(c.tail(terms - k));
    auto value = static_cast<double>(c[0]);
    if (request.coefficients) value = request.coefficients->to_double(round_to(*request.coefficients, value));
    if (!std::isfinite(value))
      fail("a coefficient of the polynomial for {} overflows", in_quotes(request.function.text));
    result.coefficients[request.first + k * request.stride] = value;
    for (Point& point : points) {
      point.goal = (point.goal - value) / point.u;
      point.weight *= mp::abs(point.u);
    }
  }
  result.max_error = largest(errors_of(points, Vector()));
  return result;
}

}  // namespace ulplab
