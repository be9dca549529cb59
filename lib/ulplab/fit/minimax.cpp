#include "ulplab/fit/stages.h"

#include <algorithm>

#include "ulplab/base/stop.h"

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
Levelled exchange(const std::vector<Point>& points, int terms, double noise) {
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

// Sets negligible coefficients to zero. The exchange gives rounding noise for a term that the function lacks.
void drop_idle_terms(Reals& c, const std::vector<Point>& points, double negligible) {
  Reals reach(c.size());
  for (const Point& point : points) {
    Real term = point.weight;
    for (size_t k = 0; k < c.size(); ++k, term *= abs(point.u)) reach[k] = std::max(reach[k], term);
  }
  for (size_t k = 0; k < c.size(); ++k) {
    if (abs(c[k]) * reach[k] < negligible) c[k] = 0;
  }
}

}  // namespace

std::vector<Point> points_of(const SampledCurve& curve, const FitRequest& form) {
  // With odd or even terms the error is symmetric, so only the longer side of zero is needed.
  const bool folded = form.stride == 2;
  const bool negative = folded && -form.lo > form.hi;
  std::vector<Point> points;
  for (const auto& [x, f] : curve.values()) {
    if (!folded || (x < 0) == negative || std::abs(x) == SampledCurve::kNearZero)
      points.push_back(point_of(form, x, f, form.relative ? f : 1));
  }
  if (negative) std::ranges::reverse(points);
  return points;
}

Minimax minimax(SampledCurve& curve, const FitRequest& form) {
  const int terms = free_terms(form);
  Minimax result;
  for (int round = 0; round < kMostRefinements; ++round) {
    const Levelled levelled = exchange(points_of(curve, form), terms, curve.noise() / 16);
    result.free = levelled.coefficients;
    result.lower_bound = std::abs(levelled.error);
    const size_t points = curve.values().size();
    result.error = curve.worst(with_pinned(form, result.free)).error;
    if (result.error <= result.lower_bound * (1 + 2 * kSought) || curve.values().size() == points) break;
  }
  result.converged = result.error <= std::max(result.lower_bound * (1 + kAccepted), curve.noise());
  drop_idle_terms(result.free, points_of(curve, form), std::max(result.error * 1e-8, curve.noise()));
  return result;
}

}  // namespace ulplab::fit
