#include "ulplab/standards/standards.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/lab.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

struct DumpElement {
  double x;
  double got;
  size_t times = 1;
};

standards::StandardVerdict on_dump(standards::Standard standard, Type dtype, std::string_view function,
                                   const std::vector<DumpElement>& elements, bool ignore_subnormals = false) {
  score::Chunk chunk;
  std::vector<Bits> got;
  for (const DumpElement& element : elements) {
    chunk.columns[0].insert(chunk.columns[0].end(), element.times, round_to(format_of(dtype), element.x));
    got.insert(got.end(), element.times, round_to(format_of(dtype), element.got));
  }
  const auto watcher = watch_dump(standard, {dtype, exact::parse_expression(function), ignore_subnormals});
  watcher->see(chunk, got);
  return watcher->verdict();
}

standards::StandardVerdict on_sweep(standards::Standard standard, const meter::Candidate& candidate,
                                    const meter::Coverage& coverage, const score::RunnerFactory& subject,
                                    int threads = 1) {
  const score::InputSet inputs = inputs_for(candidate, coverage);
  const score::Scoring scoring{candidate.options.dtype, candidate.kernel.function, false, coverage.mpfr_only};
  const auto watcher = watch_sweep(standard, scoring, inputs);
  sweep(subject, inputs, scoring, {threads}, std::array<score::Watcher*, 1>{watcher.get()});
  return watcher->verdict();
}

// Rounds what a function of doubles gives.
score::RunnerFactory subject_of(Format format, double (*function)(double, double)) {
  return [=]() -> score::Runner {
    return [=](const Columns& inputs, auto got) {
      const auto x = inputs[0];
      const auto y = inputs[1];
      for (size_t i = 0; i < x.size(); ++i)
        got[i] = round_to(format, function(format.to_double(x[i]), y.empty() ? 0 : format.to_double(y[i])));
    };
  };
}

TEST(Standards, AreFoundByName) {
  for (const standards::StandardInfo& info : standards::standards())
    EXPECT_EQ(standards::parse_standard(info.name), info.standard);
  EXPECT_EQ(standards::parse_standard("OpenCL"), standards::Standard::opencl);
  EXPECT_THAT(error_from([] { standards::parse_standard("pytorch"); }), HasSubstr("did you mean 'torch'"));
}

TEST(Standards, OpenClRefusesWhatItDoesNotList) {
  const auto refusal = [](Type dtype, std::string_view function) {
    return error_from([&] {
      check_standard_applies(standards::Standard::opencl, dtype, exact::parse_expression(function));
    });
  };
  EXPECT_THAT(refusal(Type::bf16, "exp"), HasSubstr("bf16"));
  EXPECT_THAT(refusal(Type::fp32, "gelu"), HasSubstr("'gelu'"));
  EXPECT_THAT(refusal(Type::fp32, "2/x"), HasSubstr("'2/x'"));
  for (const char* function : {"1.0 / x", "1/sqrt(x)", "ln", "x/y", "tanh(x)"})
    EXPECT_EQ(refusal(Type::fp16, function), "") << function;
}

TEST(Standards, AscendSampleFailsOnlyIfBothSharesAreOver) {
  const auto passes = [](const std::vector<DumpElement>& elements) {
    return on_dump(standards::Standard::ascend_sample, Type::fp32, "x", elements).passed;
  };
  EXPECT_TRUE(passes({{1, 1, 999}, {1, 2}}));
  EXPECT_FALSE(passes({{1, 1, 998}, {1, 2}}));
  EXPECT_TRUE(passes({{1000, 1000.5}}));
  EXPECT_TRUE(passes({{1e-4, 0}}));
  EXPECT_FALSE(passes({{1000, 1000.5}, {1e-4, 0}}));
}

TEST(Standards, OpenClHasTheBoundsOfItsSpecification) {
  for (const auto& [function, fp16, fp32] : {std::tuple{"cosh", 2, 4},
                                             {"exp2", 2, 3},
                                             {"expm1", 2, 3},
                                             {"log2", 2, 3},
                                             {"log10", 2, 3},
                                             {"erf", 4, 16}}) {
    EXPECT_EQ(on_dump(standards::Standard::opencl, Type::fp16, function, {{1, 1}}).figures[0].limit, fp16);
    EXPECT_EQ(on_dump(standards::Standard::opencl, Type::fp32, function, {{1, 1}}).figures[0].limit, fp32);
  }
}

