#include "ulplab/fit/remez.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "ulplab/base/error.h"
#include "ulplab/fit/exchange.h"
#include "ulplab/fit/memo.h"
#include "ulplab/fit/sampler.h"
#include "ulplab/number/rounding.h"

namespace ulplab::fit {
namespace {

constexpr int kPointsPerExtremum = 64;
constexpr int kMostExchanges = 100;

std::vector<double> grid(const FitRequest& request, int count) {
  double lo = request.lo;
  double hi = request.hi;
  if (request.stride == 2 && lo < 0 && hi > 0) std::tie(lo, hi) = std::pair{0.0, std::max(-lo, hi)};
  std::vector<double> xs;
  for (int i = 0; i <= count; ++i) {
    const double x = crowded(lo, hi, static_cast<double>(i) / count);
    const double off_zero = x != 0 ? x : (i == count ? lo - hi : hi - lo) * 0x1p-30;
    if (xs.empty() || off_zero > xs.back()) xs.push_back(off_zero);
  }
  return xs;
}

// The function and the range, as a cache key.
auto curve_of(const FitRequest& request) {
  return std::tuple(request.lo, request.hi, request.stride, request.function.nodes);
}

std::vector<Point> sample(const FitRequest& request, int terms) {
  const std::vector<double> xs = grid(request, kPointsPerExtremum * (terms + 1));
  static Memo<decltype(curve_of(request)), Sampler> samplers;
  const auto sampler = samplers.find(
      curve_of(request), [function = request.function, lo = std::min(request.lo, xs.front()),
                          hi = std::max(request.hi, xs.back())] { return Sampler(function, lo, hi); });
  std::vector<Point> points;
  for (const double x : xs) {
    const Real f = sampler.get().at(x);
    if (!isfinite(f)) fail("{} has no finite value at {}", in_quotes(request.function.text), x);
    if (request.relative && f == 0) fail("{} is zero at {}", in_quotes(request.function.text), x);
    points.push_back(point_of(request, x, f));
  }
  return points;
}

Reals minimax(const std::vector<Point>& points, int terms) {
  // The first reference is off centre. On a symmetric one, an even function's levelled error would be 0.
  std::vector<size_t> reference;
  for (int i = 0; i <= terms; ++i) reference.push_back((points.size() - 1) * (8 * i + 1) / (8 * terms + 3));
  const GridErrors grid_errors(points);
  std::set<std::vector<size_t>> tried;
  Reals best;
  double least = exact::kInfinity;
  for (int round = 0; round < kMostExchanges && tried.insert(reference).second; ++round) {
    Reals c = level(points, reference).coefficients;
    const std::vector<double> errors = grid_errors.of(c);
    if (round == 0 || largest(errors) < least) {
      least = largest(errors);
      best = std::move(c);
    }
    reference = alternating_peaks(errors, terms + 1);
    if (std::ssize(reference) <= terms || least < 1e-40) break;
  }
  return best;
}

Polynomial solve(const FitRequest& request) {
  const int terms = free_terms(request);
  std::vector<Point> points = sample(request, terms);
  if (std::ssize(points) < 4 * (terms + 1))
    fail("the range is too narrow for a polynomial of degree {}", request.degree);
  Polynomial result{request.pinned};
  result.coefficients.resize(std::max<size_t>(request.degree + 1, request.pinned.size()));
  Reals c;
  for (int k = 0; k < terms; ++k) {
    c = k == 0 || request.coefficients ? minimax(points, terms - k) : Reals(c.begin() + 1, c.end());
    auto value = static_cast<double>(c[0]);
    if (request.coefficients) value = request.coefficients->to_double(round_to(*request.coefficients, value));
    if (!std::isfinite(value))
      fail("a coefficient of the polynomial for {} overflows", in_quotes(request.function.text));
    result.coefficients[request.first + k * request.stride] = value;
    for (Point& point : points) {
      point.goal = (point.goal - value) / point.u;
      point.weight *= abs(point.u);
    }
  }
  for (const Point& point : points)
    result.max_error = std::max(result.max_error, std::abs(static_cast<double>(point.goal * point.weight)));
  return result;
}

}  // namespace

// A search asks for the same polynomial for every scheme and guard, so the results are cached.
Polynomial remez(const FitRequest& request) {
  const Format format = request.coefficients.value_or(Format{});
  const std::tuple key(request.degree, request.first, request.stride, request.relative, format.precision,
                       format.emax, request.pinned, curve_of(request));
  static Memo<decltype(key), Polynomial> answers;
  return answers.find(key, [request] { return solve(request); }).get();
}

}  // namespace ulplab::fit
