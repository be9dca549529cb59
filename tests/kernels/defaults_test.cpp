// The built-ins with no parameter given. Their ULP bounds are in checks/.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "kernels/recipe_helpers.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/ir/builder.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

constexpr double kInfty = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

void for_each_default(std::string_view name,
                      const std::function<void(const meter::Candidate&, Format)>& action) {
  for (const char* target : kMainTargets) {
    for (const Type dtype : kDtypes) {
      SCOPED_TRACE(fmt::format("{} in {} on {}", name, name_of(dtype), target));
      action(candidate_of(name, dtype, target), format_of(dtype));
    }
  }
}

void expect_result(const meter::Candidate& candidate, Format format, double x, double y, double want) {
  const Bits got = evaluate(candidate, {round_to(format, x), round_to(format, y)}).got;
  EXPECT_TRUE(std::isnan(want) ? format.is_nan(got) : got == round_to(format, want))
      << "at " << x << ", " << y << " got " << format.to_double(got) << ", not " << want;
}

TEST(Defaults, ZerosInfinitiesAndNanGiveWhatIeeeSays) {
  constexpr std::array kInputs = {0.0, -0.0, kInfty, -kInfty, kNaN};
  const std::map<std::string, std::array<double, 5>> results = {
      {"recip", {kInfty, -kInfty, 0, -0.0, kNaN}},
      {"rsqrt", {kInfty, -kInfty, 0, kNaN, kNaN}},
      {"sqrt", {0, -0.0, kInfty, kNaN, kNaN}},
      {"exp", {1, 1, kInfty, 0, kNaN}},
      {"exp2", {1, 1, kInfty, 0, kNaN}},
      {"expm1", {0, -0.0, kInfty, -1, kNaN}},
      {"log", {-kInfty, -kInfty, kInfty, kNaN, kNaN}},
      {"log2", {-kInfty, -kInfty, kInfty, kNaN, kNaN}},
      {"sinh", {0, -0.0, kInfty, -kInfty, kNaN}},
      {"cosh", {1, 1, kInfty, kInfty, kNaN}},
      {"tanh", {0, -0.0, 1, -1, kNaN}},
      {"sigmoid", {0.5, 0.5, 1, 0, kNaN}},
      {"silu", {0, -0.0, kInfty, -0.0, kNaN}},
      {"erf", {0, -0.0, 1, -1, kNaN}},
      {"gelu", {0, -0.0, kInfty, -0.0, kNaN}},
      {"sin", {0, -0.0, kNaN, kNaN, kNaN}},
      {"cos", {1, 1, kNaN, kNaN, kNaN}}};
  ASSERT_EQ(results.size() + 1, kernels::recipes().size());
  for (const auto& row : results) {
    for_each_default(row.first, [&](const meter::Candidate& candidate, Format format) {
      for (size_t i = 0; i < kInputs.size(); ++i)
        expect_result(candidate, format, kInputs.at(i), 0, row.second.at(i));
    });
  }
}

TEST(Defaults, DivTreatsSpecialOperandsAsTheHostDoes) {
  constexpr std::array kOperands = {0.0, -0.0, 2.0, -2.0, kInfty, -kInfty, kNaN};
  for_each_default("div", [&](const meter::Candidate& candidate, Format format) {
    for (const double a : kOperands) {
      for (const double b : kOperands) expect_result(candidate, format, a, b, a / b);
    }
  });
}

TEST(Defaults, PowersOfTwoAreExactInExp2AndLog2) {
  for (const std::string name : {"exp2", "log2"}) {
    for_each_default(name, [&](const meter::Candidate& candidate, Format format) {
      for (int n = format.ulp_exponent(format.emin()); n <= format.emax; ++n) {
        const double power = power_of_two(n);
        expect_result(candidate, format, name == "exp2" ? n : power, 0, name == "exp2" ? power : n);
      }
    });
  }
}

void expect_near(const meter::Candidate& candidate, Bits x, int64_t distance) {
  const score::Verdict verdict = evaluate(candidate, {x, format_of(candidate.options.dtype).one()}).verdict;
  EXPECT_EQ(verdict.fault, score::Fault::none) << std::hex << x;
  EXPECT_LE(verdict.distance, distance) << std::hex << x;
}

