#include "ulplab/exact/oracle.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/lab.h"
#include "support/operands.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

Bits want(std::string_view function, double x, double y = 0) {
  return decide(exact::parse_expression(function), kFp32, {x, y}).want;
}
Bits pattern(float value) { return std::bit_cast<Bits>(value); }

TEST(Expression, FollowsTheUsualPrecedence) {
  EXPECT_EQ(want("1 + 2*x^2 - x/4", 3), pattern(18.25F));
  EXPECT_EQ(want("-x^2", 3), pattern(-9));
  EXPECT_EQ(want("2^-x", 3), pattern(0.125F));
  EXPECT_EQ(want("2^x^2", 3), pattern(512));
  EXPECT_EQ(want("x - y - 1", 8, 2), pattern(5));
  EXPECT_EQ(want("min(x, y) + max(abs(x), 0x1p1)", -3, 1), pattern(0));
  EXPECT_EQ(want("pi", 0), 0x40490fdb);
  EXPECT_EQ(exact::parse_expression("div").arity, 2);
  EXPECT_EQ(exact::parse_expression("sinh").arity, 1);
}

TEST(Expression, SaysWhereAndWhatIsWrong) {
  const auto error = [](const std::string& text) {
    return error_from([&] { exact::parse_expression(text); });
  };
  EXPECT_THAT(error("sihn"), HasSubstr("did you mean 'sinh'"));
  EXPECT_THAT(error("x + q"), HasSubstr("column 5: unknown input 'q'"));
  EXPECT_THAT(error("exp(x"), HasSubstr("expected ')'"));
  EXPECT_THAT(error("2x"), HasSubstr("expected an operator"));
  EXPECT_THAT(error("min(x)"), HasSubstr("takes 2 arguments"));
  EXPECT_THAT(error(""), HasSubstr("expected a number"));
  EXPECT_THAT(error(std::string(100, '(') + "x"), HasSubstr("nested more than"));
  EXPECT_THAT(error(std::string(3000, '1')), HasSubstr("longer than"));
}

TEST(Oracle, AgreesWithEachOfMpfrsFunctions) {
  std::mt19937 random(4);
  for (const exact::RealFunction& function : exact::real_functions()) {
    const exact::Expression expression = exact::parse_expression(function.name);
    for (int i = 0; i < 40; ++i) {
      const double x = kFp16.to_double(random_operand(Type::fp16, random));
      BigFloat exact(0, 400);
      function.mpfr(exact.get(), BigFloat(x).get(), MPFR_RNDN);
      ASSERT_EQ(decide(expression, kFp32, {x}).want, round_with_mpfr(kFp32, exact))
          << function.name << " " << x;
    }
  }
}

TEST(Oracle, FollowsIeeeAtZerosInfinitiesAndNan) {
  EXPECT_EQ(want("rsqrt", -0.0), pattern(-INFINITY));
  EXPECT_EQ(want("rsqrt", INFINITY), pattern(0));
  EXPECT_EQ(want("rsqrt", -1), kFp32.quiet_nan());
  EXPECT_EQ(want("sqrt", -0.0), pattern(-0.0F));
  EXPECT_EQ(want("log", -0.0), pattern(-INFINITY));
  EXPECT_EQ(want("log", 1), pattern(0));
  EXPECT_EQ(want("sinh", -0.0), pattern(-0.0F));
  EXPECT_EQ(want("div", 0, 0), kFp32.quiet_nan());
  EXPECT_EQ(want("div", -1, INFINITY), pattern(-0.0F));
  EXPECT_EQ(want("x - x", 3), pattern(0));
  EXPECT_EQ(want("x/(1+exp(-x))", -INFINITY), kFp32.quiet_nan());
}

TEST(Oracle, ANamedFunctionTakesItsLimit) {
  for (const char* name : {"silu", "gelu", "gelu_tanh"}) {
    EXPECT_EQ(want(name, -INFINITY), pattern(-0.0F)) << name;
    EXPECT_EQ(want(name, -3e38), pattern(-0.0F)) << name;
    EXPECT_EQ(want(name, INFINITY), pattern(INFINITY)) << name;
    EXPECT_EQ(want(name, -0.0), pattern(-0.0F)) << name;
  }
}

