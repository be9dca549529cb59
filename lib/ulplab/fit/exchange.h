#pragma once

#include <vector>

#include "ulplab/fit/real.h"
#include "ulplab/fit/remez.h"

namespace ulplab {

// The steps of Remez's exchange on a grid.

// One grid point of the problem that remains: make weight * (P(u) - goal) small, where P has the free
// coefficients and u = x^stride. Dividing out the lowest free power is what lets the error alternate
// across x = 0.
struct Point {
  Real u;
  Real goal;
  Real weight;
};

int free_terms(const FitRequest& request);

// `f` is the function at x, which is not zero.
Point point_of(const FitRequest& request, const Real& x, const Real& f);

// The place at t, from 0 to 1, in a spacing that crowds toward the ends as Chebyshev's does. It comes from
// plain arithmetic, so every machine finds the same coefficients.
double crowded(double lo, double hi, double t);

// The errors of polynomials at fixed points, which must outlive it.
class GridErrors {
 public:
  explicit GridErrors(const std::vector<Point>& points);

  // Each is good to this many bits.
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
  double error = 0;  // at the first point of the reference. No polynomial has a smaller largest error.
};

// The polynomial whose error has one size and alternating signs on the reference.
Levelled level(const std::vector<Point>& points, const std::vector<size_t>& reference);

// The peak of each run of errors of one sign, thinned to `count` that alternate and include the largest.
// Errors smaller than `least` are passed over.
std::vector<size_t> alternating_peaks(const std::vector<double>& errors, size_t count, double least = 0);

}  // namespace ulplab
