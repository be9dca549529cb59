#include "ulplab/exact/screen.h"

#include <cmath>
#include <numeric>

#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/exact/elementary.h"
#include "ulplab/exact/oracle.h"

namespace ulplab::test {
namespace {

std::vector<std::string> functions_to_try() {
  std::vector<std::string> all = {"x/(1+exp(-x))",
                                  "x*tanh(log1p(exp(x)))",
                                  "x^1.5",
                                  "2^x",
                                  "hypot(x, 3)",
                                  "atan2(x, 2)",
                                  "atan2(2, x)",
                                  "atan2(x, -2)",
                                  "sin(x)/x",
                                  "max(x, 0.01*x)",
                                  "abs(x-1)*cosh(x-2)",
                                  "min(x*x, 6) - 1/3",
                                  "(x-1)*(x+1)/(x*x+pi)",
                                  "sin(x*pi/3)",
                                  "log(cosh(x))",
                                  "fmod(x, 0.3)",
                                  "fmod(7, x)",
                                  "x - floor(3*x)/3",
                                  "select(x < 0.7, sqrt(-x), log(x))",
                                  "(sinh(x) < cosh(x)) + exp(x)",
                                  "exp(x^2)*erfc(x)"};
  for (const std::string& name : exact::function_names()) {
    if (exact::parse_expression(name).over_rows()) continue;
    const bool binary = name == "min" || name == "max" || exact::parse_expression(name).arity > 1;
    if (!binary && !exact::Screen(exact::parse_expression(name)).at({0.75}).is_unknown()) all.push_back(name);
  }
  return all;
}

testing::AssertionResult holds(exact::Interval<double> bounds, const BigFloat& f) {
  const bool inside = bounds.is_unknown() || (isnan(f) ? true : f >= bounds.lo && f <= bounds.hi);
  if (inside) return testing::AssertionSuccess();
  return testing::AssertionFailure() << std::hexfloat << f.to_double() << " is outside " << bounds.lo << ", "
                                     << bounds.hi;
}

TEST(Screen, BoundsHoldMpfrsValue) {
  std::mt19937 random(5);
  for (const std::string& text : functions_to_try()) {
    const exact::Expression function = exact::parse_expression(text);
    exact::Screen screen(function);
    std::vector<Bits> inputs = edge_operands(Type::fp16);
    while (inputs.size() < 300) inputs.push_back(random_operand(Type::fp16, random));
    int known = 0;
    for (const Bits bits : inputs) {
      const double x = kFp16.to_double(bits);
      const exact::Interval<double> bounds = screen.at({x});
      if (bounds.is_unknown()) continue;
      ++known;
      ASSERT_TRUE(holds(bounds, approximate(function, x, 100))) << text << " at " << x;
      ASSERT_EQ(bounds.is_nan(), kFp32.is_nan(decide(function, kFp32, {x}).want)) << text << " at " << x;
    }
    EXPECT_GT(known, 250) << text;
  }
}

TEST(Screen, ABlockOfInputsHasTheBoundsOfEachAlone) {
  std::vector<std::string> functions = functions_to_try();
  functions.insert(functions.end(),
                   {"x/y", "x*y", "x - y", "1/x", "(x/3 + y)*(y/7 - x)/(x + 0.1)", "-sin(x*y)/x", "pow"});
  std::mt19937 random(7);
  for (const Type type : {Type::fp32, Type::fp16, Type::bf16, Type::e4m3}) {
    const Format format = format_of(type);
    std::array<std::vector<Bits>, 2> in = operand_pairs(type, 900, random);
    in[0].insert(in[0].end(), 777, format.one() + 1);
    while (in[1].size() < in[0].size()) in[1].push_back(random_operand(type, random));
    std::vector<double> lo(in[0].size());
    std::vector<double> hi(lo.size());
    for (const std::string& text : functions) {
      exact::Screen screen(exact::parse_expression(text));
      if (screen.function().nodes.back().is_special()) continue;
      on_every_simd_target([&] {
        screen.at_each(format, {in[0], in[1]}, lo.data(), hi.data());
        for (size_t i = 0; i < lo.size(); ++i) {
          const exact::Interval<double> alone = screen.at(exact::point_of(format, {in[0][i], in[1][i]}));
          const bool same = alone.is_nan()
                                ? std::isnan(lo[i]) && std::isnan(hi[i])
                                : lo[i] == alone.lo && hi[i] == alone.hi &&
                                      (!alone.is_point() || std::signbit(lo[i]) == std::signbit(alone.lo));
          ASSERT_TRUE(same) << text << " in " << name_of(type) << " at " << std::hex << in[0][i] << ","
                            << in[1][i];
        }
      });
    }
  }
}

TEST(Screen, AModelStaysWithinItsErrorOfMpfr) {
  std::mt19937 random(6);
  for (const std::string& text : functions_to_try()) {
    const exact::Expression function = exact::parse_expression(text);
    exact::Screen screen(function);
    int tight = 0;
    for (int i = 0; i < 40; ++i) {
      const double centre = std::ldexp(1 + random() % 1024 / 1024.0, static_cast<int>(random() % 8) - 4) *
                            (i % 4 == 0 ? -1 : 1);
      const double radius = std::ldexp(centre, -2 - static_cast<int>(random() % 14));
      const exact::Segment segment = i % 3 == 0 ? screen.over_widely(centre - radius, centre + radius)
                                                : screen.over(centre - radius, centre + radius);
      for (const double t : {-1.0, -0.625, 0.0, 0.375, 1.0}) {
        const BigFloat f = approximate(function, centre + radius * t, 100);
        ASSERT_TRUE(holds(segment.bounds, f)) << text << " around " << centre;
        if (!segment.model.known() || isnan(f)) continue;
        BigFloat p(0, 200);
        for (int k = exact::TaylorModel::kDegree; k >= 0; --k) {
          mpfr_mul_d(p.get(), p.get(), t, MPFR_RNDN);
          mpfr_add_d(p.get(), p.get(), segment.model.c[k], MPFR_RNDN);
        }
        mpfr_sub(p.get(), p.get(), f.get(), MPFR_RNDN);
        ASSERT_LE(std::abs(p.to_double()), segment.model.error + std::abs(f.to_double()) * 0x1p-99)
            << text << " around " << centre;
      }
      tight += segment.model.error < std::abs(segment.model.c[0]) * 0x1p-44 ? 1 : 0;
    }
    EXPECT_GT(tight, 2) << text;
  }
}

// MPFR would need hours for these, so the test is that a model serves, and is right.
TEST(Screen, TheWideScreenKeepsTheDigitsThatDoublesLose) {
  for (const auto& [text, x] :
       std::initializer_list<std::pair<const char*, double>>{{"1 - tanh(x)^2", 20},
                                                             {"1 - (sinh(x)/cosh(x))^2", -30},
                                                             {"log(cosh(x))", 0x1p-50},
                                                             {"log(cosh(x))", 1e6},
                                                             {"x - sin(x)", 0x1p-40},
                                                             {"sin(x)/x - 1", 0x1p-40},
                                                             {"sqrt(x^2 + 1) - x", 0x1p60},
                                                             {"log(erfc(x))", 1000},
                                                             {"1/tanh(x) - 1/x", 0x1p-100},
                                                             {"1/sin(x)^2 - 1/x^2", -0x1p-30},
                                                             {"log(x + 1) - log(x)", 0x1p100},
                                                             {"cbrt(x + 1) - cbrt(x)", 0x1p127},
                                                             {"(x + 1)^1.5 - x*sqrt(x)", 0x1p70},
                                                             {"log(1 + exp(x)) - x", 80}}) {
    const exact::Expression function = exact::parse_expression(text);
    exact::Screen screen(function);
    const double radius = std::ldexp(1.0, std::ilogb(x) - 14);
    const exact::TaylorModel model = screen.over_widely(x - radius, x + radius).model;
    const double f = approximate(function, x + radius, 100).to_double();
    EXPECT_TRUE(screen.loses(x)) << text;
    EXPECT_LT(model.error, std::abs(f) * 0x1p-48) << text;
    EXPECT_NEAR(std::accumulate(model.c.rbegin(), model.c.rend(), 0.0), f, std::abs(f) * 0x1p-48) << text;
  }
}

TEST(Screen, KnowsTheSignOfWhatUnderflowsAndTheValueAtWholeTurns) {
  exact::Screen slope(exact::parse_expression("erfc(-x/sqrt(2))/2 + x*exp(-x^2/2)/sqrt(2*pi)"));
  const exact::Interval<double> far_down = slope.over_widely(-0x1p120, -0x1.02p120).bounds;
  EXPECT_TRUE(far_down.is_open() && far_down.hi == 0 && far_down.lo > -0x1p-200);
  exact::Screen wave(exact::parse_expression("cos(x*pi/2)"));
  EXPECT_EQ(wave.over(0x1p30, 0x1p31, 4).bounds.lo, 1);
  EXPECT_LT(wave.over(0x1p30, 0x1p31, 2).bounds.lo, 0);
}

// At x = 3 the first two are 1, and NaN beside it. The third is -0 there, and +0 beside it.
TEST(Screen, DoesNotMissTheOneInputWhereAPowerIsSpecial) {
  for (const char* text : {"log(-x)^(x - 3)", "(x/3)^log(-x)", "(-0)^x"})
    EXPECT_TRUE(exact::Screen(exact::parse_expression(text)).over(2.5, 3.5).bounds.is_unknown()) << text;
}

// tanh(1e30) is just below 1, exp(-1e30) just above 0 and exp(1e30) finite, so each of these is exactly +0.
TEST(Screen, AnOpenEndIsNotTakenForTheValueBesideAZeroOrAnInfinity) {
  for (const char* text : {"tanh(x)^(1/0)", "0^exp(-x)", "atan2(exp(x), 1/0)"}) {
    const exact::Interval<double> f = exact::Screen(exact::parse_expression(text)).at({1e30});
    EXPECT_TRUE(f.is_point() && f.lo == 0 && !f.is_negative()) << text;
  }
}

TEST(Screen, DoesNotModelAcrossAKinkOrAPole) {
  for (const char* text :
       {"max(0, 1e-9 - abs(x - 1.3))", "1/(x - 1.3)", "log(abs(x - 1.3))", "tan(x + 0.27)"}) {
    EXPECT_GT(exact::Screen(exact::parse_expression(text)).over(1.25, 1.375).model.error, 4e-10) << text;
  }
}

TEST(Screen, KnowsTheSideOfAPlateau) {
  EXPECT_LE(exact::Screen(exact::parse_expression("exp")).over(-0x1p-100, -0x1p-99).bounds.hi, 1);
  EXPECT_GE(exact::Screen(exact::parse_expression("exp")).over(0x1p-100, 0x1p-99).bounds.lo, 1);
  EXPECT_LE(exact::Screen(exact::parse_expression("sigmoid")).over(0x1p100, 0x1p101).bounds.hi, 1);
  EXPECT_LE(exact::Screen(exact::parse_expression("cos")).over(0x1p-100, 0x1p-99).bounds.hi, 1);
  // Bounds are open, and sinpi does reach 1.
  EXPECT_GT(exact::Screen(exact::parse_expression("sinpi")).over(0.484375, 0.515625).bounds.hi, 1);
}

TEST(Elementary, RoundsAsMpfrDoesInEveryModeAndFormat) {
  std::mt19937 random(7);
  std::vector<Bits> patterns = edge_operands(Type::fp32);
  // Next to 1 and to 0 the results crowd around representable numbers, so these reach MPFR.
  for (Bits i = 1; i <= 64; ++i)
    patterns.insert(patterns.end(),
                    {kFp32.one() + i, kFp32.one() - i, 0x33000000 + (i << 20U), 0xb3000000 + (i << 20U)});
  while (patterns.size() < 8192) patterns.push_back(random_operand(Type::fp32, random));
  std::vector<float> x(patterns.size());
  std::ranges::transform(patterns, x.begin(), std::bit_cast<float, Bits>);
  for (const bool log : {false, true}) {
    std::vector<double> exact(x.size());
    std::ranges::transform(x, exact.begin(),
                           [&](float v) { return exact::odd_value(log ? mpfr_log : mpfr_exp, v); });
    on_every_simd_target([&] {
      std::vector<double> y(x.size());
      (log ? exact::roundable_log : exact::roundable_exp)(x, y.data());
      for (size_t i = 0; i < x.size(); ++i) {
        for (const Rounding mode : {Rounding::rint, Rounding::floor, Rounding::ceil}) {
          ASSERT_EQ(round_to(kFp32, y[i], mode), round_to(kFp32, exact[i], mode)) << std::hexfloat << x[i];
        }
        // The bound that the margin rests on.
        if (std::abs(x[i]) > 0x1p-30 && std::abs(x[i]) < 100 && std::isnormal(exact[i])) {
          ASSERT_LE(std::abs(y[i] / exact[i] - 1), 0x1p-45) << std::hexfloat << x[i];
        }
      }
    });
  }
}

}  // namespace
}  // namespace ulplab::test
