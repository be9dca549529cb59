// Once each coefficient's exponent is chosen, the polynomials that a format can hold form a lattice. The
// search takes the lattice points nearest to the real minimax polynomial in the mean square. From the best of
// them, it walks to neighbours with a smaller largest error. A quotient's error is nearly linear in small
// changes of its coefficients, so the same steps serve it.

#include "ulplab/fit/rounded.h"

#include <algorithm>
#include <set>

#include "ulplab/base/lists.h"
#include "ulplab/base/stop.h"
#include "ulplab/fit/lattice.h"
#include "ulplab/number/rounding.h"

namespace ulplab::fit {
namespace {

constexpr size_t kNearPoints = 128;
constexpr size_t kWalks = 8;
constexpr int kLongestWalk = 64;
constexpr size_t kMostLattices = 8;
constexpr int kNodesPerTerm = 4;

// A gain below this share of the error is not pursued.
constexpr double kCloseEnough = 1e-5;
constexpr int kErrorBits = 18;

using Errors = std::vector<double>;

class Search {
 public:
  Search(const std::vector<Point>& points, const Ratio& real, std::optional<Format> format)
      : points_(points), grid_(points), p_terms_(real.p.size()), real_(real.p), format_(format) {
    real_.insert(real_.end(), real.q.begin(), real.q.end());
    for (unit_term_ = p_terms_; real_[unit_term_] == 0;) ++unit_term_;
    weights_ =
        mapped(points, [&](const Point& point) { return Real(point.weight / horner(real.q, point.u)); });
  }

  Ratio run() {
    const double goal = largest(errors_of(real_)) * (1 + kCloseEnough);
    for (const Real& c : real_) best_.emplace_back(rounded(c, format_));
    if (!std::ranges::all_of(best_, [](const Real& c) { return isfinite(c); })) return ratio_of(best_);
    least_ = largest(errors_of(best_));
    // The nearest lattice point may have other exponents than the real coefficients, so those are tried next.
    std::set<std::vector<int>> tried;
    for (Reals like = real_;
         least_ > goal && tried.size() < kMostLattices && tried.insert(exponents_of(like)).second;)
      like = search_lattice(exponents_of(like));
    return ratio_of(best_);
  }

 private:
  // The search keeps the numerator's coefficients and then the denominator's in one list.
  Ratio ratio_of(const Reals& c) const {
    return {{c.begin(), c.begin() + p_terms_}, {c.begin() + p_terms_, c.end()}};
  }

  Errors errors_of(const Reals& c) const {
    throw_if_stopped();
    return grid_.of(ratio_of(c), kErrorBits);
  }

  // The exponent of each coefficient's ULP.
  std::vector<int> exponents_of(const Reals& c) const {
    const Format format = format_.value_or(Format{64, 53, 1023});
    return mapped(
        c, [&](const Real& one) { return format.ulp_exponent(exponent_of(static_cast<double>(one))); });
  }

  bool representable(const Reals& c) const {
    return std::ranges::all_of(c, [&](const Real& value) { return value == rounded(value, format_); });
  }

  // Each vector is what one ULP of a coefficient adds to the error at some nodes. A coefficient that is zero
  // has no vector, and stays zero.
  Lattice lattice_of(const std::vector<size_t>& moving, const std::vector<int>& exponents) const {
    const int nodes = kNodesPerTerm * static_cast<int>(real_.size() - 1);
    std::vector<Reals> vectors(moving.size());
    for (int i = 0; i < nodes; ++i) {
      const Real u = crowded(static_cast<double>(points_.front().u), static_cast<double>(points_.back().u),
                             (i + 0.5) / nodes);
      const auto point =
          std::ranges::lower_bound(points_.begin(), points_.end() - 1, u, std::less(), &Point::u);
      for (size_t j = 0; j < moving.size(); ++j) {
        const auto k = static_cast<int>(moving[j]);
        const auto below = k - static_cast<int>(p_terms_);
        const Real term = below < 0 ? pow(point->u, k) : -point->whole * pow(point->u, below);
        vectors[j].push_back(ldexp(weights_[point - points_.begin()] * term, exponents[k]));
      }
    }
    return Lattice(std::move(vectors));
  }