TEST(Oracle, RewritesKeepTheSignOfZero) {
  EXPECT_EQ(want("exp(x) - 1", -0.0), pattern(0));
  EXPECT_EQ(want("1 - exp(x)", 0), pattern(0));
  EXPECT_EQ(want("log(1 + x)", -0.0), pattern(0));
  EXPECT_EQ(want("erf(x) - 1", INFINITY), pattern(0));
  EXPECT_EQ(want("tanh(x) - 1", 1e30), pattern(-0.0F));
}

TEST(Oracle, RewrittenQuotientsReachTheLargestInputsAndKeepTheirNan) {
  for (const char* text :
       {"exp(x)/(1+exp(x))", "(exp(x)-1)/(exp(x)+1)", "(exp(x)-exp(-x))/(exp(x)+exp(-x))"}) {
    EXPECT_EQ(want(text, 3e38), pattern(1)) << text;
    EXPECT_EQ(want(text, INFINITY), kFp32.quiet_nan()) << text;
  }
  EXPECT_EQ(want("(exp(x)-1)/(exp(x)+1)", -INFINITY), pattern(-1));
  EXPECT_EQ(want("(exp(x)-1)/(exp(x)+1)", -0.0), pattern(0));
  EXPECT_EQ(want("(exp(x)-exp(-x))/2", -0.0), pattern(0));
}

TEST(Oracle, TheLogarithmOfTheSigmoidReachesBothEnds) {
  // It is x - e^x far below 0, and -e^-x far above.
  EXPECT_EQ(want("log(sigmoid(x))", -0x1p127), pattern(-0x1p127F));
  EXPECT_EQ(want("log(sigmoid(x))", 0x1p127), pattern(-0.0F));
  EXPECT_EQ(want("log(sigmoid(x))", -INFINITY), pattern(-INFINITY));
  EXPECT_EQ(want("log(sigmoid(x))", INFINITY), pattern(0));
}

TEST(Oracle, ANegativeBaseHasNoFractionalPower) {
  EXPECT_EQ(want("x^(1/3)", -8), kFp32.quiet_nan());
  EXPECT_EQ(want("x^(1/3)", -0.0), pattern(0));
  EXPECT_EQ(want("x^(1/3)", 27), pattern(3));
}

TEST(Oracle, RewritesKeepTheValue) {
  // The factor 1 hides each form from the rewriter.
  for (const auto& [rewritten, literal] : std::initializer_list<std::pair<const char*, const char*>>{
           {"1 + erf(x)", "1 + 1*erf(x)"},
           {"erf(x) - 1", "1*erf(x) - 1"},
           {"1 - tanh(x)", "1 - 1*tanh(x)"},
           {"tanh(x) + 1", "1*tanh(x) + 1"},
           {"exp(x) - 1", "1*exp(x) - 1"},
           {"1 - exp(x)", "1 - 1*exp(x)"},
           {"log(1 + exp(x))", "log(1*(1 + exp(x)))"},
           {"log(sigmoid(x))", "log(1*sigmoid(x))"},
           {"log(1/(exp(2*x) + 1))", "log(1*sigmoid(-2*x))"},
           {"x * -1.25e-2", "-x/80"},
           {"x / 0.3", "10*x/3"},
           {"x^-3", "1/(x*x*x)"},
           {"1 - cos(x)", "1 - 1*cos(x)"},
           {"exp(-x) - exp(x)", "1*exp(-x) - exp(x)"},
           {"exp(x)/(1 + exp(x))", "1*exp(x)/(1 + exp(x))"},
           {"(exp(2*x) - 1)/(exp(2*x) + 1)", "tanh(x)"},
           {"(exp(x) - exp(-x))/(exp(-x) + exp(x))", "tanh(x)"}}) {
    for (const double x : {-10.0, -0.3125, 1e-9, 2.5, 9.0})
      EXPECT_EQ(want(rewritten, x), want(literal, x)) << rewritten << " " << x;
  }
}

