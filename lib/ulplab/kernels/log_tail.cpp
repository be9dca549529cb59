#include "ulplab/kernels/log_tail.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "ulplab/fit/memo.h"
#include "ulplab/kernels/series.h"

namespace ulplab::kernels {
namespace {

using Row = std::vector<double>;

// Solves equations whose right sides end their rows, by elimination with pivoting.
Row solved(std::vector<Row> rows) {
  for (size_t k = 0; k < rows.size(); ++k) {
    std::swap(rows[k], *std::ranges::max_element(rows.begin() + static_cast<ptrdiff_t>(k), rows.end(), {},
                                                 [k](const Row& row) { return std::abs(row[k]); }));
    for (size_t i = 0; i < rows.size(); ++i) {
      const double factor = i == k ? 0 : rows[i][k] / rows[k][k];
      for (size_t j = k; j <= rows.size(); ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  Row x;
  for (size_t k = 0; k < rows.size(); ++k) x.push_back(rows[k].back() / rows[k][k]);
  return x;
}

// Each point holds the values of the terms and then their goal. Returns the coefficients with the least
// largest error, and then that error. This is Remez's exchange of one point at a time.
Row minimax_terms(const std::vector<Row>& points) {
  constexpr int kMostExchanges = 100;
  const size_t terms = points[0].size() - 1;
  std::vector<size_t> reference;
  for (size_t i = 0; i <= terms; ++i) reference.push_back(i * (points.size() - 1) / terms);
  for (int round = 0;; ++round) {
    std::vector<Row> rows;
    for (size_t i = 0; i <= terms; ++i) {
      Row& row = rows.emplace_back(points[reference[i]]);
      row.insert(row.end() - 1, i % 2 == 0 ? -1 : 1);
    }
    Row c = solved(rows);
    const bool first_is_positive = c.back() > 0;
    c.back() = -1;
    Row errors;
    for (const Row& point : points)
      errors.push_back(std::inner_product(c.begin(), c.end(), point.begin(), 0.0));
    const size_t worst =
        std::ranges::max_element(errors, {}, [](double e) { return std::abs(e); }) - errors.begin();
    c.back() = std::abs(errors[worst]);
    if (round == kMostExchanges || std::ranges::binary_search(reference, worst)) return c;

    // The worst point replaces its neighbour of the same sign, or at an end, the point at the other end.
    const size_t place = std::ranges::lower_bound(reference, worst) - reference.begin();
    const bool like_next = (errors[worst] > 0) == (first_is_positive == (place % 2 == 0));
    const size_t dropped = like_next ? (place + 1) % (terms + 2) : (place + terms + 1) % (terms + 2);
    reference.insert(reference.begin() + static_cast<ptrdiff_t>(place), worst);
    reference.erase(reference.begin() + static_cast<ptrdiff_t>(dropped));
  }
}

LogTail fit_with_shift(bool logarithm, int degree, const Row& a, double shift, Format format,
                       double least_weight) {
  const Row goals = values_at("log(erfc(x/sqrt(2))/2)", a);
  const Row tails = values_at("erfc(x/sqrt(2))/2", a);
  Row g = a;
  for (double& value : g) value = logarithm ? value + shift : 1 / (value + shift);
  if (logarithm) g = values_at("log(x)", g);
  std::vector<Row> points;
  for (size_t i = 0; i < a.size(); ++i) {
    // A subnormal result needs less relative accuracy.
    const double weight =
        std::clamp(std::max(a[i], 1.0) * tails[i] / power_of_two(format.emin() + 1), least_weight, 1.0);
    Row& point = points.emplace_back(Row{weight});
    for (int k = 0; k < degree; ++k) point.push_back(point.back() * (degree == 1 ? a[i] * a[i] : a[i]));
    point.insert(point.end(), {weight * g[i], weight * goals[i]});
  }
  const Row c = minimax_terms(points);
  return {{c.begin(), c.end() - 2}, c[c.size() - 2], shift, c.back()};
}

// The error has several dips as the shift rises. So a coarse scan comes first, and then ever smaller steps.
LogTail fit_with_best_shift(bool logarithm, int degree, double reach, Format result, Format compute) {
  constexpr int kPoints = 96;
  Row a;
  for (int i = 0; i <= kPoints; ++i)
    a.push_back(reach * i * (i + kPoints / 4.0) / (1.25 * kPoints * kPoints));
  // No result may be off by so large a factor that it becomes zero. A fit that has no wider type to run in is
  // off by many ULP, so it must stay closer.
  const double least_weight = result == compute ? 0x1p-6 : power_of_two(1 - result.precision);
  LogTail best{.error = std::numeric_limits<double>::infinity()};
  const auto consider = [&](double shift) {
    LogTail tail = fit_with_shift(logarithm, degree, a, shift, result, least_weight);
    // Large terms cancel at zero, and their rounding errors remain.
    tail.error += std::abs(tail.powers[0]) * power_of_two(-compute.precision);
    if (tail.error < best.error) best = std::move(tail);
  };
  for (int halves = 1; halves <= 12; ++halves) consider(halves / 2.0);
  for (int bits = 2; bits <= 7; ++bits) {
    const double centre = best.shift;
    for (const int side : {-1, 1}) consider(centre + side * power_of_two(-bits));
  }
  return best;
}

}  // namespace

LogTail fit_log_tail(const Setting& setting, bool logarithm, int degree, double reach) {
  static fit::Memo<std::tuple<bool, int, double, Type, Type>, LogTail> memo;
  const auto make = [=, result = format_of(setting.dtype()), compute = setting.format()] {
    return fit_with_best_shift(logarithm, degree, reach, result, compute);
  };
  return memo.find({logarithm, degree, reach, setting.dtype(), setting.compute()}, make).get();
}

}  // namespace ulplab::kernels
