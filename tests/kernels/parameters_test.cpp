#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "kernels/recipe_helpers.h"
#include "ulplab/base/text.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/setting.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

constexpr std::array kPolynomials = {"exp",  "exp2", "expm1",   "log",  "log2", "sinh",
                                     "cosh", "tanh", "sigmoid", "silu", "erf",  "gelu"};
constexpr std::array kDividing = {"recip", "rsqrt", "sqrt", "div", "tanh", "sigmoid", "silu", "gelu"};

int parameter_of(const std::string& kernel, Type dtype, std::string_view name) {
  return std::stoi(candidate_of(kernel, dtype).kernel.parameter(name));
}

TEST(Domains, NarrowOnesAreCheaperAndStillRight) {
  struct Row {
    std::string name;
    double fp32_bound;
    std::vector<std::string> ranges;
  };
  const std::vector<Row> rows = {{"recip", 1.5, {"1:2", "-100:-0.5"}},
                                 {"rsqrt", 1.5, {"1:4"}},
                                 {"sqrt", 1, {"1:4"}},
                                 {"div", 2.5, {"1:2"}},
                                 {"exp", 1, {"0:1", "-0.25:0.25", "-8:8", "0.001:0.002"}},
                                 {"exp2", 1, {"-0.5:0.5", "0:1", "-10:10"}},
                                 {"expm1", 2, {"-0.5:1", "1:5", "-8:-2"}},
                                 {"log", 1, {"0.75:1.5", "1:100", "0.999:1.001"}},
                                 {"log2", 2, {"0.75:1.5", "1:100"}},
                                 {"sinh", 2, {"-1:1", "1:10"}},
                                 {"cosh", 2, {"-1:1", "1:10"}},
                                 {"tanh", 2.5, {"-0.5:0.5", "1:4", "-3:-0.25"}},
                                 {"sigmoid", 4, {"-1:1", "-8:8", "0:20", "-9:-2"}},
                                 {"silu", 4, {"-1:1", "-8:8", "0:20", "-9:-2"}},
                                 {"erf", 2, {"-1:1", "-2:2", "1.5:2.5", "5:6"}},
                                 {"gelu", 8, {"-1:1", "-4:4", "0:100", "-5:-4"}},
                                 {"sin", 2, {"-1:1", "0:1.25", "-2.5:2.5"}},
                                 {"cos", 2, {"-1:1", "0:1.5"}}};
  for (const Row& row : rows) {
    for (const Type dtype : {Type::fp16, Type::fp32}) {
      const int64_t full = candidate_of(row.name, dtype).cost()->cycles;
      for (const std::string& range : row.ranges) {
        const meter::Candidate narrow =
            candidate_of(row.name + ":domain=" + join(split(range, ":"), ".."), dtype);
        EXPECT_LT(narrow.cost()->cycles, full) << narrow.kernel.name();
        EXPECT_TRUE(quickly_within(dtype == Type::fp32 ? row.fp32_bound : 0.52, narrow, range));
      }
    }
  }
}

TEST(Guard, OffIsCheaperAndFailsOnlyAtTheEnds) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    const meter::Candidate guarded = candidate_of(recipe.name, Type::bf16);
    const meter::Candidate bare = candidate_of(std::string(recipe.name) + ":guard=off", Type::bf16);
    SCOPED_TRACE(recipe.name);
    EXPECT_LT(bare.cost()->cycles, guarded.cost()->cycles);
    EXPECT_TRUE(quickly_within(0.52, bare, "0.01:2"));
    EXPECT_GT(measure(bare, quick_coverage(bare)).accuracy.fault_count(), 0);
  }
}

TEST(Degree, TheDefaultIsNoHigherThanItNeedsToBe) {
  for (const std::string name : kPolynomials) {
    const int degree = parameter_of(name, Type::fp32, "degree");
    const std::string lower = fmt::format("{}:degree={}", name, degree - 2);
    EXPECT_GT(max_ulp_of(lower, Type::fp32), 1.2 * max_ulp_of(name, Type::fp32)) << lower;
    EXPECT_LT(candidate_of(lower, Type::fp32).cost()->cycles, candidate_of(name, Type::fp32).cost()->cycles)
        << lower;
  }
}

TEST(FitParameter, RemezBeatsTaylorAtOneDegreeAndTaylorCatchesUp) {
  for (const std::string name : kPolynomials) {
    EXPECT_LT(max_ulp_of(name + ":degree=4", Type::fp32, "0.125:4"),
              max_ulp_of(name + ":degree=4,fit=taylor", Type::fp32, "0.125:4"))
        << name;
    EXPECT_TRUE(quickly_within(0.52, candidate_of(name + ":fit=taylor", Type::fp16)));
  }
}