TEST(Oracle, RaisesThePrecisionWhereTermsCancel) {
  // erfc(9) = 4.13703174651381e-37 (Abramowitz and Stegun's expansion); erfc(10) = 2.09e-45 is 1.49 steps.
  EXPECT_EQ(want("1 + 1*erf(x)", -9), pattern(4.13703174651381e-37F));
  const exact::Exact exact = decide(exact::parse_expression("1 + 1*erf(x)"), kFp32, {-10});
  EXPECT_EQ(exact.want, 1);
  EXPECT_GT(exact.precision, exact::kFirstPrecision);
}

TEST(Oracle, APlateauBelowOneIsInTheBinadeBelowOne) {
  for (const auto& [function, x] :
       {std::pair{"exp", -0x1p-149}, std::pair{"tanh", 3e38}, std::pair{"sigmoid", 1e30}}) {
    const exact::Exact exact = decide(exact::parse_expression(function), kFp32, {x});
    EXPECT_EQ(exact.want, pattern(1));
    EXPECT_EQ(exact.binade, -1) << function;
    EXPECT_EQ(exact.precision, exact::kFirstPrecision) << function;
  }
  EXPECT_EQ(decide(exact::parse_expression("exp"), kFp32, {0x1p-149}).binade, 0);
}

TEST(Oracle, DecidesATieThatADecimalFactorMakes) {
  EXPECT_EQ(want("0.1*x", 5 * 0x1p-149), 0);
  EXPECT_EQ(want("0.1*x", 15 * 0x1p-149), 2);
}

// The expected patterns are mpmath's, from forms that neither cancel nor overflow.
TEST(Oracle, CarriesHugeAndTinyExponentsApart) {
  struct Case {
    const char* function;
    float x;
    Bits want;
  };
  const char* gelu_slope = "0.5*erfc(-x/sqrt(2)) + x*exp(-x^2/2)/sqrt(2*pi)";
  const char* gelu_tanh_slope =
      "0.5*(1+tanh(sqrt(2/pi)*(x+0.044715*x^3))) + "
      "0.5*x*(1-tanh(sqrt(2/pi)*(x+0.044715*x^3))^2)*sqrt(2/pi)*(1+3*0.044715*x^2)";
  const char* silu_slope = "sigmoid(x) + x*sigmoid(x)*(1-sigmoid(x))";
  const char* mish_slope = "tanh(softplus(x)) + x*sigmoid(x)*(1-tanh(softplus(x))^2)";
  for (const Case& c : std::initializer_list<Case>{{gelu_slope, -3e38F, 0x80000000},
                                                   {gelu_slope, -20, 0x80000000},
                                                   {gelu_slope, -13, 0x83afe150},
                                                   {gelu_slope, 1e20F, 0x3f800000},
                                                   {gelu_tanh_slope, -1e30F, 0x80000000},
                                                   {gelu_tanh_slope, -10, 0x846a980a},
                                                   {silu_slope, -1e30F, 0x80000000},
                                                   {silu_slope, -100, 0x80000a44},
                                                   {mish_slope, -1e30F, 0x80000000},
                                                   {"log(cosh(x))", 0x1p100F, 0x71800000},
                                                   {"log(sinh(x))", 0x1p100F, 0x71800000},
                                                   {"1 - tanh(x)^2", 1e30F, 0},
                                                   {"log(erfc(x))", 0x1p60F, 0xfb800000},
                                                   {"exp(x^2)*erfc(x)", 0x1p40F, 0x2b106ebb}})
    EXPECT_EQ(want(c.function, c.x), c.want) << c.function << " at " << c.x;
  EXPECT_EQ(want("log(exp(x) + exp(y))", 3e38F, -3e38F), pattern(3e38F));
  EXPECT_EQ(want("log(exp(x) + exp(y))", -1e30F, -2e30F), pattern(-1e30F));
  EXPECT_EQ(want("exp(x)/(exp(x) + exp(y))", 1e30F, 1e30F), pattern(0.5));
  EXPECT_EQ(want("exp(x)/(exp(x) + exp(y))", -2e30F, -1e30F), pattern(0));
}

