#include "ulplab/fit/remez.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "ulplab/base/error.h"
#include "ulplab/base/lists.h"
#include "ulplab/fit/correction.h"
#include "ulplab/fit/memo.h"
#include "ulplab/fit/roots.h"
#include "ulplab/fit/rounded.h"
#include "ulplab/fit/sampler.h"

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
    points.push_back(point_of(request, x, f, request.relative ? f : 1));
  }
  if (std::ssize(points) < 4 * (terms + 1))
    fail("the range is too narrow for a polynomial of degree {}", request.degree);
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
  Polynomial result{request.pinned};
  result.coefficients.resize(std::max<size_t>(request.degree + 1, request.pinned.size()));
  Reals c;
  for (int k = 0; k < terms; ++k) {
    c = k == 0 || request.coefficients ? minimax(points, terms - k) : Reals(c.begin() + 1, c.end());
    const double value = rounded(c[0], request.coefficients);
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

Rational solve_rational(const FitRequest& request, int denominator_degree) {
  const std::string name = in_quotes(request.function.text);
  const size_t p_terms = free_terms(request);
  const size_t q_terms = denominator_degree / request.stride + 1;
  const std::vector<Point> points = sample(request, static_cast<int>(p_terms + q_terms) - 1);
  const GridErrors grid_errors(points);
  const double noise = largest(grid_errors.of(Reals())) * 1e-30;
  const auto has_pole = [&](const Ratio& ratio) {
    return !zeros_of(in_powers_of_x(request, ratio).q, request.lo, request.hi).empty();
  };
  Ratio best = best_ratio(points, p_terms, q_terms, noise).ratio;
  // Where the last terms gain next to nothing, they may put a pole and a zero between two points.
  while (has_pole(best))
    best = best_ratio(points, std::max<size_t>(best.p.size(), 1) - 1, best.q.size() - 1, noise).ratio;
  best = search_rounded(points, normalised(best), request.coefficients);
  const Ratio all = in_powers_of_x(request, best);
  const auto to_double = [&](const Real& c) {
    if (!isfinite(c)) fail("a coefficient of the rational function for {} overflows", name);
    return static_cast<double>(c);
  };
  Rational result{mapped(all.p, to_double), mapped(all.q, to_double), largest(grid_errors.of(best))};
  if (has_pole(best)) fail("the rational function for {} has a pole once its coefficients are rounded", name);
  result.denominator.resize(denominator_degree + 1);
  return result;
}

auto key_of(const FitRequest& request) {
  const Format format = request.coefficients.value_or(Format{});
  return std::tuple(request.degree, request.first, request.stride, request.relative, format.precision,
                    format.emax, request.pinned, curve_of(request));
}

}  // namespace

// A search asks for the same polynomial for every scheme and guard, so the results are cached.
Polynomial remez(const FitRequest& request) {
  static Memo<decltype(key_of(request)), Polynomial> answers;
  return answers.find(key_of(request), [request] { return solve(request); }).get();
}

Rational rational_minimax(const FitRequest& request, int denominator_degree) {
  const std::pair key(denominator_degree, key_of(request));
  static Memo<decltype(key), Rational> answers;
  return answers.find(key, [=] { return solve_rational(request, denominator_degree); }).get();
}

}  // namespace ulplab::fit
