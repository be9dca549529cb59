#include "ulplab/kernels/polynomial.h"

#include <algorithm>

#include "ulplab/fit/remez.h"

namespace ulplab {
namespace {

Polynomial fit(Setting& setting, const Series& series, int degree) {
  // A narrow domain still gets a range that a fit can see.
  const double margin = std::max(0.0, 0x1p-10 - (series.hi - series.lo)) / 2;
  FitRequest request{parse_expression(series.function), series.lo - margin, series.hi + margin, degree};
  const bool taylor = setting.word("fit", "remez") == "taylor";
  request.first = taylor ? std::max(degree + 1, series.first) : series.first;
  request.stride = series.stride;
  for (int power = 0; power < request.first; ++power) request.pinned.push_back(series.taylor(power));
  return remez(request);
}

}  // namespace

double inverse_factorial(int n) {
  double factorial = 1;
  for (int k = 2; k <= n; ++k) factorial *= k;
  return 1 / factorial;
}

int degree_for(Setting& setting, std::initializer_list<Series> series) {
  return setting.integer("degree", [&] {
    int degree = 1;
    for (const Series& one : series) {
      while (degree < kLargestDegree && fit(setting, one, degree).max_error > one.share * setting.goal())
        ++degree;
    }
    return degree;
  });
}

std::vector<double> coefficients(Setting& setting, const Series& series, int degree) {
  setting.word("scheme", "horner");
  const Polynomial p = fit(setting, series, degree);
  std::vector<double> kept;
  for (int power = series.first; power <= degree; power += series.stride)
    kept.push_back(p.coefficients[power]);
  return kept;
}

Operand polynomial(Setting& setting, Value x, std::span<const double> c) {
  std::vector<Operand> terms(c.begin(), c.end());
  if (setting.word("scheme", "horner") == "horner") {
    Operand sum = terms.back();
    for (size_t k = terms.size() - 1; k-- > 0;) sum = mad(sum, x, terms[k]);
    return sum;
  }
  // Estrin: pair the terms, square x, and repeat.
  for (; terms.size() > 1; x = x * x) {
    std::vector<Operand> pairs;
    for (size_t k = 0; k < terms.size(); k += 2) {
      pairs.push_back(k + 1 < terms.size() ? mad(terms[k + 1], x, terms[k]) : terms[k]);
    }
    terms = pairs;
  }
  return terms[0];
}

Value add_terms(Setting& setting, Value sum, Value factor, Value x, std::span<const double> c) {
  return c.empty() ? sum : mad(polynomial(setting, x, c), factor, sum);
}

}  // namespace ulplab
