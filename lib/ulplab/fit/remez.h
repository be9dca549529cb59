#pragma once

#include <optional>
#include <vector>

#include "ulplab/exact/expression.h"
#include "ulplab/number/format.h"

namespace ulplab::fit {

inline constexpr int kLargestDegree = 24;

// Asks for p(x) = pinned(x) + the terms x^first, x^(first + stride), ... up to x^degree.
struct FitRequest {
  exact::Expression function;
  double lo = 0;
  double hi = 0;
  int degree = 0;
  int first = 0;
  int stride = 1;                // 2 for odd or even terms only; the function must then have that symmetry
  std::vector<double> pinned{};  // constant term first
  bool relative = true;
  std::optional<Format> coefficients{};  // doubles where absent
};

struct Polynomial {
  std::vector<double> coefficients;  // constant term first
  double max_error = 0;              // measured at 64 points per extremum: within 0.1% of the true maximum
};

// The minimax polynomial, by Remez's exchange. Coefficients are rounded one at a time from the lowest, and
// the rest are fitted again to compensate. With no free term, it only measures the pinned polynomial.
Polynomial remez(const FitRequest& request);

struct Rational {
  std::vector<double> numerator;    // constant term first, and one for each power up to the request's degree
  std::vector<double> denominator;  // likewise; the first that is not zero is 1
  double max_error = 0;             // measured as a polynomial's is, with the rounded coefficients
};

// The minimax quotient p(x) / q(x) that has no pole in the range. The request describes p, pinned terms
// included, and q is 1 + the terms x^stride, x^(2 stride), ... up to x^denominator_degree. So with first = 1,
// stride = 2 and degree = 3, a denominator of degree 2 gives (a x + b x^3) / (1 + c x^2).
//
// The highest coefficients are 0 where they would gain nothing. Rounded coefficients are searched for all
// together. Results are cached. Throws if a coefficient overflows, or if rounding puts a pole in the range.
Rational rational_minimax(const FitRequest& request, int denominator_degree);

}  // namespace ulplab::fit
