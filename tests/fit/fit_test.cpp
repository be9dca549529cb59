#include "ulplab/fit/fit.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/number/rounding.h"

namespace ulplab {
namespace {

using test::is_refused;
using test::json_from;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Pointwise;

constexpr double kHalfLn2 = std::numbers::ln2 / 2;

fit::FitProblem absolute(std::string_view function, double lo, double hi,
                         fit::FitMethod method = fit::FitMethod::remez) {
  return {exact::parse_expression(function), lo, hi, method, fit::ErrorKind::absolute};
}

// By the C library, at evenly spaced points.
double relative_error_for_exp(const std::vector<double>& coefficients, int points = 20000) {
  long double most = 0;
  for (int i = 0; i <= points; ++i) {
    const long double x = kHalfLn2 * (2.0L * i / points - 1);
    long double sum = 0;
    for (size_t k = coefficients.size(); k-- > 0;) sum = sum * x + coefficients[k];
    most = std::max(most, std::abs(sum / std::exp(x) - 1));
  }
  return static_cast<double>(most);
}

TEST(Fit, MatchesOrBeatsSollyaOnExp) {
  struct Row {
    int degree;
    double remez;
    double fp32;
    double fp16;
  };
  for (const Row& row :
       {Row{3, 7.478143e-5, 7.479722e-5, 1.285125e-4}, Row{4, 2.593370e-6, 2.607570e-6, 7.567427e-6},
        Row{5, 7.493647e-8, 1.217493e-7, 6.521748e-7}}) {
    fit::FitProblem problem{exact::parse_expression("exp"), -kHalfLn2, kHalfLn2};
    EXPECT_NEAR(fit_of_degree(problem, row.degree).max_error / row.remez, 1, 1e-6);
    for (const auto& [type, sollya] : {std::pair{Type::fp32, row.fp32}, std::pair{Type::fp16, row.fp16}}) {
      problem.coefficients = type;
      const fit::Fit fit = fit_of_degree(problem, row.degree);
      EXPECT_LE(fit.max_error, sollya * (1 + 1e-6));
      EXPECT_NEAR(relative_error_for_exp(fit.coefficients) / fit.max_error, 1, 1e-6);
      for (const double c : fit.coefficients)
        EXPECT_EQ(format_of(type).to_double(round_to(format_of(type), c)), c);
    }
  }
}

TEST(Fit, NoNearbyRoundedCoefficientsDoBetter) {
  const fit::Fit fit = fit::fit_of_degree({.function = exact::parse_expression("exp"),
                                           .lo = -kHalfLn2,
                                           .hi = kHalfLn2,
                                           .coefficients = Type::bf16},
                                          3);
  for (int way = 0; way < 7 * 7 * 7 * 7; ++way) {
    std::vector<double> other = fit.coefficients;
    int digits = way;
    for (double& c : other) {
      c = kBf16.to_double(round_to(kBf16, c) + digits % 7 - 3);
      digits /= 7;
    }
    ASSERT_GE(relative_error_for_exp(other, 100), fit.max_error * 0.99);
  }
}

TEST(Fit, FindsClosedFormsWithAKinkOrASteepEnd) {
  const fit::Fit kink = fit_of_degree(absolute("abs", -1, 1), 2);
  EXPECT_THAT(kink.coefficients, Pointwise(DoubleNear(1e-9), {0.125, 0.0, 1.0}));
  EXPECT_NEAR(kink.max_error, 0.125, 1e-9);
  EXPECT_THAT(fit_of_degree(absolute("sqrt", 0, 1), 1).coefficients,
              Pointwise(DoubleNear(1e-9), {0.125, 1.0}));
}

TEST(Fit, GivesAPolynomialBackExactly) {
  const fit::Fit fit = fit::fit_of_degree({exact::parse_expression("x^2+1"), -1, 2}, 4);
  EXPECT_EQ(fit.coefficients, (std::vector<double>{1, 0, 1, 0, 0}));
  EXPECT_EQ(fit.max_error, 0);
}

TEST(Fit, SeesASpikeBetweenAnyFixedPoints) {
  EXPECT_NEAR(fit_of_degree(absolute("exp(-1e12*(x-0.3)^2)", 0, 1), 0).max_error, 0.5, 1e-6);
}

TEST(Fit, AbsorbsAZeroAtTheOrigin) {
  // The relative error of x p(x) for sin x is that of p for sin(x)/x.
  const fit::Fit quotient = fit::fit_of_degree({exact::parse_expression("sin(x)/x"), -1, 1}, 4);
  for (const fit::Terms terms : {fit::Terms::all, fit::Terms::odd}) {
    const fit::Fit fit = fit::fit_of_degree(
        {.function = exact::parse_expression("sin"), .lo = -1, .hi = 1, .terms = terms}, 5);
    EXPECT_NEAR(fit.max_error / quotient.max_error, 1, 1e-6);
    for (const int power : {0, 2, 4}) EXPECT_EQ(fit.coefficients[power], 0);
  }
}

TEST(Fit, EvenTermsServeTheLongerSideOfTheRange) {
  fit::FitProblem problem = absolute("x^4", -1, 0.5);
  problem.terms = fit::Terms::even;
  // x^4 - T4(x)/8
  EXPECT_THAT(fit_of_degree(problem, 2).coefficients, Pointwise(DoubleNear(1e-9), {-0.125, 0.0, 1.0}));
}

TEST(Fit, PinsTheLowestTerms) {
  fit::FitProblem problem = absolute("x^2", 0, 1);
  problem.pinned = {0};
  // The best c x has c^2/4 = 1 - c.
  EXPECT_THAT(fit_of_degree(problem, 1).coefficients,
              Pointwise(DoubleNear(1e-9), {0.0, 2 * std::numbers::sqrt2 - 2}));
}

TEST(Fit, AHigherDegreeIsNoWorseWhereTermsCancel) {
  const fit::FitProblem problem{exact::parse_expression("exp"), 100, 101};
  EXPECT_LE(fit_of_degree(problem, 12).max_error, fit_of_degree(problem, 9).max_error);
}

TEST(Fit, TaylorServesAnyExpression) {
  const auto series = [](std::string_view function, double lo, double hi, int degree) {
    return fit_of_degree(absolute(function, lo, hi, fit::FitMethod::taylor), degree);
  };
  EXPECT_EQ(series("tan", -1, 1, 7).coefficients,
            (std::vector<double>{0, 1, 0, 1.0 / 3, 0, 2.0 / 15, 0, 17.0 / 315}));
  EXPECT_EQ(series("x/(exp(x)-1)", -1, 1, 4).coefficients,
            (std::vector<double>{1, -0.5, 1.0 / 12, 0, -1.0 / 720}));
  EXPECT_EQ(series("1/x", 0.5, 1.5, 2).coefficients, (std::vector<double>{3, -3, 1}));
  EXPECT_NEAR(series("exp", -1, 1, 2).max_error, std::numbers::e - 2.5, 1e-15);
}

TEST(Fit, MatchesSollyaWithAWeight) {
  struct Row {
    std::string function;
    std::string range;
    std::string degree;
    std::string weight;
    double sollya;  // the norm of (p - f) * w for p = remez(f * w, degree, range, w)
    Words more{};
  };
  for (const Row& row : std::vector<Row>{{"exp", "0:1", "4", "1+x^2", 3.6649645e-5},
                                         {"log", "1:4", "5", "sqrt(x)", 6.7578258e-4},
                                         {"atan", "-1:2", "7", "-1/(2+x)", 6.9367786e-4},
                                         {"exp", "-1:1", "5", "2+x", 8.1588129e-5, {"--error", "rel"}}}) {
    Words command = {"fit",      row.function, "--range",  row.range, "--degree",
                     row.degree, "--weight",   row.weight, "--dtype", "fp16"};
    command.insert(command.end(), row.more.begin(), row.more.end());
    const auto json = json_from(command);
    EXPECT_NEAR(json["max_error"].get<double>() / row.sollya, 1, 1e-6) << row.function;
    EXPECT_EQ(json["weight"], row.weight);
    EXPECT_EQ(json["error"], row.more.empty() ? "abs" : "rel");
  }
}

TEST(Fit, IgnoresThePartOfTheRangeWithNoWeight) {
  fit::FitProblem problem = absolute("x^2", -1, 1);
  problem.weight = exact::parse_expression("max(0, x)");
  // x^3 - c x on [0, 1] has its extremes 1 - c and -2 (c/3)^1.5, which are equal in size at c = 3/4.
  EXPECT_NEAR(fit_of_degree(problem, 0).max_error, 0.25, 1e-9);
}

TEST(Fit, WeighsBothSidesOfZeroWithEvenTerms) {
  for (const char* weight : {"max(0, x)", "max(0, -x)"}) {
    fit::FitProblem problem = absolute("x^2", -1, 1);
    problem.terms = fit::Terms::even;
    problem.weight = exact::parse_expression(weight);
    EXPECT_NEAR(fit_of_degree(problem, 0).max_error, 0.25, 1e-9) << weight;
  }
}

// The expected errors are from SciPy's linprog, at 8,001 points and on both sides of each change of binade.
TEST(Fit, MatchesALinearProgramInUlp) {
  const auto error_of = [](std::string_view function, double lo, double hi, int degree, Type dtype) {
    fit::FitProblem problem{exact::parse_expression(function), lo, hi, fit::FitMethod::remez,
                            fit::ErrorKind::ulp};
    problem.dtype = dtype;
    return fit_of_degree(problem, degree).max_error;
  };
  EXPECT_NEAR(error_of("exp", -1, 1, 3, Type::fp16), 8.468193, 1e-5);
  EXPECT_NEAR(error_of("exp", -17, -7, 6, Type::fp16), 28.99370, 1e-4);  // mostly subnormal
  EXPECT_NEAR(error_of("log", 0.5, 2, 6, Type::fp16), 0.709207, 1e-5);   // across a zero
  EXPECT_NEAR(error_of("sin", -1.5, 1.5, 5, Type::bf16), 0.0182007, 1e-6);
}

TEST(Fit, TakesTheUlpFromJustBelowAPowerOfTwo) {
  fit::FitProblem problem{exact::parse_expression("tanh"), 100, 101, fit::FitMethod::remez,
                          fit::ErrorKind::ulp};
  problem.dtype = Type::fp16;
  problem.pinned = {1 - 0x1p-11};
  EXPECT_EQ(fit_of_degree(problem, 0).max_error, 1);
}

TEST(FitCommand, ErrorInUlpAgreesWithTheSweep) {
  const auto json = json_from({"fit", "tanh", "--range", "-4:4", "--degree", "3/2", "--error", "ulp",
                               "--coefficients", "fp32", "--dtype", "fp16"});
  EXPECT_EQ(json["error"], "ulp");
  EXPECT_EQ(json["ulp_dtype"], "fp16");
  // The kernel adds one rounding to fp16.
  EXPECT_NEAR(json["measured"]["ulp"]["max"].get<double>(), json["max_error"].get<double>(), 0.51);
}

TEST(FitCommand, FindsTheLeastDegree) {
  const auto degree_for = [](const std::string& error, const std::string& type) {
    return json_from({"fit", "exp", "--range", "-log(2)/2:ln2/2", "--max-error", error, "--coefficients",
                      type, "--sample", "0"})["coefficients"]
               .size() -
           1;
  };
  EXPECT_EQ(degree_for("7.5e-5", "fp32"), 3);
  EXPECT_EQ(degree_for("7.4e-5", "fp32"), 4);
  EXPECT_EQ(degree_for("7.5e-5", "fp16"), 4);
}

TEST(FitCommand, ShowsTheBestWhereNoDegreeIsEnough) {
  const auto json = json_from(
      {"fit", "abs", "--range", "-1:1", "--error", "abs", "--max-error", "1e-6", "--dtype", "fp16"}, 1);
  // Bernstein's constant over the degree.
  EXPECT_NEAR(json["max_error"].get<double>(), 0.28017 / 24, 1e-4);
  EXPECT_EQ(json["measured"]["exhaustive"], true);
}

TEST(FitCommand, SweepsNoLargeRangeAfterAFailure) {
  Words command = {"fit",  "exp",     "--range", "-1:1", "--max-error", "1e-9", "--coefficients",
                   "bf16", "--dtype", "fp32"};
  EXPECT_EQ(json_from(command, 1)["measured"], nullptr);
  command.insert(command.end(), {"--sample", "100"});
  EXPECT_EQ(json_from(command, 1)["measured"]["exhaustive"], false);
  EXPECT_EQ(json_from({"fit", "tanh", "--range", "0:1e30", "--degree", "1"})["measured"], nullptr);
}

TEST(FitCommand, ThePastedLineMeasuresTheSame) {
  const test::Folder folder;
  for (const auto& [function, terms, degree] : {std::tuple{"exp", "all", "4"},
                                                {"expm1", "all", "4"},
                                                {"sin", "odd", "4"},
                                                {"cos", "even", "4"},
                                                {"exp", "all", "2/1"},
                                                {"exp", "all", "0/2"},
                                                {"expm1", "all", "1/1"},
                                                {"tanh", "odd", "3/2"},
                                                {"cos", "all", "3/3"}}) {
    for (const std::string type : {"fp16", "bf16"}) {
      const auto fit = json_from({"fit", function, "--range", "-0.5:0.5", "--degree", degree, "--terms",
                                  terms, "--coefficients", type});
      const std::string file = folder.write("p.ulp", std::string("kernel p(x) ~ ") + function +
                                                         "(x)\nreturn " + fit["source"].get<std::string>());
      const auto pasted = json_from({"measure", file, "--dtype", type, "--range", "-0.5:0.5"});
      for (const char* key : {"ulp", "faults", "cycles", "inputs"})
        EXPECT_EQ(fit["measured"][key], pasted[key]) << function;
    }
  }
}

TEST(FitCommand, PrintsTheCoefficientsInEveryFormat) {
  for (const std::string format : {"text", "json", "csv", "md"}) {
    const test::Outcome outcome = test::run_ulplab({"fit", "abs", "--range", "-1:1", "--degree", "2",
                                                    "--error", "abs", "--dtype", "fp16", "--format", format});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("0x1p-3"));
  }
}

TEST(FitCommand, RefusesWhatNoPolynomialCanFollow) {
  struct Row {
    std::string function;
    std::string range;
    std::string cause;
    std::vector<std::string> more{};
  };
  for (const Row& row : std::vector<Row>{
           {"1/x", "-1:1", "pole at 0"},
           {"exp(x)+1e-12/(x-0.3)", "0:1", "pole at 0.3"},
           {"tan", "0:pi/2", "pole at 1.57"},
           {"gamma", "-1.5:-0.4", "pole at -1"},
           {"log", "0:1", "pole at 0"},
           {"sin", "0:1e30", "oscillates too fast near 1e+30"},
           {"2+cos(x)", "-1e13:0", "oscillates too fast near -1e+13", {"--error", "abs"}},
           {"sin(1/x)", "1e-20:1", "oscillates too fast near 1e-20"},
           {"1/(x-1e20)", "0:1e30", "pole at 1e+20"},
           {"sin", "0:1e11", "has a zero at"},
           {"log", "0.5:2", "zero at 1"},
           {"sin", "1:pi", "zero at 3.14"},
           {"(x-0.3)^2", "0:1", "zero at 0.3"},
           {"sqrt", "0:1", "zero at 0"},
           {"sqrt", "-1:1", "no real value"},
           {"sin", "-1:1", "coefficient of x^0", {"--pin", "1"}},
           {"exp", "-1:1", "not odd", {"--terms", "odd"}},
           {"abs", "-1:1", "no Taylor series", {"--method", "taylor", "--error", "abs"}},
           {"exp", "20:21", "overflows fp16", {"--coefficients", "fp16"}},
           {"exp", "1:0", "reversed"},
           {"exp", "1:1", "too narrow"},
           {"exp", "0:inf", "not a finite number"},
           {"exp", "0:x", "not a constant"},
           {"exp", "1", "not LO:HI"},
           {"x*y", "1:2", "two inputs"},
           {"exp", "0:1", "either --degree", {"--max-error", "1"}},
           {"sin", "0:1", "the weight '1/x' has a pole at 0", {"--weight", "1/x"}},
           {"exp", "0:1", "the weight '0' is zero", {"--weight", "0"}},
           {"exp", "0:1", "the weight 'x*y' has two inputs", {"--weight", "x*y"}},
           {"exp", "0:1", "--weight: ", {"--weight", "x+"}},
           {"exp", "0:1", "'sqrt(x-0.5)' has no real value", {"--weight", "sqrt(x-0.5)"}},
           {"log", "0.5:2", "a ULP of fp32 is too small", {"--error", "ulp"}},
           {"sqrt", "0:1", "can follow in ULP error", {"--error", "ulp"}},
           {"exp", "0:1", "at least 4", {"--pin", "1,1,1,1,1"}},
       }) {
    std::vector<std::string> arguments = {"fit", row.function, "--range", row.range, "--degree", "3"};
    arguments.insert(arguments.end(), row.more.begin(), row.more.end());
    EXPECT_TRUE(is_refused(arguments, row.cause)) << row.function;
  }
  for (const std::string degree : {"25", "-1", "x", "1.5", "3/", "/2", "3/2/1", "3/25", "3/-1"})
    EXPECT_TRUE(is_refused({"fit", "exp", "--range", "0:1", "--degree", degree}, "0 to 24")) << degree;
}

}  // namespace
}  // namespace ulplab
