#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "kernels/recipe_helpers.h"
#include "ulplab/exact/oracle.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

constexpr std::array kWithTables = {"exp",  "exp2",    "expm1", "log", "log2",
                                    "tanh", "sigmoid", "silu",  "erf", "gelu"};

std::vector<size_t> table_sizes(const meter::Candidate& candidate) {
  std::vector<size_t> sizes;
  for (const lower::Step& step : candidate.lowered().steps) {
    if (step.instruction == "Gather") sizes.push_back(step.entries.size());
  }
  return sizes;
}

TEST(Native, IsRightInOrdinaryRangesAndGuardedEverywhere) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    if (is_circular(recipe.name)) continue;
    const std::string native = std::string(recipe.name) + ":method=native";
    const meter::Candidate plain = candidate_of(native, Type::fp16);
    EXPECT_EQ(plain.kernel.parameter("guard"), "off");
    EXPECT_FALSE(plain.assumed().empty()) << native;
    EXPECT_TRUE(quickly_within(0.52, plain, "0.25:4"));
    for (const char* target : {"ascend-910b", "ascend-950"})
      EXPECT_TRUE(quickly_within(0.52, candidate_of(native + ",guard=on", Type::bf16, target)));
  }
}

TEST(Native, ThePlainFormulasCancelNearZero) {
  for (const std::string name : {"expm1", "sinh", "tanh", "erf"})
    EXPECT_GT(max_ulp_of(name + ":method=native", Type::fp32, "1e-5:1e-4"), 1000) << name;
}

TEST(TableMethod, IsAccurateAtEverySize) {
  for (const std::string name : kWithTables) {
    for (const int bits : {1, 5, 10}) {
      const std::string kernel = fmt::format("{}:method=table,table_bits={}", name, bits);
      EXPECT_TRUE(quickly_within(0.52, candidate_of(kernel, Type::fp16)));
    }
    EXPECT_TRUE(quickly_within(name == "gelu" ? 8 : 3, candidate_of(name + ":method=table", Type::fp32)));
  }
}

TEST(TableMethod, ALargerOneLowersTheDegree) {
  for (const std::string name : {"exp", "log", "erf"}) {
    const auto degree = [&](int bits) {
      const std::string kernel = fmt::format("{}:method=table,table_bits={}", name, bits);
      return std::stoi(candidate_of(kernel, Type::fp32).kernel.parameter("degree"));
    };
    EXPECT_LT(degree(8), degree(3)) << name;
  }
}

TEST(TableMethod, HasAtMostTheCellsAskedForAndIsCostedAsGather) {
  for (const std::string name : kWithTables) {
    for (const char* method : {"table", "linear"}) {
      const std::string kernel = fmt::format("{}:method={},table_bits=6", name, method);
      const std::vector<size_t> sizes = table_sizes(candidate_of(kernel, Type::fp32));
      EXPECT_THAT(sizes, testing::AllOf(testing::Not(testing::IsEmpty()),
                                        testing::Each(testing::AllOf(testing::Gt(32), testing::Le(65)))))
          << kernel;
    }
  }
}

// A chord over a step h is off by h^2 |f''| / 8 at the most, and nearly that where f'' is largest.
TEST(LinearMethod, HasTheErrorOfAChord) {
  struct Row {
    std::string name;
    std::string range;
    double step;  // of 64 cells
    double curvature;
  };
  const std::vector<Row> rows = {{"exp", "0:1", 1.0 / 64, std::numbers::e},
                                 {"expm1", "0:1", 1.0 / 64, std::numbers::e},
                                 {"log", "1:1.5", 1.0 / 128, 1},
                                 {"log2", "1:1.5", 1.0 / 128, std::numbers::log2e},
                                 {"tanh", "0:4", 1.0 / 16, 0.7699},
                                 {"sigmoid", "0:4", 1.0 / 16, 0.09623},
                                 {"erf", "0:2", 1.0 / 32, 0.9679}};
  for (const Row& row : rows) {
    const std::string kernel = fmt::format("{}:method=linear,table_bits=6,domain={}", row.name,
                                           std::string(row.range).replace(1, 1, ".."));
    const double chord = row.step * row.step * row.curvature / 8;
    EXPECT_NEAR(accuracy_of(kernel, Type::fp32, row.range).peaks[score::kAbsolute].error, chord, 0.04 * chord)
        << kernel;
  }
}

