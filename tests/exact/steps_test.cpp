// Functions with steps, comparisons and branches, and the named functions that are made of them.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/lab.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/exact/screen.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

struct KnownValue {
  std::string function;
  exact::Point at;
  double value;
};

void expect_values(const std::vector<KnownValue>& rows) {
  for (const KnownValue& row : rows) {
    SCOPED_TRACE(fmt::format("{} at {}, {}", row.function, row.at[0], row.at[1]));
    const exact::Expression function = exact::parse_expression(row.function);
    const Bits expected = round_to(kFp32, row.value);
    EXPECT_EQ(decide(function, kFp32, row.at).want, expected);
    const exact::Interval<double> bounds = exact::Screen(function).at(row.at);
    EXPECT_EQ(score::want_within(kFp32, bounds).value_or(expected), expected);
  }
}

TEST(StepFunctions, AreExactAtTiesZerosAndInfinities) {
  expect_values({
      {"floor", {-0.5}, -1},
      {"floor", {-0.0}, -0.0},
      {"ceil", {-0.5}, -0.0},
      {"trunc", {-0.75}, -0.0},
      {"rint", {2.5}, 2},
      {"rint", {-0.5}, -0.0},
      {"round", {2.5}, 3},
      {"round", {-0.5}, -1},
      {"floor", {-INFINITY}, -INFINITY},
      {"round", {NAN}, NAN},
      {"floor(x * 0.1)", {30}, 3},
      {"rint(x / 0.2)", {0.5}, 2},
      {"floor(log2(x))", {0x1p-140}, -140},
      {"floor(tanh(x))", {1e30}, 0},
      {"ceil(exp(x))", {-1e30}, 1},
      {"round(sigmoid(x))", {-1e-30}, 0},
      {"rint(sigmoid(x))", {1e-30}, 1},
      {"floor(x / 3)", {0x1p100}, 0x1p100 / 3},
      {"sign", {-1e-40}, -1},
      {"sign", {-0.0}, 0},
      {"sign", {INFINITY}, 1},
      {"sign", {NAN}, NAN},
      {"copysign", {3, -0.0}, -3},
      {"copysign", {-0.0, INFINITY}, 0},
      {"fmod", {-7, 3}, -1},
      {"fmod", {-6, -3}, -0.0},
      {"fmod", {0x1p127, 3}, 2},  // 2 to an odd power is 2 modulo 3
      {"fmod", {5, INFINITY}, 5},
      {"fmod", {INFINITY, 5}, NAN},
      {"fmod", {5, 0}, NAN},
      {"fmod(x, 0.1)", {1}, 0},
      {"fmod(x, 2 * pi)", {-7}, -0.7168146928204135},
      {"fmod(x, pi)", {-0.0}, -0.0},
  });
}

TEST(StepFunctions, ComparisonsFollowIeeeAndSelectIgnoresTheOtherBranch) {
  expect_values({
      {"x < y", {-0.0, 0}, 0},
      {"x <= y", {0, -0.0}, 1},
      {"x >= y", {INFINITY, INFINITY}, 1},
      {"x > y", {NAN, 0}, 0},
      {"x == x", {NAN}, 0},
      {"x != x", {NAN}, 1},
      {"exp(x) != exp(x)", {1}, 0},
      {"x + 1 > 2 * y", {2, 1}, 1},
      {"x < inf", {3e38}, 1},
      {"x / 10 == 0.3", {3}, 1},
      {"x * 0.1 < 0.3", {3}, 0},
      {"tanh(x) < 1", {1e30}, 1},
      {"sinh(x) < cosh(x)", {1e30}, 1},
      {"select(x < 0, 0, sqrt(x))", {-1}, 0},
      {"select(x < 0, 0, x)", {-0.0}, -0.0},
      {"select(x < 0, 0, x)", {NAN}, NAN},
      {"select(x == 0, 1, sin(x) / x)", {0}, 1},
      {"select(x, -0, 0)", {-2}, -0.0},
      {"select(x > 0, 1, 1 / (exp(log(-x + 4)) + x - 4))", {1}, 1},  // no precision bounds that branch
      {"log(select(x > 0, cosh(x), 1))", {1e30}, 1e30},
      {"select", {0, 2, 3}, 3},
      {"x * y + z - w", {2, 3, 4, 5}, 5},
  });
}