TEST(FitParameter, TaylorHasTheTextbookCoefficients) {
  const auto at_half = [](const std::string& kernel) {
    const meter::Candidate candidate = candidate_of(kernel + ",fit=taylor", Type::fp32);
    return kFp32.to_double(evaluate(candidate, {round_to(kFp32, 0.5), 0}).got);
  };
  const double x = 0.5;
  EXPECT_NEAR(at_half("exp:domain=0..1,degree=3"), 1 + x + x * x / 2 + x * x * x / 6, 2e-7);
  EXPECT_NEAR(at_half("sinh:domain=0..1,degree=3"), x + x * x * x / 6, 1e-7);
  EXPECT_NEAR(at_half("cosh:domain=0..1,degree=2"), 1 + x * x / 2, 1e-7);
  EXPECT_NEAR(at_half("tanh:domain=0..0.5,degree=5"), x - x * x * x / 3 + 2 * x * x * x * x * x / 15, 1e-7);
  EXPECT_NEAR(at_half("sigmoid:domain=0..1,degree=3"), 0.5 + x / 4 - x * x * x / 48, 1e-7);
}

TEST(Scheme, EstrinIsAnotherProgramOfLikeAccuracy) {
  for (const std::string name : kPolynomials) {
    const meter::Candidate estrin = candidate_of(name + ":scheme=estrin", Type::fp32);
    const auto operands = [](const ir::Instruction& instruction) { return instruction.operands; };
    EXPECT_FALSE(std::ranges::equal(estrin.kernel.program.instructions,
                                    candidate_of(name, Type::fp32).kernel.program.instructions, {}, operands,
                                    operands))
        << name;
    EXPECT_TRUE(quickly_within(max_ulp_of(name, Type::fp32) + 1.5, estrin));
    EXPECT_TRUE(quickly_within(0.52, candidate_of(name + ":scheme=estrin", Type::fp16)));
  }
}

TEST(Seeds, EveryKindReachesTheBoundAtItsDefaultSteps) {
  for (const std::string name : kDividing) {
    for (const char* rest : {":seed=magic", ":seed=4x5", ":seed=12x14", ":form=classic"})
      EXPECT_TRUE(quickly_within(0.52, candidate_of(name + rest, Type::fp16)));
    const auto steps = [&](const char* seed) {
      return parameter_of(name + ":seed=" + seed, Type::fp32, "steps");
    };
    EXPECT_GT(steps("magic"), steps("table")) << name;
    EXPECT_LT(steps("16x20"), steps("table")) << name;
  }
}

TEST(Steps, EachOneCutsTheError) {
  for (const std::string name : kDividing) {
    const auto error = [&](int steps) {
      return max_ulp_of(fmt::format("{}:steps={}", name, steps), Type::fp32, "0.75:4");
    };
    EXPECT_GT(error(0), 100 * error(1)) << name;
    EXPECT_GT(error(1), 5 * error(2)) << name;
  }
}

TEST(Compute, SixteenBitArithmeticHasNoFault) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    const std::string name(recipe.name);
    const double bound = name == "gelu" ? 4 : 2.5;
    const std::string range = is_circular(name) ? "-16:16" : "";
    for (const char* target : {"ascend-910b", "ascend-950", "ascend-310p"})
      EXPECT_TRUE(quickly_within(bound, candidate_of(name + ":compute=fp16", Type::fp16, target), range));
    EXPECT_TRUE(quickly_within(bound, candidate_of(name + ":compute=bf16", Type::bf16, "textbook"), range));
  }
}

TEST(Parameters, PastALimitOrOfNoUseAreRefused) {
  const auto error = [](const char* kernel) { return error_from([&] { candidate_of(kernel, Type::fp16); }); };
  EXPECT_THAT(error("exp:method=table,table_bits=11"), HasSubstr("from 1 to 10"));
  EXPECT_THAT(error("gelu:degree=25"), HasSubstr("from 1 to 24"));
  EXPECT_THAT(error("tanh:steps=9"), HasSubstr("from 0 to 8"));
  EXPECT_THAT(error("exp:table_bits=4"), HasSubstr("table_bits has no effect"));
  EXPECT_THAT(error("exp:method=linear,degree=2"), HasSubstr("degree has no effect"));
  EXPECT_THAT(error("exp:method=vendor"), HasSubstr("unknown method"));
  EXPECT_THAT(error("erf:compute=bf16"), HasSubstr("needs dtype = \"bf16\""));
}

