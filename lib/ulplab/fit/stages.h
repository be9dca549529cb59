// The stages that fit.cpp puts together.

#pragma once

#include "ulplab/fit/curve.h"
#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

struct Minimax {
  Ratio free;              // the coefficients of the form's free terms, and of the denominator in powers of u
  double error = 0;        // over the whole range
  double lower_bound = 0;  // no fit of the form does better
  bool converged = false;  // whether the error agrees with the lower bound
};

// The problem's curve. Throws if its range, function or weight is one that no fit can serve.
SampledCurve checked_curve(const FitProblem& problem);

// The curve's samples as points for the exchange, in order of increasing u.
std::vector<Point> points_of(const SampledCurve& curve, const FitRequest& form);

// The best fit over the whole range. Error peaks between the samples are added until none is higher, or the
// lower bound is above `useful`.
Minimax minimax(SampledCurve& curve, const FitRequest& form, int denominator_degree, double useful);

// The Taylor polynomial about a point, or with a denominator the Padé approximant, in powers of x. Throws if
// the function has no series there.
Ratio taylor(const exact::Expression& function, double about, Degree degree);

struct Singularity {
  double x;
  bool is_pole;  // or else the function turns there again and again, within 2^-32 of x, relatively
};

// A point of the range where the function grows without bound, as 1/x and log(x) do at 0, or where it swings
// too fast for that to be told, as sin does at 1e30.
std::optional<Singularity> find_singularity(const exact::Expression& function, double lo, double hi);

// A zero in the range, other than at x = 0.
std::optional<double> find_zero(const exact::Expression& function, double lo, double hi);

// The m for which the function behaves like x^m at 0, approached from within the range. Returns 0 if the
// function has no zero there, and nothing if no integer power fits.
std::optional<int> order_at_zero(const exact::Expression& function, double lo, double hi);

}  // namespace ulplab::fit
