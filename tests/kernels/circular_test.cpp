// sin and cos: the inputs next to their zeros, and the limit of their reduction.

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "kernels/recipe_helpers.h"
#include "support/process.h"
#include "ulplab/base/text.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/search/choose.h"

namespace ulplab::test {
namespace {

double result_at(const meter::Candidate& candidate, double x) {
  const Format format = format_of(candidate.options.dtype);
  const score::Input input = {round_to(format, x)};
  return format.to_double(evaluate(candidate, input).got);
}

// The largest error at the fp32 values nearest to each multiple of pi/2 up to the limit. The reference is the
// host's, in double.
double worst_at_quarter_turns(const meter::Candidate& candidate, double limit) {
  AlignedVector<Bits> x;
  for (int k = 1; k * std::numbers::pi / 2 < limit; ++k)
    x.push_back(round_to(kFp32, (k % 3 == 0 ? -k : k) * std::numbers::pi / 2));
  AlignedVector<Bits> got(x.size());
  candidate.runners(ir::AssumedRounding::nearest, false)()({x}, got);
  double worst = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    const double angle = kFp32.to_double(x[i]);
    const double want = candidate.kernel.source == "sin" ? std::sin(angle) : std::cos(angle);
    const double error = std::abs(kFp32.to_double(got[i]) - want) / power_of_two(exponent_of(want) - 23);
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

// The values are mpmath's. The inputs are those that magnify an error in pi the most, those with the smallest
// results, and the ends.
TEST(Circular, TheHardestInputsAreWithinTwoUlpOnEveryTarget) {
  struct Row {
    std::string kernel;
    double x;
    double want;
  };
  const std::vector<Row> rows = {{"sin", 0x1.9a48dep+16, -3.24426584784438e-8},
                                 {"sin", 0x1.bd4268p+16, 1.98468071140089e-7},
                                 {"sin", 0x1.f9cbe2p+8, -8.37141360751442e-9},
                                 {"sin", 0x1p+17, -0.999113788950771},
                                 {"cos", 0x1.9a48dep+15, -1.62213292392219e-8},
                                 {"cos", 0x1.bd4268p+15, -9.92340355700448e-8},
                                 {"cos", 0x1.f9cbe2p+7, -4.18570680375721e-9},
                                 {"cos", 0x1p+17, 0.0420908152502962},
                                 {"sin:domain=0..1048576", 0x1.04ccbcp+19, 6.86974372263148e-8},
                                 {"sin:domain=0..1048576", 0x1p+20, 0.330493140021735},
                                 {"cos:domain=0..1048576", 0x1.87331ap+19, 1.03046155839472e-7},
                                 {"cos:domain=0..1048576", 0x1.04ccbcp+18, -3.43487186131574e-8}};
  for (const std::string& target : target::builtin_target_names()) {
    for (const Row& row : rows) {
      SCOPED_TRACE(fmt::format("{} at {} on {}", row.kernel, row.x, target));
      const meter::Candidate candidate = candidate_of(row.kernel, Type::fp32, target);
      const double ulp = power_of_two(exponent_of(row.want) - 23);
      EXPECT_NEAR(result_at(candidate, row.x), row.want, 2 * ulp);
      EXPECT_NEAR(result_at(candidate, -row.x), row.kernel.starts_with("sin") ? -row.want : row.want,
                  2 * ulp);
    }
  }
}

TEST(Circular, EveryLimitHasEnoughPiecesOfPi) {
  for (const char* name : {"sin", "cos"}) {
    for (const double limit : {4.0, 100.0, 253.0, 506.0, 4096.0, 50000.0, 0x1p17, 0x1p21}) {
      for (const char* target : {"ascend-910b", "ascend-950"}) {
        for (const auto& [multiple, bound] : {std::pair{"half_pi", 2.0}, {"pi", 3.0}}) {
          const std::string kernel = fmt::format("{}:domain=0..{},multiple={}", name, limit, multiple);
          EXPECT_LE(worst_at_quarter_turns(candidate_of(kernel, Type::fp32, target), limit), bound)
              << kernel << " on " << target;
        }
      }
    }
  }
}

TEST(Circular, AnFp32AngleGivesA16BitResultForFewerCycles) {
  for (const char* name : {"sin", "cos"}) {
    for (const Type result : {Type::fp16, Type::bf16}) {
      meter::KernelOptions options = options_for(Type::fp32);
      options.out_dtype = result;
      const meter::Candidate candidate = request::prepare_one(name, options);
      EXPECT_LT(candidate.cost()->cycles, 0.7 * candidate_of(name, Type::fp32).cost()->cycles);
      // The short ranges hold the hardest inputs.
      for (const char* range : {"-131072:131072", "252.8:253", "52516:52517", "105032:105033"})
        EXPECT_TRUE(quickly_within(0.52, candidate, range));
    }
  }
}

TEST(Circular, PastTheLimitIsNan) {
  for (const std::string name : {"sin", "cos"}) {
    for (const Type dtype : {Type::fp32, Type::bf16}) {
      for (const auto& [domain, limit] :
           {std::pair{"all", 0x1p17}, {"-1..0.5", 1.0}, {"2..96", 96.0}, {"0..1048576", 0x1p20}}) {
        const meter::Candidate candidate = candidate_of(name + ":domain=" + domain, dtype);
        SCOPED_TRACE(candidate.kernel.name());
        const Format format = format_of(dtype);
        for (const double sign : {1.0, -1.0}) {
          EXPECT_LE(std::abs(result_at(candidate, sign * limit)), 1);
          for (const Bits x : {round_to(format, limit) + 1, format.max_finite(), format.infinity()})
            EXPECT_TRUE(std::isnan(result_at(candidate, sign * format.to_double(x)))) << std::hex << x;
        }
      }
    }
  }
}

// Over all inputs, and not only the domain's.
TEST(Circular, AGuardedKernelIsRightOrNanWhateverItsParameters) {
  std::mt19937 random(3);
  const auto one_of = [&](const Words& words) { return words[random() % words.size()]; };
  for (int round = 0; round < 90; ++round) {
    const Type dtype = kDtypes.at(round % kDtypes.size());
    const bool narrow = dtype != Type::fp32 && random() % 2 == 0;
    const Words domains = narrow ? Words{"all", "-1..1", "2..3", "-16..4"}
                                 : Words{"all", "-1..1", "1..1.5", "2..2.5", "-3..0", "5..700", "0..2e6"};
    const kernels::Parameters given = {{"compute", std::string(name_of(narrow ? dtype : Type::fp32))},
                                       {"domain", one_of(domains)},
                                       {"multiple", one_of({"pi", "half_pi"})},
                                       {"compensate", one_of({"on", "off"})},
                                       {"fit", one_of({"remez", "taylor"})},
                                       {"scheme", one_of({"horner", "estrin"})}};
    const meter::KernelOptions options =
        options_for(dtype, one_of(dtype == Type::bf16 && narrow ? Words{"textbook", "ascend-950"}
                                  : dtype == Type::bf16         ? Words{"ascend-910b", "ascend-950"}
                                                        : Words{"ascend-910b", "ascend-950", "ascend-310p"}));
    const kernels::Recipe& recipe = *find_named(kernels::recipes(), one_of({"sin", "cos"}));
    const meter::Candidate candidate = prepare(build_recipe(recipe, given, *options.target, dtype), options);
    SCOPED_TRACE(
        fmt::format("{} in {} on {}", candidate.kernel.name(), name_of(dtype), options.target->name));
    const score::Accuracy accuracy = measure(candidate, quick_coverage(candidate)).accuracy;
    EXPECT_EQ(accuracy.fault_count(), accuracy.faults[static_cast<size_t>(score::Fault::nan)]);
    EXPECT_LE(accuracy.peaks[score::kUlp].error, narrow || dtype == Type::fp32 ? 4 : 0.52);
  }
}

TEST(Circular, ExplainNamesTheLimit) {
  for (const char* dtype : {"fp32", "bf16"})
    EXPECT_THAT(run_ulplab({"explain", "cos", "1e6", "--dtype", dtype}).out,
                testing::HasSubstr("widen the kernel's domain"));
}

TEST(Circular, ADomainThatCannotBeReducedIsRefused) {
  const auto error = [](const char* kernel, Type dtype) {
    return error_from([&] { candidate_of(kernel, dtype); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(error("sin:domain=0..1e7", Type::fp32), HasSubstr("up to 2,097,152, and domain=0..1e7"));
  EXPECT_THAT(error("cos:domain=0..inf", Type::bf16), HasSubstr("narrow the domain"));
  EXPECT_THAT(error("sin:compute=fp16,domain=0..1000", Type::fp16), HasSubstr("or use compute=fp32"));
  EXPECT_EQ(error("sin:domain=-inf..inf", Type::fp16), "");
  EXPECT_THAT(error("sin:domain=-1..1,multiple=pi", Type::fp32), HasSubstr("multiple has no effect"));
}

TEST(Circular, ANarrowerRangeOrALooserBudgetIsCheaper) {
  const auto cheapest = [](const char* range, double max_ulp) {
    const search::Constraints constraints{
        {.ranges = {range}, .sample = 20000, .budgets = {{score::kUlp, max_ulp}}}};
    return search::choose("sin", options_for(Type::fp32), constraints, {}).best.value().candidate;
  };
  const std::vector<meter::Candidate> rising = {cheapest("-1:1", 2), cheapest("0:100", 100),
                                                cheapest("0:131072", 100), cheapest("0:131072", 4),
                                                candidate_of("sin", Type::fp32)};
  EXPECT_EQ(rising[0].kernel.parameter("multiple"), "");
  for (size_t i = 1; i < rising.size(); ++i)
    EXPECT_LT(rising[i - 1].cost()->cycles, rising[i].cost()->cycles) << rising[i].kernel.name();
}

}  // namespace
}  // namespace ulplab::test