// The finite values are mpmath's.
TEST(StepFunctions, NamedFunctionsTakeTheirLimits) {
  expect_values({
      {"mish", {1}, 0.86509838826731035},
      {"mish", {-INFINITY}, -0.0},
      {"mish", {-1e30}, -0.0},
      {"mish", {INFINITY}, INFINITY},
      {"mish", {-0.0}, -0.0},
      {"elu", {-1}, -0.63212055882855768},
      {"elu", {-0.0}, -0.0},
      {"elu", {-INFINITY}, -1},
      {"elu", {INFINITY}, INFINITY},
      {"logsigmoid", {2}, -0.1269280110429725},
      {"logsigmoid", {INFINITY}, -0.0},
      {"logsigmoid", {-INFINITY}, -INFINITY},
      {"logaddexp", {1, 2}, 2.3132616875182228},
      {"logaddexp", {3e38, 3e38}, 3e38},
      {"logaddexp", {INFINITY, INFINITY}, INFINITY},
      {"logaddexp", {-INFINITY, INFINITY}, INFINITY},
      {"logaddexp", {-INFINITY, -INFINITY}, -INFINITY},
      {"logaddexp", {-INFINITY, 5}, 5},
      {"logaddexp", {NAN, INFINITY}, NAN},
  });
}

TEST(StepFunctions, TheScreensRemainderIsTheCLibrarys) {
  std::mt19937_64 random(21);
  exact::Screen screen(exact::parse_expression("fmod"));
  for (int i = 0; i < 20000; ++i) {
    const auto draw = [&] {
      return i % 2 == 0 ? std::bit_cast<double>(random()) : kFp32.to_double(static_cast<Bits>(random()));
    };
    const double a = draw();
    const double b = draw();
    if (std::isnan(std::fmod(a, b))) continue;
    ASSERT_EQ(std::bit_cast<uint64_t>(screen.at({a, b}).lo), std::bit_cast<uint64_t>(std::fmod(a, b)))
        << a << ", " << b;
  }
}

TEST(StepFunctions, ASweepAcrossThemAgreesWithMpfr) {
  for (const std::string function :
       {"floor", "rint(x * 127)", "round(x / 3)", "x - trunc(x)", "fmod(x, 3)", "fmod(-x, pi)",
        "select(x < 3, 0, x)", "select(x >= 3, log(x - 2), sqrt(3 - x))", "sinpi(2 * ceil(x))",
        "(x > 3) * exp(-x)"}) {
    meter::KernelOptions options = options_for(Type::fp32);
    options.function = function;
    const meter::Candidate candidate = request::prepare_one("sqrt:method=native", options);
    for (const std::string range : {"2.9999:3.0001", "4000.4:4000.6", "8388400:8389000"}) {
      meter::Coverage coverage{{range}};
      const score::Accuracy screened = measure(candidate, coverage).accuracy;
      coverage.mpfr_only = true;
      const score::Accuracy exactly = measure(candidate, coverage).accuracy;
      SCOPED_TRACE(fmt::format("{} over {}", function, range));
      EXPECT_EQ(screened.distance, exactly.distance);
      EXPECT_EQ(screened.faults, exactly.faults);
      EXPECT_NEAR(screened.peaks[score::kAbsolute].error, exactly.peaks[score::kAbsolute].error, 1e-9);
    }
  }
}

TEST(StepFunctions, MistakesInComparisonsGetAdvice) {
  const auto error = [](const std::string& text) {
    return error_from([&] { exact::parse_expression(text); });
  };
  EXPECT_THAT(error("0 < x < 1"), testing::HasSubstr("(0 < x) * (x < 1)"));
  EXPECT_THAT(error("select(x = 0, 1, x)"), testing::HasSubstr("write =="));
  EXPECT_THAT(error("x > 0 ? x : 0"), testing::HasSubstr("select(c, a, b)"));
  EXPECT_THAT(error("select(x, 1)"), testing::HasSubstr("takes 3 arguments"));
}

}  // namespace
}  // namespace ulplab::test