TEST(Standards, CannTakesTheMeanAndTheMaxAgainstTheRoundedValue) {
  // The first three are subnormal, and up to 3% from the exact value.
  const standards::StandardVerdict rounded =
      on_dump(standards::Standard::cann, Type::fp16, "exp",
              {{-12, 0x67p-24}, {-14, 0xep-24}, {-16, 0x2p-24}, {1, 2.71875}});
  EXPECT_TRUE(rounded.passed);
  EXPECT_EQ(rounded.figures[1].value, 0);
  EXPECT_EQ(on_dump(standards::Standard::cann, Type::fp16, "recip", {{3, 0x1.558p-2}}).figures[1].value,
            0x1p-12 / (0x1.554p-2 + 1e-7));
  const auto passes = [](const std::vector<DumpElement>& elements) {
    return on_dump(standards::Standard::cann, Type::fp16, "x", elements).passed;
  };
  EXPECT_TRUE(passes({{1, 1, 99}, {1, 1 + 10 * 0x1p-10}}));
  EXPECT_FALSE(passes({{1, 1, 99}, {1, 1 + 11 * 0x1p-10}}));
  EXPECT_FALSE(passes({{1, 1 + 2 * 0x1p-10}}));
}

TEST(Standards, CannScoresAnInfinityOnOneSideAsTheLargestValue) {
  const auto verdict = [](double x, double got) {
    return on_dump(standards::Standard::cann, Type::fp16, "exp", {{x, got}, {0, 1, 9}});
  };
  // exp(11.0859375) rounds to 65248.
  EXPECT_EQ(verdict(11.0859375, INFINITY).figures[1].value, (65504 - 65248) / (65248 + 1e-7));
  EXPECT_TRUE(verdict(11.0859375, INFINITY).passed);
  EXPECT_TRUE(verdict(20, 65504).passed);
  EXPECT_NEAR(*verdict(20, -65504).figures[1].value, 2, 1e-9);
  EXPECT_EQ(verdict(20, -INFINITY).faults, 1);
  EXPECT_EQ(verdict(1, NAN).faults, 1);

  const meter::Candidate candidate = candidate_of("exp", Type::fp32);
  const auto swept = [&](const char* range, double (*output)(double, double)) {
    return on_sweep(standards::Standard::cann, candidate, {{range}}, subject_of(kFp32, output));
  };
  EXPECT_NEAR(*swept("100:101", [](double, double) { return 0x1p127; }).figures[0].value, 0.5, 1e-6);
  const standards::StandardVerdict early = swept("64:65", [](double, double) -> double { return INFINITY; });
  EXPECT_EQ(early.faults, 0);
  EXPECT_NEAR(*early.figures[1].value / (0x1p128 / std::exp(64)), 1, 1e-6);
}

TEST(Standards, TorchAllowsItsToleranceAndNoMore) {
  // 1e-5 + 1.3e-6 is 94.8 steps of 2^-23.
  EXPECT_TRUE(
      on_dump(standards::Standard::torch, Type::fp32, "x", {{1, 1 + 94 * 0x1p-23}, {9e-6, 0}}).passed);
  const standards::StandardVerdict over =
      on_dump(standards::Standard::torch, Type::fp32, "x", {{2, 2}, {1, 1 + 95 * 0x1p-23}});
  EXPECT_FALSE(over.passed);
  EXPECT_EQ(over.failing_input, (score::Input{0x3f800000, 0}));
  EXPECT_TRUE(on_dump(standards::Standard::torch, Type::bf16, "x", {{1, 1 + 2 * 0x1p-7}}).passed);
  EXPECT_FALSE(on_dump(standards::Standard::torch, Type::bf16, "x", {{1, 1 + 3 * 0x1p-7}}).passed);
}

TEST(Standards, OpenClUsesTheSmallerUlpAtAnExactPowerOfTwo) {
  const auto ulp = [](std::string_view function, double x, double got) {
    return *on_dump(standards::Standard::opencl, Type::fp32, function, {{x, got}}).figures[0].value;
  };
  EXPECT_EQ(ulp("recip", 1, 1 + 0x1p-23), 2);
  EXPECT_EQ(ulp("exp", 0, 1 + 0x1p-23), 2);
  EXPECT_NEAR(ulp("exp", 1e-30, 1 + 0x1p-23), 1, 1e-8);
  // tanh(20) is just below 1, so one of these is just inside 2 ULP and the other just outside.
  EXPECT_TRUE(on_dump(standards::Standard::opencl, Type::fp16, "tanh", {{20, 1 - 0x1p-10}}).passed);
  EXPECT_FALSE(on_dump(standards::Standard::opencl, Type::fp16, "tanh", {{20, 1 + 0x1p-10}}).passed);
  // sinh(x) is just above x.
  EXPECT_TRUE(on_dump(standards::Standard::opencl, Type::fp32, "sinh", {{0x1.8p-60, 0x1.800008p-60}}).passed);
  EXPECT_FALSE(
      on_dump(standards::Standard::opencl, Type::fp32, "sinh", {{0x1.8p-60, 0x1.7ffff8p-60}}).passed);
}

