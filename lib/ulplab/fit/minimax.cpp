#include "ulplab/fit/stages.h"

#include <algorithm>

#include "ulplab/base/stop.h"
#include "ulplab/fit/correction.h"

namespace ulplab::fit {
namespace {

constexpr int kMostMinimaxExchanges = 100;
constexpr int kMostRefinements = 12;

// The exchange aims for an error within kSought of its lower bound, relatively. The fit counts as converged
// if the error is within kAccepted.
constexpr double kSought = 1e-10;
constexpr double kAccepted = 1e-5;

// The first reference is off centre. On a symmetric one, an even function's levelled error would be 0.
std::vector<size_t> first_reference(const std::vector<Point>& points, int terms) {
  const auto lo = static_cast<double>(points.front().u);
  const auto hi = static_cast<double>(points.back().u);
  std::vector<size_t> reference;
  for (int i = 0; i <= terms; ++i) {
    const Real u = crowded(lo, hi, (8.0 * i + 1) / (8 * terms + 3));
    const size_t place = std::ranges::lower_bound(points, u, std::less(), &Point::u) - points.begin();
    reference.push_back(
        std::min(std::max(place, i == 0 ? 0 : reference.back() + 1), points.size() - 1 - (terms - i)));
  }
  return reference;
}

// Only errors as large as the levelled one enter the reference, so the levelled error never falls.
Levelled exchange(std::vector<Point> points, int terms, double noise) {
  std::erase_if(points, [](const Point& point) { return point.weight == 0; });
  const GridErrors grid(points);
  std::vector<size_t> reference = first_reference(points, terms);
  for (int round = 1;; ++round) {
    throw_if_stopped();
    Levelled levelled = level(points, reference);
    std::vector<double> errors = grid.of(levelled.coefficients);
    const double size = std::abs(levelled.error);
    if (largest(errors) <= std::max(size * (1 + kSought), noise) || round == kMostMinimaxExchanges)
      return levelled;
    const double first = std::copysign(std::max(size, noise), levelled.error);
    for (size_t i = 0; i < reference.size(); ++i) errors[reference[i]] = i % 2 == 0 ? first : -first;
    std::vector<size_t> peaks = alternating_peaks(errors, reference.size(), std::abs(first));
    if (peaks == reference || peaks.size() < reference.size()) return levelled;
    reference = std::move(peaks);
  }
}

// Sets negligible coefficients to zero. The fit gives rounding noise for a term that the function lacks.
void drop_idle_terms(Ratio& ratio, const std::vector<Point>& points, double negligible) {
  Ratio reach{Reals(ratio.p.size()), Reals(ratio.q.size())};
  for (const Point& point : points) {
    const Real share = 1 / horner(ratio.q, point.u);
    const auto widen = [&](Reals& most, Real term) {
      for (size_t k = 0; k < most.size(); ++k, term *= abs(point.u)) most[k] = std::max(most[k], term);
    };
    widen(reach.p, point.weight * share);
    // A term of the denominator is idle only if it is also a negligible part of it.
    widen(reach.q, std::max<Real>(point.weight * abs(point.whole), 2 * ratio.q.size() * negligible) * share);
  }
  const auto drop = [&](Reals& c, const Reals& most) {
    for (size_t k = 0; k < c.size(); ++k) {
      if (abs(c[k]) * most[k] < negligible) c[k] = 0;
    }
  };
  drop(ratio.p, reach.p);
  if (ratio.q.size() > 1) drop(ratio.q, reach.q);
}

}  // namespace

std::vector<Point> points_of(const SampledCurve& curve, const FitRequest& form) {
  // With odd or even terms the error is symmetric, so only the longer side of zero is needed. A weight may
  // differ between the sides.
  const bool folded = form.stride == 2 && !curve.is_weighted();
  const bool negative = folded && -form.lo > form.hi;
  std::vector<Point> points;
  for (const auto& [x, sample] : curve.values()) {
    if (!folded || (x < 0) == negative || std::abs(x) == SampledCurve::kNearZero)
      points.push_back(point_of(form, x, sample.f, sample.unit));
  }
  if (negative) std::ranges::reverse(points);
  if (form.stride == 2 && !folded) {
    std::ranges::sort(
        points, [](const Point& a, const Point& b) { return a.u != b.u ? a.u < b.u : a.weight > b.weight; });
    const auto same_place = [](const Point& a, const Point& b) { return a.u == b.u; };
    points.erase(std::unique(points.begin(), points.end(), same_place), points.end());
  }
  return points;
}

Minimax minimax(SampledCurve& curve, const FitRequest& form, int denominator_degree, double useful) {
  const int terms = free_terms(form);
  const int q_terms = denominator_degree / form.stride + 1;
  if (q_terms > 1) curve.add_octaves();
  Minimax result;
  for (int round = 0; round < kMostRefinements; ++round) {
    if (q_terms == 1) {
      const Levelled levelled = exchange(points_of(curve, form), terms, curve.noise() / 16);
      result.free.p = levelled.coefficients;
      result.lower_bound = std::abs(levelled.error);
    } else {
      const Corrected corrected =
          best_ratio(points_of(curve, form), terms, q_terms, curve.noise() / 16, result.free);
      result.free = corrected.ratio;
      result.lower_bound = std::max(result.lower_bound, corrected.lower_bound);
      if (result.lower_bound > useful) return result;
    }
    const size_t points = curve.values().size();
    result.error = curve.worst(in_powers_of_x(form, normalised(result.free))).error;
    if (result.error <= result.lower_bound * (1 + 2 * kSought) || curve.values().size() == points) break;
  }
  result.converged = result.error <= std::max(result.lower_bound * (1 + kAccepted), curve.noise());
  if (!result.converged) return result;
  drop_idle_terms(result.free, points_of(curve, form), std::max(result.error * 1e-8, curve.noise()));
  result.free = normalised(result.free);
  return result;
}

}  // namespace ulplab::fit
