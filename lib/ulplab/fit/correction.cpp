// The differential correction algorithm of Cheney and Loeb. With the current quotient's denominator D and a
// level just below its error, a linear program finds the P and Q with the least maximum of
// (|residual| - level * Q) / D. If that is negative, P / Q has a smaller error and no pole at any point.
// If it is not, no quotient reaches the level. Unlike Remez's exchange this needs no good start, and no
// alternation of the error, which pinned terms can break.

#include "ulplab/fit/correction.h"

#include <algorithm>
#include <utility>

#include "ulplab/base/lists.h"
#include "ulplab/fit/cells.h"
#include "ulplab/fit/simplex.h"

namespace ulplab::fit {
namespace {

constexpr int kMostCorrections = 200;

// Further terms are used only if they lower the error by this share. Otherwise they would come as a factor
// that the numerator and the denominator nearly have in common.
constexpr double kGainOfMoreTerms = 1e-6;
constexpr double kLeastGain = 1e-10;

// A maximum, as a share of the level, has no sign if it is this small. One below kClearGain is a good step.
constexpr double kUndecided = 1e-20;
constexpr double kClearGain = -1e-3;

// D is the current denominator times (|u| + scale)^power. A better Q may be tiny beside the current one over
// most of the range's octaves, and a program then has too few digits to see it unless D is much like it.
struct Divisor {
  Real scale = 1;
  int power = 0;

  Real at(const Ratio& now, const Real& u) const { return horner(now.q, u) * pow(abs(u) + scale, power); }
};

struct Correction {
  Ratio ratio;
  Divisor divisor;
  double height = 0;            // the maximum, as a share of the level
  bool is_impossible = false;   // as far as this program can tell
  std::vector<size_t> binding;  // the points that decided it
};

// One linear program, at the chosen points. The mean of Q / D is kept, which fixes the scale of P and Q.
Correction correct(const std::vector<Point>& points, const std::vector<size_t>& chosen, const Ratio& now,
                   const Divisor& divisor, double level) {
  const Reals shares = mapped(chosen, [&](size_t i) { return Real(1 / divisor.at(now, points[i].u)); });
  Reals moments(now.q.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    Real term = shares[i];
    for (size_t k = 0; k < moments.size(); ++k, term *= points[chosen[i]].u) moments[k] += term;
  }
  const Reals means = mapped(moments, [&](const Real& moment) { return Real(moment / moments[0]); });

  // The directions are u^k in P, and u^k - means[k] in Q. Each point gives an entry for each sign.
  Reals start;
  Real scale = 0;
  std::vector<Reals> directions(now.p.size() + now.q.size() - 1);
  const auto enter = [](Reals& entries, const Real& residual, const Real& allowed) {
    entries.insert(entries.end(), {residual - allowed, -residual - allowed});
  };
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Point& point = points[chosen[i]];
    const Real weight = point.weight * shares[i];
    const Real share_of_q = horner(now.q, point.u) * shares[i];
    scale += share_of_q / chosen.size();
    enter(start, residual_of(now, point) * shares[i], share_of_q * level);
    Real power = weight;
    for (size_t k = 0; k < now.p.size(); ++k, power *= point.u) enter(directions[k], power, 0);
    power = point.u;
    for (size_t k = 1; k < now.q.size(); ++k, power *= point.u)
      enter(directions[now.p.size() + k - 1], (means[k] * point.goal - power * point.whole) * weight,
            (power - means[k]) * shares[i] * level);
  }

