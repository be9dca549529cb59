#pragma once

#include <vector>

#include "ulplab/fit/real.h"
#include "ulplab/fit/remez.h"

namespace ulplab::fit {

// The steps of Remez's exchange on a grid.

// One grid point of the reduced problem, which is to minimise weight * (P(u) - goal). P has the free
// coefficients, and u = x^stride. The lowest free power of x is divided out, so that the error can alternate
// across x = 0. Over a denominator Q, the error is weight * (P(u) + Q(0) * pinned - Q(u) * whole) / Q(u).
struct Point {
  Real u;
  Real goal;  // whole - pinned
  Real weight;
  Real whole;  // the function, with that power of x divided out
};

int free_terms(const FitRequest& request);

// `f` is the function at x, which is not zero. The error there is counted in multiples of `unit`.
Point point_of(const FitRequest& request, const Real& x, const Real& f, const Real& unit);

// The error of a quotient at the point, times its denominator. This is linear in the coefficients.
Real residual_of(const Ratio& ratio, const Point& point);

// The numerator's coefficients up to the degree: the pinned ones, the free ones, and zeros for absent terms.
Reals with_pinned(const FitRequest& form, const Reals& free);

// The whole quotient, with a coefficient for every power of x.
Ratio in_powers_of_x(const FitRequest& form, const Ratio& free);

// Maps t in [0, 1] to [lo, hi], with points closer together near the ends, like Chebyshev nodes. It calls no
// math library function, so every machine finds the same coefficients.
double crowded(double lo, double hi, double t);

// Evaluates the errors of polynomials and quotients at fixed points. The points must outlive this object.
class GridErrors {
 public:
  explicit GridErrors(const std::vector<Point>& points);

  // The error at each point, correct to `bits` significant bits.
  std::vector<double> of(const Reals& c, int bits = 36) const;

  // The same for a quotient. It is infinite where the denominator's sign is not that at the first point.
  std::vector<double> of(const Ratio& ratio, int bits = 36) const;

 private:
  // A number as the sum of two doubles, with the size of the terms that it was summed from.
  struct Pair {
    Pair() = default;
    explicit Pair(const Real& value) : hi(value), lo(value - hi), size(std::abs(hi)) {}

    Pair times_plus(const Pair& factor, const Pair& term) const;
    bool has_bits(double value, int bits) const;

    double hi = 0;
    double lo = 0;
    double size = 0;
  };

  static Pair sum_of(const std::vector<Pair>& terms, const Pair& u);

  const std::vector<Point>& points_;
  std::vector<Pair> u_;
  std::vector<Pair> goals_;
  std::vector<Pair> wholes_;
  std::vector<double> weights_;
};

double largest(const std::vector<double>& errors);

struct Levelled {
  Reals coefficients;
  double error = 0;  // at the reference's first point. Its size is a lower bound on the minimax error.
};

// The polynomial whose error has one size and alternating signs on the reference.
Levelled level(const std::vector<Point>& points, const std::vector<size_t>& reference);

// Finds the peak of each run of errors of one sign, and keeps `count` peaks that alternate in sign and
// include the largest. Errors smaller than `least` are ignored.
std::vector<size_t> alternating_peaks(const std::vector<double>& errors, size_t count, double least = 0);

}  // namespace ulplab::fit
