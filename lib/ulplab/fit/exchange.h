#pragma once

#include <vector>

#include "ulplab/fit/real.h"
#include "ulplab/fit/remez.h"

namespace ulplab::fit {

// The steps of Remez's exchange on a grid.

// One grid point of the reduced problem, which is to minimise weight * (P(u) - goal). P has the free
// coefficients, and u = x^stride. The lowest free power of x is divided out, so that the error can alternate
// across x = 0.
struct Point {
  Real u;
  Real goal;
  Real weight;
};

int free_terms(const FitRequest& request);

// `f` is the function at x, which is not zero.
Point point_of(const FitRequest& request, const Real& x, const Real& f);

// Maps t in [0, 1] to [lo, hi], with points closer together near the ends, like Chebyshev nodes. It calls no
// math library function, so every machine finds the same coefficients.
double crowded(double lo, double hi, double t);

// Evaluates the errors of polynomials at fixed points. The points must outlive this object.
class GridErrors {
 public:
  explicit GridErrors(const std::vector<Point>& points);

  // The error at each point, correct to `bits` significant bits.
  std::vector<double> of(const Reals& c, int bits = 36) const;

 private:
  struct Pair {
    explicit Pair(const Real& value) : hi(value), lo(value - hi) {}

    double hi;
    double lo;
  };

  const std::vector<Point>& points_;
  std::vector<Pair> u_;
  std::vector<Pair> goals_;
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
