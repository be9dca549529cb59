// The lean methods, the separate guards and the Newton steps of higher order.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "kernels/recipe_helpers.h"
#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

constexpr std::array kLeanKernels = {"expm1:method=lean", "sinh:method=lean",    "cosh:method=lean",
                                     "tanh:method=lean",  "sigmoid:method=lean", "silu:method=lean",
                                     "gelu:method=lean",  "erf:method=rational", "tanh:method=rational"};

int64_t cycles_in(const std::string& kernel, Type dtype) {
  return candidate_of(kernel, dtype).cost()->cycles;
}

uint64_t digest_in(const std::string& kernel, Type dtype) {
  return measure(candidate_of(kernel, dtype), {.digest = true}).digest;
}

TEST(Lean, DefaultsAreWithinOneUlpAndCheaperOnEveryTarget) {
  for (const std::string& target : target::builtin_target_names()) {
    if (target.starts_with("tt-")) continue;  // it flushes, and chips_test.cpp has it
    for (const std::string kernel : kLeanKernels) {
      SCOPED_TRACE(fmt::format("{} on {}", kernel, target));
      for (const Type dtype : {Type::fp16, Type::bf16}) {
        if (target == "ascend-310p" && dtype == Type::bf16) {
          EXPECT_THAT(error_from([&] { candidate_of(kernel, dtype, target); }),
                      HasSubstr("ascend-310p has no"));
          continue;
        }
        const meter::Candidate lean = candidate_of(kernel, dtype, target);
        EXPECT_TRUE(stays_within(1, lean, {.at_bounds = true}));
        if (!target.starts_with("ascend")) continue;  // Exp is software there
        EXPECT_LT(lean.cost()->cycles, candidate_of(lean.kernel.source, dtype, target).cost()->cycles);
      }
    }
  }
}

TEST(Lean, EachGuardCostsCyclesAndMendsItsOwnInputs) {
  struct Row {
    std::string kernel;
    std::string guard;
    Type dtype;
    std::string mended;
    std::string right_anyway;
  };
  const std::vector<Row> rows = {{"silu:method=lean", "clamp", Type::bf16, "-inf:-1000", "-1000:inf"},
                                 {"silu:method=lean", "guard_exp", Type::bf16, "-95:-89", "-88:inf"},
                                 {"sigmoid:method=lean", "guard_exp", Type::bf16, "-91:-89", "-87:inf"},
                                 {"sinh:method=lean", "guard_exp", Type::bf16, "88.5:89", "-87:88"},
                                 {"cosh:method=lean", "guard_exp", Type::bf16, "88.5:89", "-87:88"},
                                 {"sinh:method=lean", "near_zero", Type::bf16, "0:1e-6", "0.01:inf"},
                                 {"tanh:method=lean", "near_zero", Type::bf16, "0:1e-6", "0.01:inf"},
                                 {"expm1:method=lean", "near_zero", Type::bf16, "0:1e-6", "0.01:inf"},
                                 {"gelu:method=lean", "clamp", Type::fp16, "1000:inf", "-1000:1000"},
                                 {"erf:method=rational", "clamp", Type::fp16, "4:100", "-2:2"}};
  for (const Row& row : rows) {
    const std::string without = fmt::format("{},{}=off", row.kernel, row.guard);
    SCOPED_TRACE(without);
    EXPECT_LT(cycles_in(without, row.dtype), cycles_in(row.kernel, row.dtype));
    EXPECT_TRUE(quickly_within(1, candidate_of(without, row.dtype), row.right_anyway));
    EXPECT_FALSE(quickly_within(1, candidate_of(without, row.dtype), row.mended));
  }
}

TEST(Lean, NarrowGuardsGiveTheSameBitsForFewerCycles) {
  for (const std::string kernel :
       {"sinh:method=lean", "tanh:method=lean", "silu:method=lean", "erf:method=rational"}) {
    const std::string wide = kernel + ",guard_type=wide";
    for (const Type dtype : {Type::fp16, Type::bf16})
      EXPECT_EQ(digest_in(kernel, dtype), digest_in(wide, dtype)) << kernel;
    EXPECT_LT(cycles_in(kernel, Type::fp16), cycles_in(wide, Type::fp16)) << kernel;
  }
  EXPECT_LT(cycles_in("sinh:method=lean", Type::bf16),
            cycles_in("sinh:method=lean,guard_type=wide", Type::bf16));
}

