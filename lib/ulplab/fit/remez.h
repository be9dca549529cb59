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

}  // namespace ulplab::fit
