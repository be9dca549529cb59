// Monotonicity, the special values and the digest.

#include "support/json.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

using nlohmann::json;

meter::Result surveyed(const meter::Candidate& candidate, std::vector<std::string> ranges = {},
                       int threads = 0) {
  meter::Coverage coverage{std::move(ranges)};
  coverage.survey = coverage.digest = true;
  return measure(candidate, coverage, {threads});
}

// The native exp, which is correctly rounded, with one output replaced.
meter::Candidate altered_exp(Bits input, Bits output) {
  return altered(candidate_of("exp:method=native", Type::fp32), [=](const Columns& inputs, auto got) {
    const auto x = inputs[0];
    for (size_t i = 0; i < x.size(); ++i) got[i] = x[i] == input ? output : got[i];
  });
}

TEST(Monotonic, FindsTheFirstReversalThatAPlainLoopDoes) {
  for (const char* kernel : {"recip:compute=fp16,steps=1,form=classic", "rsqrt:compute=fp16,steps=1"}) {
    const meter::Candidate candidate = candidate_of(kernel, Type::fp16);
    const auto got = [&](Bits x) {
      return candidate.lowered().trace(std::array{x})[candidate.lowered().result];
    };
    Bits x = 1;
    while (got(x) <= got(x - 1)) ++x;
    const auto found = surveyed(candidate).monotonicity;
    ASSERT_TRUE(found && found->first) << kernel;
    EXPECT_FALSE(found->increasing);
    EXPECT_EQ(found->first->input[1], x);
  }
}

TEST(Monotonic, ACorrectlyRoundedFunctionHoldsAcrossAPoleAndWhereItIsNan) {
  for (const char* kernel : {"recip", "log", "sqrt", "exp"}) {
    const auto found =
        surveyed(candidate_of(std::string(kernel) + ":method=native,compute=fp16", Type::fp16)).monotonicity;
    ASSERT_TRUE(found) << kernel;
    EXPECT_FALSE(found->first) << kernel;
  }
}

TEST(Monotonic, SeesOneDipAnywhereEvenOnAPlateauOrAtZero) {
  for (const auto& [range, input, reported] :
       {std::tuple{"1:1.2", 0x3f812345U, 0x3f812345U}, std::tuple{"1:1.2", 0x3f830000U, 0x3f830000U},
        std::tuple{"1:1.2", 0x3f82ffffU, 0x3f82ffffU}, std::tuple{"1e-30:1.2e-30", 0x0db00001U, 0x0db00001U},
        std::tuple{"-1e-42:1e-42", 0U, 0x80000000U}}) {
    const auto found = surveyed(altered_exp(input, 0x3f7fffff), {range}).monotonicity;
    ASSERT_TRUE(found && found->first) << range;
    EXPECT_EQ(found->first->input[1], reported) << range;
  }
}

TEST(Monotonic, SeesADipBehindNansWhereverTheyLie) {
  // Inside a vector, at the end of a chunk, at the start of one, and over whole chunks.
  for (const auto& [first, count] : {std::pair{0x3f812345U, 1U}, std::pair{0x3f81fffeU, 2U},
                                     std::pair{0x3f820000U, 3U}, std::pair{0x3f812345U, 0x30000U}}) {
    const auto outputs = [first = first, count = count](const Columns& inputs, auto got) {
      const auto x = inputs[0];
      for (size_t i = 0; i < x.size(); ++i)
        got[i] = x[i] < first ? x[i] : x[i] < first + count ? kFp32.quiet_nan() : x[i] - 0x100000;
    };
    const auto found = surveyed(altered(candidate_of("exp", Type::fp32), outputs), {"1:1.1"}).monotonicity;
    ASSERT_TRUE(found && found->first) << first;
    EXPECT_EQ(found->first->input, (std::array{first - 1, first + count}));
  }
}

TEST(Monotonic, APlateauHasTheDirectionOfItsExactValues) {
  for (const auto& [function, range, increasing] :
       std::initializer_list<std::tuple<const char*, const char*, bool>>{{"erf", "20:30", true},
                                                                         {"tanh", "-2e30:-1e30", true},
                                                                         {"exp", "1e30:2e30", true},
                                                                         {"exp", "-2e30:-1e30", true},
                                                                         {"gelu", "-2e30:-1e30", false},
                                                                         {"erfc", "-2e30:-1e30", false},
                                                                         {"max(-x, 0)", "1:2", false}}) {
    meter::KernelOptions options = options_for(Type::bf16);
    options.function = function;
    const auto found = surveyed(request::prepare("erf", options).at(0), {range}).monotonicity;
    ASSERT_TRUE(found) << function;
    EXPECT_EQ(found->increasing, increasing) << function;
  }
}

TEST(Monotonic, AFunctionThatTurnsHasNoDirection) {
  EXPECT_FALSE(surveyed(candidate_of("cosh", Type::fp16)).monotonicity);
  EXPECT_FALSE(surveyed(candidate_of("gelu", Type::fp16)).monotonicity);
  EXPECT_TRUE(surveyed(candidate_of("gelu", Type::fp16), {"0:inf"}).monotonicity);
}

TEST(SpecialValues, ShowGotAndWantAtTheEndsOfEveryRange) {
  const json values = json_from({"measure", "rsqrt:guard=off", "--dtype", "fp16"})["special_values"];
  std::vector<std::string> inputs;
  for (const json& value : values) inputs.push_back(value["input"][0]);
  EXPECT_EQ(json(inputs),
            json({"0x0000", "0x8000", "0x0001", "0x8001", "0x03ff", "0x83ff", "0x0400", "0x8400", "0x3c00",
                  "0xbc00", "0x7bff", "0xfbff", "0x7c00", "0xfc00", "0x7e00"}));
  EXPECT_EQ(values[1]["got"], "0x7e00");
  EXPECT_EQ(values[1]["want"], "0xfc00");
  EXPECT_EQ(values[1]["fault"], "nan");
  EXPECT_EQ(json_from({"measure", "rsqrt", "--dtype", "fp16", "--range", "1:2"})["special_values"].size(), 1);
}

TEST(Digest, ChangesWithOneBitButNotWithThreadsOrANanPayload) {
  const auto digest = [](Bits output, int threads) {
    return surveyed(altered_exp(0x3f812345, output), {"1:1.2"}, threads).digest;
  };
  EXPECT_NE(digest(0x40000000, 1), digest(0x40000001, 1));
  EXPECT_EQ(digest(0x7fc00000, 1), digest(0xff800001, 3));
}

TEST(Measure, AddsAStandardsVerdict) {
  const auto passes = [](const char* kernel) {
    return json_from({"measure", kernel, "--range", "1:2", "--standard", "opencl"})["standard"]["passed"];
  };
  // The limit is 2.5 ULP, and the independent model has 128.4883 and 1.2466.
  EXPECT_EQ(passes("recip:steps=1"), false);
  EXPECT_EQ(passes("recip:steps=2"), true);
  EXPECT_TRUE(is_refused({"measure", "recip", "--dtype", "bf16", "--standard", "opencl"}, "opencl"));
}

}  // namespace
}  // namespace ulplab::test