std::string random_value(const kernels::Parameter& parameter, std::mt19937& random) {
  const auto one_of = [&](const std::vector<std::string>& words) { return words[random() % words.size()]; };
  switch (parameter.kind) {
    case kernels::Parameter::Kind::integer: {
      // High degrees are slow to fit, so they come up less often.
      const int most = random() % 8 == 0 ? parameter.most : std::min(parameter.most, 10);
      return std::to_string(parameter.least + random() % (most - parameter.least + 1));
    }
    case kernels::Parameter::Kind::seed: return one_of({"table", "magic", "1x1", "6x7", "12x23"});
    case kernels::Parameter::Kind::domain: {
      const std::vector<std::string> ends = {"-inf",   "-1e30", "-200",  "-20",  "-3",   "-1", "-0.25",
                                             "-1e-30", "0",     "1e-40", "1e-4", "0.75", "1",  "1.001",
                                             "2",      "9",     "100",   "1e30", "inf"};
      const size_t lo = random() % (ends.size() - 1);
      return ends[lo] + ".." + ends[lo + 1 + random() % (ends.size() - 1 - lo)];
    }
    default: return one_of(parameter.words);
  }
}

// Anything but an Error escapes, and fails the test.
TEST(Parameters, AnyCombinationBuildsOrNamesWhatIsMissing) {
  std::mt19937 random(1);
  std::vector<std::shared_ptr<const target::Target>> targets;
  for (const std::string& name : target::builtin_target_names())
    targets.push_back(options_for(Type::fp32, name).target);
  int built = 0;
  for (int round = 0; round < 720; ++round) {
    const kernels::Recipe& recipe = kernels::recipes()[round % kernels::recipes().size()];
    const meter::KernelOptions options{kDtypes.at(random() % kDtypes.size()),
                                       targets[random() % targets.size()]};
    kernels::Parameters given;
    for (const kernels::Parameter& parameter : recipe.parameters) {
      if (random() % 3 != 0) given[parameter.name] = random_value(parameter, random);
    }
    if (given.contains("compute")) given["compute"] = name_of(options.dtype);
    SCOPED_TRACE(fmt::format("{} {} {}", recipe.name, name_of(options.dtype), testing::PrintToString(given)));
    const std::string error = error_from([&] {
      const kernels::Kernel kernel = build_recipe(recipe, given, *options.target, options.dtype);
      const meter::Candidate candidate = prepare(kernel, options);
      EXPECT_EQ(request::prepare(kernel.name(), options).at(0).cost()->cycles, candidate.cost()->cycles);
      ++built;
    });
    EXPECT_THAT(error, testing::AnyOf("", HasSubstr(options.target->name + " has no "),
                                      HasSubstr("lower the degree"), HasSubstr("narrow the domain")));
  }
  EXPECT_GT(built, 450);
}

// Whatever the method, a guarded kernel makes no NaN or infinity of its own inside its domain.
TEST(Parameters, AnyGuardedMethodHoldsOverAnyDomain) {
  std::mt19937 random(2);
  for (int round = 0; round < 360; ++round) {
    const kernels::Recipe& recipe =
        *find_named(kernels::recipes(), kPolynomials.at(round % kPolynomials.size()));
    const Type dtype = kDtypes.at(random() % kDtypes.size());
    const meter::KernelOptions options =
        options_for(dtype, dtype == Type::bf16 ? "textbook" : kMainTargets.at(random() % 2));
    kernels::Parameters given = {{"guard", "on"},
                                 {"compute", random() % 2 == 0 ? "fp32" : std::string(name_of(dtype))}};
    for (const kernels::Parameter& parameter : recipe.parameters) {
      if (parameter.name == "method" || parameter.name == "domain" || parameter.name == "table_bits")
        given[parameter.name] = random_value(parameter, random);
    }
    if (given["method"] == "vendor" || given["method"] == "tanh") given["method"] = "poly";
    const meter::Candidate candidate = prepare(build_recipe(recipe, given, *options.target, dtype), options);
    const kernels::Domain domain = kernels::parse_domain(given["domain"], dtype);
    const meter::Coverage coverage = quick_coverage(candidate, fmt::format("{}:{}", domain.lo, domain.hi));
    const score::Accuracy accuracy = measure(candidate, coverage).accuracy;
    SCOPED_TRACE(
        fmt::format("{} in {} on {}", candidate.kernel.name(), name_of(dtype), options.target->name));
    EXPECT_EQ(accuracy.faults[static_cast<size_t>(score::Fault::nan)], 0);
    if (given["method"] == "poly" || given["method"] == "table") {
      EXPECT_EQ(accuracy.fault_count(), 0);
      EXPECT_LE(accuracy.peaks[score::kUlp].error,
                candidate.kernel.parameter("compute") == name_of(dtype) ? 8 : 0.52);
    }
  }
}

}  // namespace
}  // namespace ulplab::test
