#include "ulplab/fit/remez.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/lab.h"

namespace ulplab {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

fit::FitRequest absolute_problem(std::string_view function, double lo, double hi, int degree) {
  return {
      .function = exact::parse_expression(function), .lo = lo, .hi = hi, .degree = degree, .relative = false};
}

// How often the error comes within 1% of its largest size with alternating signs, by the C library.
int alternations(const fit::FitRequest& request, const fit::Polynomial& p, long double (*f)(long double)) {
  int count = 0;
  long double last = 0;
  for (int i = 0; i <= 4001; ++i) {
    const long double x = request.lo + (request.hi - request.lo) * i / 4001.0L;
    long double sum = 0;
    for (size_t k = p.coefficients.size(); k-- > 0;) sum = sum * x + p.coefficients[k];
    if (request.relative && x == 0) continue;
    const long double error = (sum - f(x)) / (request.relative ? f(x) : 1);
    EXPECT_LE(std::abs(error), p.max_error * 1.002);
    if (std::abs(error) < 0.99 * p.max_error || error * last > 0) continue;
    last = error;
    ++count;
  }
  return count;
}

TEST(Remez, GivesChebyshevsPolynomialForAPower) {
  // x^5 - T5(x)/16
  const fit::Polynomial p = remez(absolute_problem("x^5", -1, 1, 4));
  EXPECT_THAT(p.coefficients, Pointwise(DoubleNear(1e-4), {0.0, -5.0 / 16, 0.0, 20.0 / 16, 0.0}));
  EXPECT_NEAR(p.max_error, 1.0 / 16, 1e-4);
}

TEST(Remez, GivesTheBestLineForExp) {
  // The chord's slope, halfway between the chord and the tangent.
  const double slope = std::numbers::e - 1;
  const double gap = 1 - slope + slope * std::log(slope);
  const fit::Polynomial p = remez(absolute_problem("exp", 0, 1, 1));
  EXPECT_THAT(p.coefficients, Pointwise(DoubleNear(1e-4), {1 - gap / 2, slope}));
  EXPECT_NEAR(p.max_error, gap / 2, 1e-4);
}

TEST(Remez, GivesTheClassicSeedForAReciprocal) {
  const fit::Polynomial p = fit::remez({exact::parse_expression("1/x"), 0.5, 1, 1});
  EXPECT_THAT(p.coefficients, Pointwise(DoubleNear(1e-4), {48.0 / 17, -32.0 / 17}));
  EXPECT_NEAR(p.max_error, 1.0 / 17, 1e-5);
}

TEST(Remez, EquioscillatesOnceMoreThanItHasTerms) {
  for (int degree = 1; degree <= 8; ++degree) {
    const fit::FitRequest request{exact::parse_expression("exp"), -0.5, 1, degree};
    EXPECT_GE(alternations(request, remez(request), expl), degree + 2) << degree;
  }
}

TEST(Remez, EquioscillatesWhereTheFunctionIsInterpolated) {
  const fit::FitRequest request = absolute_problem("erfc", 1, 4, 12);
  EXPECT_GE(alternations(request, remez(request), erfcl), 14);
}

TEST(Remez, KeepsPinnedAndAbsentTerms) {
  const fit::FitRequest request{exact::parse_expression("sin"), 0, 1, 7, 3, 2, {0, 1}};
  const fit::Polynomial p = remez(request);
  EXPECT_EQ(p.coefficients[1], 1);
  for (const int power : {0, 2, 4, 6}) EXPECT_EQ(p.coefficients[power], 0);
  EXPECT_GE(alternations(request, p, sinl), 4);
}

TEST(Remez, MeasuresAPolynomialWithNoFreeTerm) {
  fit::FitRequest request = absolute_problem("exp", 0, 1, 1);
  request.first = 2;
  request.pinned = {1, 1};
  EXPECT_NEAR(remez(request).max_error, std::numbers::e - 2, 1e-15);
}

TEST(Remez, RoundsToTheFormatAskedFor) {
  fit::FitRequest request{exact::parse_expression("exp"), 0, 1, 4};
  const fit::Polynomial real = remez(request);
  request.coefficients = kFp16;
  const fit::Polynomial rounded = remez(request);
  for (const double c : rounded.coefficients) EXPECT_EQ(kFp16.to_double(round_to(kFp16, c)), c);
  EXPECT_GT(rounded.max_error, real.max_error);
}

TEST(Remez, RefusesAFunctionWithNoValueEachTimeItIsAsked) {
  for (int time = 0; time < 2; ++time)
    EXPECT_THAT(test::error_from([] { remez(absolute_problem("sqrt", -1, 1, 3)); }),
                HasSubstr("no finite value"));
}

TEST(RationalMinimax, GivesTheReciprocalOfTheBestLine) {
  // If p has the relative error e for x, (1 - e^2) / p has the same for 1/x. The best line for 1/x is above.
  const fit::Rational r = fit::rational_minimax({exact::parse_expression("x"), 0.5, 1, 0}, 1);
  EXPECT_NEAR(r.max_error, 1.0 / 17, 1e-5);
  EXPECT_THAT(r.numerator, Pointwise(DoubleNear(1e-4), {6.0 / 17}));
  EXPECT_THAT(r.denominator, Pointwise(DoubleNear(1e-4), {1.0, -2.0 / 3}));
}

TEST(RationalMinimax, LeavesOutTermsThatGainNothing) {
  const fit::Rational r = rational_minimax(absolute_problem("x/(2+x)", 0, 1, 3), 3);
  EXPECT_THAT(r.numerator, Pointwise(DoubleNear(1e-15), {0.0, 0.5, 0.0, 0.0}));
  EXPECT_THAT(r.denominator, Pointwise(DoubleNear(1e-15), {1.0, 0.5, 0.0, 0.0}));
}

TEST(RationalMinimax, KeepsPinsSymmetryAndFormat) {
  const fit::FitRequest request{exact::parse_expression("tanh"), -4, 4, 5, 3, 2, {0, 1}, true, kFp16};
  const fit::Rational r = rational_minimax(request, 4);
  const std::vector<double>& p = r.numerator;
  const std::vector<double>& q = r.denominator;
  EXPECT_THAT(p, testing::ElementsAre(0, 1, 0, testing::_, 0, testing::_));
  EXPECT_THAT(q, testing::ElementsAre(1, 0, testing::_, 0, testing::_));
  for (const double c : {p[3], p[5], q[2], q[4]}) EXPECT_EQ(kFp16.to_double(round_to(kFp16, c)), c);
  double most = 0;
  for (int i = 1; i <= 4000; ++i) {
    const double x = i / 1000.0;
    const double u = x * x;
    most = std::max(
        most, std::abs(x * (1 + u * (p[3] + u * p[5])) / (1 + u * (q[2] + u * q[4])) / std::tanh(x) - 1));
  }
  EXPECT_NEAR(most / r.max_error, 1, 2e-3);
}

}  // namespace
}  // namespace ulplab