TEST(Standards, NanAndInfFaultsFailAllAndMatchingPairsAreLeftOut) {
  for (const standards::StandardInfo& info : standards::standards()) {
    EXPECT_TRUE(on_dump(info.standard, Type::fp16, "exp", {{NAN, NAN}, {20, INFINITY}, {0, 1}}).passed);
    const standards::StandardVerdict verdict =
        on_dump(info.standard, Type::fp16, "exp", {{0, 1, 5000}, {20, info.name == "cann" ? NAN : 65504}});
    EXPECT_FALSE(verdict.passed);
    EXPECT_EQ(verdict.faults, 1);
    EXPECT_EQ(verdict.failing_input, (score::Input{0x4d00, 0}));
  }
  EXPECT_FALSE(
      on_dump(standards::Standard::ascend_sample, Type::fp32, "x", {{NAN, NAN, 5000}, {1, 2}}).passed);
}

TEST(Standards, SubnormalsCanBeIgnored) {
  const std::vector<DumpElement> flushed = {{0x1p127, 0}, {0x1p-127, INFINITY}, {2, 0.5}};
  EXPECT_FALSE(on_dump(standards::Standard::opencl, Type::fp32, "recip", flushed).passed);
  EXPECT_TRUE(on_dump(standards::Standard::opencl, Type::fp32, "recip", flushed, true).passed);
}

TEST(Standards, ASweepWeighsInputsByValue) {
  const auto share = [](std::string_view kernel, Type dtype, const meter::Coverage& coverage) {
    const score::RunnerFactory wrong_below_2 = subject_of(format_of(dtype), [](double x, double y) {
      return (y == 0 ? 1 / x : x / y) * (x < 2 && y < 2 ? 1.5 : 1);
    });
    return *on_sweep(standards::Standard::ascend_sample, candidate_of(kernel, dtype), coverage, wrong_below_2)
                .figures[1]
                .value;
  };
  // All reals from 1 to half a step below 2.
  EXPECT_DOUBLE_EQ(share("recip", Type::fp16, {{"1:10"}}), (1 - 0x1p-11) / 9);
  EXPECT_NEAR(share("recip", Type::fp32, {{"1.99:2.03"}}), 0.25, 1e-5);
  EXPECT_NEAR(share("recip", Type::fp32, {{"1e-3:10"}, 2000}), 0.2, 2e-3);
  EXPECT_NEAR(share("div", Type::fp32, {{"1:5", "1:3"}, 50000}), 0.125, 5e-3);
  EXPECT_EQ(share("recip", Type::fp16, {{"1:1"}}), 1);
}

TEST(Standards, TheScreenAgreesWithMpfrOnEveryThreadCountAndSimdTarget) {
  const meter::Candidate candidate = candidate_of("exp:degree=3", Type::fp32);
  for (const standards::StandardInfo& info : standards::standards()) {
    for (const char* range : {"0.6930:0.6933", "88.71:88.73"}) {
      const standards::StandardVerdict exact =
          on_sweep(info.standard, candidate, {.ranges = {range}, .mpfr_only = true}, candidate.runners());
      const standards::StandardVerdict first =
          on_sweep(info.standard, candidate, {{range}}, candidate.runners());
      EXPECT_EQ(first.passed, exact.passed);
      EXPECT_EQ(first.faults, exact.faults);
      for (size_t i = 0; i < exact.figures.size(); ++i)
        EXPECT_NEAR(*first.figures[i].value, *exact.figures[i].value, *exact.figures[i].value * 1e-6);
      on_every_simd_target([&] {
        const standards::StandardVerdict again =
            on_sweep(info.standard, candidate, {{range}}, candidate.runners(), 2);
        EXPECT_EQ(again.figures[0].value, first.figures[0].value);
      });
    }
  }
}

TEST(Standards, CountWholeBlocksOfFaults) {
  const meter::Candidate candidate = candidate_of("exp", Type::fp32);
  const score::RunnerFactory nan = subject_of(kFp32, [](double, double) -> double { return NAN; });
  const score::RunnerFactory inf = subject_of(kFp32, [](double, double) -> double { return INFINITY; });
  EXPECT_EQ(on_sweep(standards::Standard::torch, candidate, {{"64:65"}}, nan).faults, (1 << 17) + 1);
  EXPECT_EQ(on_sweep(standards::Standard::torch, candidate, {{"100:101"}}, nan).faults, (1 << 17) + 1);
  EXPECT_TRUE(on_sweep(standards::Standard::torch, candidate, {{"100:101"}}, inf).passed);
}

}  // namespace
}  // namespace ulplab::test