  // Updates best_. Returns the nearest lattice point, which the format may not be able to hold.
  Reals search_lattice(const std::vector<int>& exponents) {
    std::vector<size_t> moving;
    Reals multiples;
    for (size_t k = 0; k < real_.size(); ++k) {
      if (real_[k] == 0 || k == unit_term_) continue;
      moving.push_back(k);
      multiples.push_back(ldexp(real_[k], -exponents[k]));
    }
    const auto coefficients_of = [&](const Reals& point) {
      Reals c(real_.size());
      for (size_t j = 0; j < moving.size(); ++j) c[moving[j]] = ldexp(point[j], exponents[moving[j]]);
      return c;
    };
    const Lattice lattice = lattice_of(moving, exponents);
    const std::vector<Reals> near = lattice.near(multiples, kNearPoints);
    std::vector<std::pair<double, Reals>> starts = {{least_, best_}};
    for (const Reals& point : near) {
      Reals c = coefficients_of(point);
      c[unit_term_] = 1;
      if (representable(c)) starts.emplace_back(largest(errors_of(c)), c);
    }
    std::ranges::stable_sort(starts, {}, [](const auto& start) { return start.first; });

    moves_.assign(1, {Reals(real_.size()), Errors(points_.size())});
    for (const Reals& vector : lattice.short_basis()) add_moves(coefficients_of(vector));
    for (size_t i = 0; i < std::min(starts.size(), kWalks); ++i) walk(starts[i].second);
    Reals nearest = near.empty() ? real_ : coefficients_of(near[0]);
    nearest[unit_term_] = 1;
    return nearest;
  }

  void add_moves(Reals change) {
    Errors effect;
    const Ratio parts = ratio_of(change);
    for (size_t i = 0; i < points_.size(); ++i) {
      const Point& point = points_[i];
      const Real residual = horner(parts.p, point.u) - point.whole * horner(parts.q, point.u);
      effect.push_back(static_cast<double>(residual * weights_[i]));
    }
    moves_.push_back({change, effect});
    for (Real& c : change) c = -c;
    for (double& error : effect) error = -error;
    moves_.push_back({change, effect});
  }

  // Applies the best single move or pair of moves, until none lowers the error.
  void walk(Reals c) {
    for (int step = 0; step < kLongestWalk; ++step) {
      const Errors errors = errors_of(c);
      double least = largest(errors);
      if (least < least_) std::tie(least_, best_) = std::pair(least, c);
      least *= 1 - kCloseEnough;
      std::optional<Reals> next;
      size_t worst = 0;
      for (size_t a = 1; a < moves_.size(); ++a) {
        for (size_t b = 0; b <= a; ++b) {
          const auto error_at = [&](size_t i) {
            return std::abs(errors[i] + moves_[a].effect[i] + moves_[b].effect[i]);
          };
          // The point that ruled out the previous pair is likely to rule out this one, so it is tried first.
          double most = error_at(worst);
          for (size_t i = 0; i < errors.size() && most < least; ++i) {
            if (error_at(i) > most) std::tie(most, worst) = std::pair(error_at(i), i);
          }
          if (!(most < least)) continue;
          Reals moved = c;
          for (const size_t move : {a, b}) add_multiple(moved, 1, moves_[move].change);
          if (representable(moved)) std::tie(least, next) = std::pair(most, moved);
        }
      }
      if (!next) return;
      c = *next;
    }
  }

  struct Move {
    Reals change;
    Errors effect;
  };

  const std::vector<Point>& points_;
  GridErrors grid_;
  size_t p_terms_;
  size_t unit_term_ = 0;  // the coefficient that is 1
  Reals real_;
  Reals weights_;  // each point's, over the real denominator
  std::optional<Format> format_;
  std::vector<Move> moves_;  // the first move changes nothing
  Reals best_;
  double least_ = 0;
};

}  // namespace

double rounded(const Real& value, std::optional<Format> format) {
  const auto nearest = static_cast<double>(value);
  return format ? format->to_double(round_to(*format, nearest)) : nearest;
}

Ratio search_rounded(const std::vector<Point>& points, const Ratio& best, std::optional<Format> format) {
  return Search(points, best, format).run();
}

}  // namespace ulplab::fit
