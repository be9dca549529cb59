#include "ulplab/fit/roots.h"

#include <algorithm>
#include <numeric>

namespace ulplab::fit {

std::vector<double> turns_of(const Reals& polynomial, double lo, double hi) {
  Reals derivative;
  for (size_t k = 1; k < polynomial.size(); ++k) derivative.push_back(polynomial[k] * k);
  return zeros_of(derivative, lo, hi);
}

// Between two turns the polynomial is monotonic, so it has at most one zero there, which bisection finds.
std::vector<double> zeros_of(const Reals& polynomial, double lo, double hi) {
  if (polynomial.size() < 2 ||
      std::all_of(polynomial.begin() + 1, polynomial.end(), [](const Real& c) { return c == 0; }))
    return {};
  const auto sign_at = [&](double x) { return horner(polynomial, x).sign(); };
  std::vector<double> knots = turns_of(polynomial, lo, hi);
  knots.push_back(hi);
  std::vector<double> zeros;
  if (sign_at(lo) == 0) zeros.push_back(lo);
  for (const double knot : knots) {
    const int before = sign_at(lo);
    if (before != 0 && sign_at(knot) != before) {
      double end = knot;
      for (double x = std::midpoint(lo, end); x != lo && x != end; x = std::midpoint(lo, end))
        (sign_at(x) == before ? lo : end) = x;
      zeros.push_back(end);
    }
    lo = knot;
  }
  return zeros;
}

}  // namespace ulplab::fit