TEST(LinearMethod, HasNoFaultOverEveryInput) {
  for (const std::string name : kWithTables)
    EXPECT_EQ(accuracy_of(name + ":method=linear", Type::fp16).fault_count(), 0) << name;
}

// Each operation rounded once, from MPFR or from a double that rounds as the exact result does.
struct Model {
  Format format;

  double round(double x) const { return format.to_double(round_to(format, x)); }
  double add(double a, double b) const { return round(odd_sum(a, round(b))); }
  double times(double a, double b) const { return round(a * round(b)); }
  double over(double a, double b) const { return round(a / b); }
  double exp(double x) const { return round(exact::odd_value(mpfr_exp, x)); }

  double vendor(const std::string& name, double x) const {
    using std::numbers::ln2;
    if (name == "sinh") return add(exp(add(x, -ln2)), -exp(add(-x, -ln2)));
    if (name == "cosh") return add(exp(add(x, -ln2)), over(0.25, exp(add(x, -ln2))));
    if (name == "sigmoid") return over(1, add(exp(-x), 1));
    if (name == "log2") return times(round(exact::odd_value(mpfr_log, x)), std::numbers::log2e);
    const double e = exp(2 * std::clamp(x, round(-8.8), round(8.8)));
    return over(add(e, -1), add(e, 1));
  }
};

TEST(Vendor, GivesTheBitsOfTheLibrarysFormulas) {
  const std::map<std::string, bool> widens = {
      {"sinh", true}, {"cosh", true}, {"tanh", true}, {"sigmoid", false}, {"log2", true}};
  for (const auto& [name, in_fp32] : widens) {
    for (const Type dtype : {Type::fp16, Type::fp32}) {
      const Type compute = in_fp32 ? Type::fp32 : dtype;
      const meter::Candidate candidate = candidate_of(name + ":method=vendor", dtype);
      EXPECT_EQ(candidate.kernel.parameter("compute"), name_of(compute));
      const Format format = format_of(dtype);
      for (Bits pattern = 0; pattern < 0x10000; pattern += 8) {
        const std::array<Bits, 1> x = {dtype == Type::fp16 ? pattern + pattern / 8 % 7 : pattern * 0x10001};
        // The 910B's Cosh narrows with ties away from zero.
        const Bits want = round_to(format, Model{format_of(compute)}.vendor(name, format.to_double(x[0])),
                                   name == "cosh" ? Rounding::round : Rounding::rint);
        ASSERT_EQ(candidate.lowered().trace(x)[candidate.lowered().result], want)
            << name << " at " << std::hex << x[0];
      }
    }
  }
}

TEST(Vendor, ComputesInFp32WhereAskedOrWhereTheTargetMust) {
  EXPECT_EQ(candidate_of("sigmoid:method=vendor", Type::bf16).kernel.parameter("compute"), "fp32");
  EXPECT_EQ(candidate_of("log2:method=vendor,compute=fp32", Type::fp16).kernel.parameter("compute"), "fp32");
}

TEST(Gelu, TheTanhFormIsRightForGeluTanhAndNotForGelu) {
  meter::KernelOptions options = options_for(Type::fp16);
  EXPECT_FALSE(quickly_within(100, request::prepare("gelu:method=tanh", options).at(0), "-4:4"));
  options.function = "gelu_tanh";
  EXPECT_TRUE(quickly_within(0.52, request::prepare("gelu:method=tanh", options).at(0), "-100:100"));
}

}  // namespace
}  // namespace ulplab::test