  const LowestMaximum lowest = lowest_maximum(start, directions);
  const auto height = static_cast<double>(lowest.height / (scale * level));
  Correction next{now, divisor, height, lowest.optimal && height > -kUndecided,
                  mapped(lowest.binding, [&](size_t entry) { return chosen[entry / 2]; })};
  add_multiple(next.ratio.p, 1, lowest.weights);
  for (size_t k = 1; k < now.q.size(); ++k) {
    const Real& weight = lowest.weights[now.p.size() + k - 1];
    next.ratio.q[k] += weight;
    next.ratio.q[0] -= weight * means[k];
  }
  return next;
}

// The best correction over divisors of every scale that the points have, with `idle` as their power.
Correction correct_at_best_scale(const std::vector<Point>& points, const std::vector<size_t>& chosen,
                                 const Ratio& now, int idle, double level) {
  constexpr double kStep = 0x1p-20;
  constexpr double kLeastScale = 0x1p-70;
  constexpr double kLeastGap = 0x1p-300;
  Correction best = correct(points, chosen, now, {}, level);
  if (idle == 0 && std::abs(best.height) > kUndecided) return best;
  const Real reach = std::max(abs(points.front().u), abs(points.back().u));
  const Real gap = std::max<Real>(points.front().u, -points.back().u);  // between the points and 0
  const Real least = gap > kLeastGap ? gap * kStep : std::min<Real>(reach, 1) * kLeastScale;
  for (Real scale = reach * kStep; scale > least && best.height > kClearGain; scale *= kStep) {
    Correction other = correct(points, chosen, now, {scale, std::max(idle, 1)}, level);
    if (!other.is_impossible && (best.is_impossible || other.height < best.height)) best = std::move(other);
  }
  return best;
}

// The points that a program starts with: the ends, the peaks of the error and those that decided the last
// program, with a point in each gap between them.
std::vector<size_t> points_to_watch(const std::vector<double>& errors, std::vector<size_t> chosen,
                                    size_t terms) {
  const std::vector<size_t> peaks =
      highest_peaks(mapped(errors, [](double error) { return std::abs(error); }), 2 * terms);
  chosen.insert(chosen.end(), peaks.begin(), peaks.end());
  chosen.insert(chosen.end(), {0, errors.size() - 1});
  sort_unique(chosen);
  do {
    for (size_t i = chosen.size(); i-- > 1;) {
      if (chosen[i] - chosen[i - 1] > errors.size() / (8 * terms) || chosen.size() < 2 * terms)
        chosen.push_back((chosen[i - 1] + chosen[i]) / 2);
    }
    sort_unique(chosen);
  } while (chosen.size() < std::min(2 * terms, errors.size()));
  return chosen;
}

// Corrects a quotient until no other with these terms is better. The programs see only some of the points,
// and take in those at which their result turns out to be worst.
Corrected settle(const std::vector<Point>& points, const GridErrors& grid, Ratio start, size_t p_terms,
                 size_t q_terms, double noise) {
  auto idle = static_cast<int>(q_terms - start.q.size());  // the denominator's terms that are not yet used
  Corrected best{start};
  Ratio now = std::move(start);
  now.p.resize(p_terms);
  now.q.resize(q_terms);
  const size_t terms = p_terms + q_terms;
  std::vector<double> errors = grid.of(now);
  std::vector<size_t> chosen = points_to_watch(errors, {}, terms);
  for (int step = 0; step < kMostCorrections && largest(errors) > noise; ++step) {
    const double level = largest(errors) * (1 - (idle > 0 ? kGainOfMoreTerms : kLeastGain));
    const Correction next = correct_at_best_scale(points, chosen, now, idle, level);
    if (next.is_impossible) return {best.ratio, level};
    std::vector<double> next_errors = grid.of(next.ratio);
    if (largest(next_errors) < largest(errors) && horner(next.ratio.q, points[0].u) > 0) {
      best.ratio = now = next.ratio;
      errors = std::move(next_errors);
      chosen = points_to_watch(errors, next.binding, terms);
      idle = 0;
      continue;
    }
    const std::vector<double> excess = mapped(points, [&](const Point& point) {
      const Real over = abs(residual_of(next.ratio, point)) - level * horner(next.ratio.q, point.u);
      return static_cast<double>(over / next.divisor.at(now, point.u));
    });
    const size_t known = chosen.size();
    for (const size_t i : highest_peaks(excess, terms)) chosen.push_back(i);
    sort_unique(chosen);
    if (chosen.size() == known) break;
  }
  return best;
}

}  // namespace

// The numerator and the denominator grow together, a term at a time, so that the result has no idle factor.
Corrected best_ratio(const std::vector<Point>& points, size_t p_terms, size_t q_terms, double noise,
                     const Ratio& start) {
  const GridErrors grid(points);
  Corrected best;
  if (std::isfinite(largest(grid.of(start)))) best.ratio = start;
  for (size_t fewer = std::min(p_terms - best.ratio.p.size(), q_terms - best.ratio.q.size()) + 1;
       fewer-- > 0;)
    best = settle(points, grid, best.ratio, p_terms - fewer, q_terms - fewer, noise);
  return best;
}

Ratio normalised(Ratio ratio) {
  const Real lowest = *std::ranges::find_if(ratio.q, [](const Real& c) { return c != 0; });
  for (Real& c : ratio.p) c /= lowest;
  for (Real& c : ratio.q) c /= lowest;
  return ratio;
}

}  // namespace ulplab::fit
