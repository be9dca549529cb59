// Once each coefficient's exponent is chosen, the polynomials that a format can hold form a lattice. The
// search takes the lattice points nearest to the real minimax polynomial in the mean square. From the best of
// them, it walks to neighbours with a smaller largest error.

#include "ulplab/fit/stages.h"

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
  Search(const std::vector<Point>& points, const Reals& real, std::optional<Type> type)
      : points_(points), grid_(points), real_(real), type_(type) {}

  Reals run() {
    const double goal = largest(errors_of(real_)) * (1 + kCloseEnough);
    for (const Real& c : real_) best_.emplace_back(rounded(c, type_));
    if (!std::ranges::all_of(best_, [](const Real& c) { return isfinite(c); })) return best_;
    least_ = largest(errors_of(best_));
    // The nearest lattice point may have other exponents than the real coefficients, so those are tried next.
    std::set<std::vector<int>> tried;
    for (Reals like = real_;
         least_ > goal && tried.size() < kMostLattices && tried.insert(exponents_of(like)).second;)
      like = search_lattice(exponents_of(like));
    return best_;
  }

 private:
  Errors errors_of(const Reals& c) const {
    throw_if_stopped();
    return grid_.of(c, kErrorBits);
  }

  // The exponent of each coefficient's ULP.
  std::vector<int> exponents_of(const Reals& c) const {
    const Format format = type_ ? format_of(*type_) : Format{64, 53, 1023};
    return mapped(
        c, [&](const Real& one) { return format.ulp_exponent(exponent_of(static_cast<double>(one))); });
  }

  bool representable(const Reals& c) const {
    return std::ranges::all_of(c, [&](const Real& value) { return value == rounded(value, type_); });
  }

  // Each vector is what one ULP of a coefficient adds to the error at some nodes. A coefficient that is zero
  // has no vector, and stays zero.
  Lattice lattice_of(const std::vector<size_t>& moving, const std::vector<int>& exponents) const {
    const int nodes = kNodesPerTerm * static_cast<int>(real_.size());
    std::vector<Reals> vectors(moving.size());
    for (int i = 0; i < nodes; ++i) {
      const Real u = crowded(static_cast<double>(points_.front().u), static_cast<double>(points_.back().u),
                             (i + 0.5) / nodes);
      const Point& point =
          *std::ranges::lower_bound(points_.begin(), points_.end() - 1, u, std::less(), &Point::u);
      for (size_t j = 0; j < moving.size(); ++j)
        vectors[j].push_back(
            ldexp(point.weight * pow(point.u, static_cast<int>(moving[j])), exponents[moving[j]]));
    }
    return Lattice(std::move(vectors));
  }

  // Updates best_. Returns the nearest lattice point, which the format may not be able to hold.
  Reals search_lattice(const std::vector<int>& exponents) {
    std::vector<size_t> moving;
    Reals multiples;
    for (size_t k = 0; k < real_.size(); ++k) {
      if (real_[k] == 0) continue;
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
      if (representable(c)) starts.emplace_back(largest(errors_of(c)), c);
    }
    std::ranges::stable_sort(starts, {}, [](const auto& start) { return start.first; });

    moves_.assign(1, {Reals(real_.size()), Errors(points_.size())});
    for (const Reals& vector : lattice.short_basis()) add_moves(coefficients_of(vector));
    for (size_t i = 0; i < std::min(starts.size(), kWalks); ++i) walk(starts[i].second);
    return near.empty() ? real_ : coefficients_of(near[0]);
  }

  void add_moves(Reals change) {
    Errors effect;
    for (const Point& point : points_)
      effect.push_back(static_cast<double>(horner(change, point.u) * point.weight));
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
  const Reals& real_;
  std::optional<Type> type_;
  std::vector<Move> moves_;  // the first move changes nothing
  Reals best_;
  double least_ = 0;
};

}  // namespace

double rounded(const Real& value, std::optional<Type> type) {
  const auto nearest = static_cast<double>(value);
  return type ? format_of(*type).to_double(round_to(format_of(*type), nearest)) : nearest;
}

Reals search_rounded(const std::vector<Point>& points, const Reals& best, std::optional<Type> type) {
  return Search(points, best, type).run();
}

}  // namespace ulplab::fit