TEST(Oracle, KnowsTheSideOfAPowerOfTwoBehindHugeTerms) {
  // These are x - log(2), 1 - 2e^-2x, and 1 + (4x - 2)e^-2x, which is the slope of mish.
  for (const auto& [function, binade] : std::initializer_list<std::pair<const char*, int>>{
           {"log(cosh(x))", 99},
           {"sinh(x)/cosh(x)", -1},
           {"exp(x)*(4*(x+1)+4*exp(2*x)+exp(3*x)+exp(x)*(4*x+6))/(2*exp(x)+exp(2*x)+2)^2", 0}}) {
    const exact::Exact exact = decide(exact::parse_expression(function), kFp32, {0x1p100});
    EXPECT_EQ(exact.binade, binade) << function;
    EXPECT_LT(exact.precision, exact::kLastPrecision) << function;
  }
}

// At a tiny argument, a function that is 0 at 0 is taken to be linear. MPFR itself still reaches e^-2000.
TEST(Oracle, TheLinearPartNearZeroHoldsForEveryFunction) {
  for (const exact::RealFunction& function : exact::real_functions()) {
    if (want(function.name, 0) != 0) continue;
    const exact::Expression ratio =
        exact::parse_expression(fmt::format("{0}(3*exp(x))/{0}(exp(x))", function.name));
    EXPECT_EQ(decide(ratio, kFp32, {-1e30}).want, round_with_mpfr(kFp32, approximate(ratio, -2000, 100)))
        << function.name;
  }
}

TEST(Oracle, AMultipleOfPiIsExactHoweverItIsWritten) {
  for (const auto& [function, x, value] :
       std::initializer_list<std::tuple<const char*, double, float>>{{"sin(pi*x)", 1, 0},
                                                                     {"sin(pi*x)", -3e38F, -0.0F},
                                                                     {"cos(x*pi)", -1.5, 0},
                                                                     {"sin(2*pi*x)", 0.5, 0},
                                                                     {"sin(x*pi/2)", 2, 0},
                                                                     {"cos(0.5*pi*x)", 3, 0},
                                                                     {"sin(pi*(x + 0.25))", 0.75, 0},
                                                                     {"sin(pi*x + pi/2)", 0.5, 0},
                                                                     {"sin(0.1*x*pi)", 30, 0},
                                                                     {"sin(pi/180*x)", 540, 0},
                                                                     {"cos(x/180*pi)", 270, 0},
                                                                     {"tan(pi*x)", 0.5, INFINITY},
                                                                     {"tan(-pi*x)", 0.25, -1}})
    EXPECT_EQ(want(function, x), pattern(value)) << function;
  EXPECT_EQ(want("sin(pi/180*x)", 0x1p100), 0x3e8d2057);  // from mpmath
  // The max hides pi from the rewriter.
  for (const char* angle : {"pi*x/3", "x/pi", "pi/x", "pi*pi*x", "pi*x + 1", "-x/7*pi - pi/5", "x/(3/pi)"}) {
    for (const char* function : {"sin", "cos", "tan"})
      EXPECT_EQ(want(fmt::format("{}({})", function, angle), 21.3125),
                want(fmt::format("{}(max({}, -1e9))", function, angle), 21.3125))
          << function << " " << angle;
  }
}

TEST(Oracle, NeverGuesses) {
  for (const auto& hard : {std::pair{"exp(log(x)) - x", 3.0}, std::pair{"sin(exp(x))", 1e30}}) {
    const char* function = hard.first;
    const double x = hard.second;
    EXPECT_FALSE(try_to_decide(exact::parse_expression(function), kFp32, {x})) << function;
    EXPECT_THAT(error_from([&] { want(function, x); }), HasSubstr("is undecided"));
  }
}

}  // namespace
}  // namespace ulplab::test
