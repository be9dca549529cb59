#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/fit/fit.h"
#include "ulplab/number/rounding.h"

namespace ulplab {
namespace {

using test::is_refused;
using test::json_from;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

fit::FitProblem quotient_problem(std::string_view function, double lo, double hi,
                                 fit::FitMethod method = fit::FitMethod::remez) {
  return {exact::parse_expression(function), lo, hi, method, fit::ErrorKind::absolute};
}

// How often the error comes within 0.1% of the reported one with alternating signs, by the C library.
int alternations_of(const fit::FitProblem& problem, const fit::Fit& fit, long double (*f)(long double)) {
  const auto sum = [](const std::vector<double>& c, long double x) {
    long double total = 0;
    for (size_t k = c.size(); k-- > 0;) total = total * x + c[k];
    return total;
  };
  int count = 0;
  long double last = 0;
  for (int i = 0; i <= 20001; ++i) {
    const long double x = problem.lo + (problem.hi - problem.lo) * i / 20001.0L;
    const long double unit = problem.error == fit::ErrorKind::relative ? f(x) : 1;
    if (unit == 0) continue;
    const long double error = (sum(fit.coefficients, x) / sum(fit.denominator, x) - f(x)) / unit;
    EXPECT_LE(std::abs(error), fit.max_error * 1.00001);
    if (std::abs(error) < 0.999 * fit.max_error || error * last > 0) continue;
    last = error;
    ++count;
  }
  return count;
}

// The expected errors are from the BRASIL algorithm of the Python package baryrat 2.1.2.
TEST(RationalFit, MatchesBaryrat) {
  struct Row {
    const char* function;
    double lo;
    double hi;
    fit::Degree degree;
    double error;
  };
  for (const Row& row : std::vector<Row>{{"exp", -1, 1, {2, 2}, 8.6899918e-5},
                                         {"exp", -1, 1, {3, 3}, 1.5506692e-7},
                                         {"tanh", -3, 4, {3, 3}, 3.2519415e-3},
                                         {"log", 0.5, 2, {3, 3}, 4.0045307e-7},
                                         {"sqrt", 0, 1, {4, 4}, 7.3656365e-4},
                                         {"abs", -1, 1, {8, 8}, 7.3656365e-4},  // sqrt, in x^2
                                         {"erf", 0, 4, {4, 3}, 2.3932530e-4},
                                         {"atan", 0, 10, {2, 4}, 5.2305380e-4},
                                         {"sigmoid", -8, 8, {5, 5}, 5.3972365e-6}}) {
    const fit::Fit fit = fit_of_degree(quotient_problem(row.function, row.lo, row.hi), row.degree);
    EXPECT_NEAR(fit.max_error / row.error, 1, 1e-6) << row.function;
  }
}

TEST(RationalFit, EquioscillatesOnceMoreThanItHasFreeCoefficients) {
  const fit::FitProblem problem{exact::parse_expression("exp"), -2, 3};
  for (const fit::Degree degree : std::vector<fit::Degree>{{0, 3}, {1, 1}, {5, 1}, {2, 4}, {4, 4}})
    EXPECT_EQ(alternations_of(problem, fit_of_degree(problem, degree), expl),
              degree.numerator + degree.denominator + 2)
        << degree.text();
}

TEST(RationalFit, PinsTheNumeratorOfAnOddQuotient) {
  const fit::FitProblem problem{
      .function = exact::parse_expression("tanh"), .lo = 0, .hi = 4, .terms = fit::Terms::odd, .pinned = {1}};
  const fit::Fit fit = fit_of_degree(problem, {5, 4});
  EXPECT_THAT(fit.coefficients, ElementsAre(0, 1, 0, testing::Gt(0), 0, testing::Gt(0)));
  EXPECT_THAT(fit.denominator, ElementsAre(1, 0, testing::Gt(0), 0, testing::Gt(0)));
  EXPECT_EQ(alternations_of(problem, fit, tanhl), 5);
}

TEST(RationalFit, HasNoTermThatTheFunctionLacks) {
  const fit::Fit even = fit_of_degree(quotient_problem("cos", -1, 1), {3, 3});
  EXPECT_THAT(even.coefficients, ElementsAre(testing::_, 0, testing::_, 0));
  EXPECT_THAT(even.denominator, ElementsAre(1, 0, testing::_, 0));
  // The same problem about another centre.
  const fit::Fit shifted = fit_of_degree(quotient_problem("cos(x-1)", 0, 2), {3, 3});
  EXPECT_NEAR(shifted.max_error / even.max_error, 1, 1e-6);
  EXPECT_EQ(shifted.coefficients[3], 0);
  EXPECT_EQ(shifted.denominator[3], 0);
  EXPECT_THAT(fit_of_degree(quotient_problem("sin", -1, 1), {0, 2}).coefficients, ElementsAre(0));
}

TEST(RationalFit, GivesAQuotientBackExactly) {
  const fit::Fit runge = fit_of_degree(quotient_problem("1/(1+25*x^2)", -1, 2), {3, 4});
  EXPECT_THAT(runge.coefficients, ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(runge.denominator, ElementsAre(1, 0, 25, 0, 0));
  for (const fit::FitMethod method : {fit::FitMethod::remez, fit::FitMethod::taylor}) {
    const fit::Fit reciprocal = fit_of_degree(quotient_problem("3/x", 1, 2, method), {2, 2});
    EXPECT_THAT(reciprocal.coefficients, ElementsAre(3, 0, 0));
    EXPECT_THAT(reciprocal.denominator, ElementsAre(0, 1, 0));
  }
}

TEST(RationalFit, ServesAVeryWideRange) {
  // atan gains nothing from a range beyond 1e10, where it is constant to ten digits.
  const auto error_up_to = [](double hi) {
    return fit::fit_of_degree({exact::parse_expression("atan"), 0, hi}, {3, 3}).max_error;
  };
  EXPECT_NEAR(error_up_to(3e38) / error_up_to(1e10), 1, 1e-6);
}

TEST(RationalFit, RoundedCoefficientsBeatRoundingEachAlone) {
  fit::FitProblem problem{exact::parse_expression("tanh"), -4, 4};
  const fit::Fit real = fit_of_degree(problem, {5, 4});
  problem.coefficients = Type::fp16;
  const fit::Fit fit = fit_of_degree(problem, {5, 4});
  const auto nearest = [](double c) { return kFp16.to_double(round_to(kFp16, c)); };
  EXPECT_EQ(mapped(fit.coefficients, nearest), fit.coefficients);
  EXPECT_EQ(mapped(fit.denominator, nearest), fit.denominator);
  EXPECT_GE(alternations_of(problem, fit, tanhl), 1);
  const std::vector<double> p = mapped(real.coefficients, nearest);
  const std::vector<double> q = mapped(real.denominator, nearest);
  EXPECT_LT(fit.max_error,
            std::abs((p[1] * 4 + p[3] * 64 + p[5] * 1024) / (1 + q[2] * 16 + q[4] * 256) / std::tanh(4) - 1));
}

TEST(RationalFit, AHigherDegreeIsNoWorseAfterRounding) {
  const fit::FitProblem problem{
      .function = exact::parse_expression("exp"), .lo = -1, .hi = 1, .coefficients = Type::bf16};
  EXPECT_LE(fit_of_degree(problem, {6, 6}).max_error, fit_of_degree(problem, {3, 3}).max_error * 1.001);
}

TEST(RationalFit, TaylorGivesPadesApproximants) {
  const auto pade = [](std::string_view function, fit::Degree degree) {
    return fit_of_degree(quotient_problem(function, -1, 1, fit::FitMethod::taylor), degree);
  };
  const fit::Fit exp = pade("exp", {2, 2});
  EXPECT_THAT(exp.coefficients, ElementsAre(1, 0.5, 1.0 / 12));
  EXPECT_THAT(exp.denominator, ElementsAre(1, -0.5, 1.0 / 12));
  EXPECT_NEAR(exp.max_error, std::numbers::e - 19.0 / 7, 1e-15);
  // Lambert's continued fraction. The equations for 4/3 are singular.
  const fit::Fit tanh = pade("tanh", {4, 3});
  EXPECT_THAT(tanh.coefficients, ElementsAre(0, 1, 0, 1.0 / 15, 0));
  EXPECT_THAT(tanh.denominator, ElementsAre(1, 0, 0.4, 0));
  // 2 (x - 1) / (x + 1)
  const fit::Fit log = fit_of_degree(quotient_problem("log", 0.5, 1.5, fit::FitMethod::taylor), {1, 1});
  EXPECT_THAT(log.coefficients, Pointwise(DoubleNear(1e-15), {-2.0, 2.0}));
  EXPECT_THAT(log.denominator, Pointwise(DoubleNear(1e-15), {1.0, 1.0}));
}

TEST(RationalFitCommand, FindsTheFewestCoefficients) {
  const auto degree_for = [](const std::string& error, const std::string& most, int status = 0) {
    const auto json = json_from({"fit", "exp", "--range", "-1:1", "--error", "abs", "--degree", most,
                                 "--max-error", error, "--dtype", "fp16"},
                                status);
    return fit::Degree(json["degree"].get<int>(), json["denominator_degree"].get<int>()).text();
  };
  EXPECT_EQ(degree_for("8.7e-5", "6/6"), "2/2");
  // baryrat finds 2/3 a little more accurate than 3/2.
  EXPECT_EQ(degree_for("8.6e-5", "4/6"), "2/3");
  EXPECT_EQ(degree_for("8.6e-5", "4/2"), "3/2");
  EXPECT_EQ(degree_for("8.6e-5", "6/6"), "5");  // as many coefficients as 3/2, and no division
  EXPECT_EQ(degree_for("1e-9", "2/2", 1), "2/2");
}

TEST(RationalFitCommand, PrintsTheDenominatorInEveryFormat) {
  Words command = {"fit", "exp",      "--range", "-1:1",    "--degree",
                   "1/1", "--method", "taylor",  "--dtype", "fp16"};
  const auto json = json_from(command);
  EXPECT_THAT(json["coefficients"].get<Words>(), ElementsAre("0x1p+0", "0x1p-1"));
  EXPECT_THAT(json["denominator"].get<Words>(), ElementsAre("0x1p+0", "-0x1p-1"));
  EXPECT_EQ(json["source"], "poly(x, 0x1p+0, 0x1p-1) / poly(x, 0x1p+0, -0x1p-1)");
  EXPECT_THAT(test::run_ulplab(command).out, HasSubstr("degree 1/1 by Padé"));
  command.insert(command.end(), {"--format", "csv"});
  EXPECT_THAT(test::run_ulplab(command).out, HasSubstr("\n1,0x1p-1,0.5,-0x1p-1,-0.5,"));
}

TEST(RationalFitCommand, NamesTheDivThatATargetLacks) {
  const test::Folder folder;
  const std::string target =
      folder.write("chip.toml", "schema = 1\nextends = 'ascend-910b'\nremove = ['Div']\n");
  const test::Outcome outcome = test::run_ulplab(
      {"fit", "exp", "--range", "0:1", "--degree", "1/1", "--target", target, "--dtype", "fp16"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("the rational function is not measured"));
  EXPECT_THAT(outcome.err, HasSubstr("Div"));
}

TEST(RationalFitCommand, RefusesWhatCannotBeFitted) {
  EXPECT_TRUE(is_refused({"fit", "exp", "--range", "0:3", "--degree", "1/1", "--method", "taylor"},
                         "has a pole at 2;"));
  EXPECT_TRUE(is_refused({"fit", "tan", "--range", "0:2", "--degree", "3/3"}, "pole at 1.57"));
  EXPECT_TRUE(
      is_refused({"fit", "tanh", "--range", "0:1", "--degree", "0/2"}, "the numerator takes at least 1"));
  EXPECT_TRUE(is_refused({"fit", "exp", "--range", "0:1", "--degree", "20/20"}, "at most 32"));
  EXPECT_TRUE(
      is_refused({"fit", "1/(1+1e6*x)", "--range", "0:1", "--degree", "0/1", "--coefficients", "fp16"},
                 "x^1 in the denominator"));
  // The pole at 1.001 moves to 1 in bf16.
  EXPECT_TRUE(is_refused({"fit", "1/(1.001-x)", "--range", "0:1", "--degree", "0/1", "--coefficients", "bf16",
                          "--method", "taylor"},
                         "with rounded coefficients"));
}

}  // namespace
}  // namespace ulplab