TEST(Defaults, SubnormalInputsAreOrdinaryOnes) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for_each_default(recipe.name, [](const meter::Candidate& candidate, Format format) {
      for (const Bits x : {Bits{1}, Bits{3}, format.min_normal() / 2 + 1, format.min_normal() - 1}) {
        expect_near(candidate, x, 2);
        expect_near(candidate, x | format.sign_bit(), 2);
      }
    });
  }
}

// The last pattern from `inside` toward `outside` whose correctly rounded result passes the test.
Bits last_input(const meter::Candidate& candidate, Bits inside, Bits outside,
                const std::function<bool(Bits)>& test) {
  const Format format = format_of(candidate.options.dtype);
  while (inside + 1 < outside) {
    const Bits middle = inside + (outside - inside) / 2;
    (test(decide(candidate.kernel.function, format, {format.to_double(middle)}).want) ? inside : outside) =
        middle;
  }
  return inside;
}

TEST(Defaults, OverflowComesJustAfterTheLastFiniteResult) {
  for (const char* name : {"exp", "exp2", "expm1", "sinh", "cosh"}) {
    for_each_default(name, [](const meter::Candidate& candidate, Format format) {
      const Bits last =
          last_input(candidate, format.one(), format.infinity(), [&](Bits y) { return format.is_finite(y); });
      expect_near(candidate, last, 2);
      EXPECT_EQ(evaluate(candidate, {last + 1, 0}).got, format.infinity());
    });
  }
}

TEST(Defaults, NegativeTailsPassThroughTheSubnormals) {
  for (const char* name : {"exp", "exp2", "sigmoid", "silu", "gelu"}) {
    for_each_default(name, [](const meter::Candidate& candidate, Format format) {
      for (const Bits size : {format.min_normal(), Bits{20}, Bits{2}}) {
        const Bits x = last_input(candidate, round_to(format, -1), round_to(format, -256),
                                  [&](Bits y) { return format.magnitude(y) >= size; });
        expect_near(candidate, x, size == format.min_normal() ? 4 : 1);
      }
    });
  }
}

TEST(Defaults, FitTheBufferAndComeBackFromTheirFullStrings) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for_each_default(recipe.name, [](const meter::Candidate& candidate, Format /*format*/) {
      EXPECT_TRUE(candidate.cost()->fits) << candidate.cost()->buffer_bytes;
      const meter::Candidate again = request::prepare(candidate.kernel.name(), candidate.options).at(0);
      EXPECT_EQ(again.kernel.name(), candidate.kernel.name());
      EXPECT_TRUE(again.kernel.program == candidate.kernel.program);
    });
  }
}

TEST(Defaults, AreComparedWithTheirOperandsAndTheirResult) {
  const auto difference = [](int minuend, int result) {
    ir::Program program;
    const std::array inputs = {input(program, Type::fp32), input(program, Type::fp32)};
    inputs.at(minuend) - inputs.at(1 - minuend);
    program.result = result;
    return program;
  };
  EXPECT_TRUE(difference(0, 2) == difference(0, 2));
  EXPECT_FALSE(difference(0, 2) == difference(1, 2));
  EXPECT_FALSE(difference(0, 2) == difference(0, 1));
}

TEST(Defaults, UseNoExpLnOrDivOnThe910B) {
  for (const kernels::Recipe& recipe : kernels::recipes())
    EXPECT_TRUE(candidate_of(recipe.name, Type::fp32).assumed().empty()) << recipe.name;
}

TEST(Defaults, WorkOnTheOtherTargets) {
  for (const char* target : {"ascend-310p", "ascend-310b"}) {
    for (const kernels::Recipe& recipe : kernels::recipes()) {
      const meter::Candidate candidate = candidate_of(recipe.name, Type::fp16, target);
      EXPECT_TRUE(quickly_within(0.52, candidate));
      EXPECT_TRUE(candidate_of(recipe.name, Type::fp32, target).cost()->fits)
          << recipe.name << " on " << target;
    }
  }
}

TEST(Defaults, AreRefusedByNameWhereATypeIsMissing) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    const std::string name(recipe.name);
    EXPECT_THAT(error_from([&] { candidate_of(name, Type::bf16, "ascend-310p"); }),
                testing::HasSubstr("ascend-310p has no Cast from bf16"));
    EXPECT_THAT(error_from([&] { candidate_of(name + ":compute=bf16", Type::bf16); }),
                testing::HasSubstr("ascend-910b has no "));
  }
}

}  // namespace
}  // namespace ulplab::test