TEST(Lean, AHigherDegreeIsNeverMuchWorseAndADomainNeverDearer) {
  for (const std::string kernel :
       {"expm1:method=lean,near_zero=rational", "sinh:method=lean", "tanh:method=lean,near_zero=rational",
        "gelu:method=lean,tail=log", "gelu:method=lean,tail=rational", "erf:method=rational"}) {
    for (const int degree : {6, 9, 24})
      EXPECT_TRUE(
          quickly_within(0.55, candidate_of(fmt::format("{},degree={}", kernel, degree), Type::fp16)));
    const meter::Candidate narrow = candidate_of(kernel + ",domain=1..2", Type::fp16);
    EXPECT_TRUE(quickly_within(1, narrow, "1:2"));
    EXPECT_LT(narrow.cost()->cycles, cycles_in(kernel, Type::fp16)) << kernel;
  }
}

TEST(Lean, ParametersOfOtherMethodsAreRefused) {
  const auto error = [](const char* kernel) { return error_from([&] { candidate_of(kernel, Type::fp32); }); };
  EXPECT_THAT(error("sinh:near_zero=off"), HasSubstr("near_zero has no effect"));
  EXPECT_THAT(error("sinh:method=lean,guard=off"), HasSubstr("guard has no effect"));
  EXPECT_THAT(error("sinh:method=lean,guard_type=wide"), HasSubstr("guard_type has no effect"));
  EXPECT_THAT(error("exp:method=lean"), HasSubstr("unknown method"));
  EXPECT_THAT(error("exp:guard=scale"), HasSubstr("unknown guard"));
}

TEST(Lean, WorksInKernelFilesAndInExplain) {
  const Folder folder;
  const std::string file =
      folder.write("own.ulp", "kernel own(x) ~ sinh(x)\nreturn lib.sinh(x, method=lean)\n");
  EXPECT_EQ(digest_in(file + ":compute=bf16", Type::bf16), digest_in("sinh:method=lean", Type::bf16));
  for (const std::string kernel : kLeanKernels) {
    for (const auto& result : json_from({"explain", kernel, "0.001", "-3", "--dtype", "bf16"}).at("results"))
      EXPECT_LE(std::abs(result.at("error").at("total").get<double>()), 1) << kernel;
  }
}

// With e = 1 - x*y, a step of order n leaves e^n of a reciprocal. For the root, e is twice the error, and the
// series of 1/sqrt(1 - e) goes on with 5/16 e^3 + 35/128 e^4.
TEST(HigherOrder, AStepLeavesTheFirstTermThatItOmits) {
  for (const std::string name : {"recip", "rsqrt", "sqrt"}) {
    const auto error = [&](const std::string& rest) {
      return accuracy_of(fmt::format("{}:seed=3x8,{}", name, rest), Type::fp32, "1:4")
          .peaks[score::kRelative]
          .error;
    };
    const double e = error("steps=0") * (name == "recip" ? 1 : 2);
    EXPECT_NEAR(error("steps=1,form=cubic") / std::pow(e, 3) / (name == "recip" ? 1 : 5.0 / 16), 1, 0.2)
        << name;
    EXPECT_NEAR(error("steps=1,form=quartic") / std::pow(e, 4) / (name == "recip" ? 1 : 35.0 / 128), 1, 0.2)
        << name;
  }
}

TEST(HigherOrder, DefaultStepsAreEnoughOnEveryTarget) {
  for (const std::string& target : target::builtin_target_names()) {
    for (const std::string name : {"recip", "rsqrt", "sqrt", "div"}) {
      const std::string seeds = target.starts_with("tt-") ? "magic" : "table+magic";
      for (const meter::Candidate& candidate : request::prepare(
               fmt::format("{}:form=cubic+quartic,seed={}", name, seeds), options_for(Type::fp32, target)))
        EXPECT_TRUE(quickly_within(2, candidate)) << target;
    }
  }
}

TEST(NewtonGuards, SpecialsAndScaleEachWorkAlone) {
  for (const std::string name : {"recip", "rsqrt", "sqrt", "div"}) {
    SCOPED_TRACE(name);
    // The magic seed needs both guards.
    const auto with = [&](const char* guard) {
      return candidate_of(name + ":seed=magic,guard=" + guard, Type::bf16);
    };
    const auto at_zero = [](const meter::Candidate& candidate) {
      return evaluate(candidate, {0, 0}).verdict.fault;
    };
    EXPECT_TRUE(quickly_within(0.52, with("scale"), "1e-40:1e-38"));
    EXPECT_FALSE(quickly_within(0.52, with("specials"), "1e-40:1e-38"));
    EXPECT_EQ(at_zero(with("specials")), score::Fault::none);
    EXPECT_FALSE(quickly_within(0.52, with("scale")));
    for (const char* guard : {"specials", "scale"})
      EXPECT_LT(with(guard).cost()->cycles, with("on").cost()->cycles);
  }
  EXPECT_TRUE(quickly_within(0.52, candidate_of("sqrt:guard=specials", Type::fp16)));
  EXPECT_TRUE(quickly_within(0.52, candidate_of("div:guard=scale", Type::bf16), "-3e38:-1e-40"));
}

}  // namespace
}  // namespace ulplab::test
