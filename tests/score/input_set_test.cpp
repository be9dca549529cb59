#include <gmock/gmock.h>

#include <algorithm>

#include "support/lab.h"
#include "ulplab/score/edges.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

std::vector<score::Input> all_of(const score::InputSet& inputs) { return inputs.listed(); }

bool strictly_rises(const std::vector<score::Input>& inputs) {
  return std::ranges::adjacent_find(inputs, std::greater_equal()) == inputs.end();
}

meter::Coverage sample_of(uint64_t count, std::vector<std::string> ranges = {}) {
  return {std::move(ranges), count};
}

TEST(Range, SelectsTheValuesBetweenItsEnds) {
  const auto size = [](const char* text) { return score::parse_range(Type::fp16, text).size(); };
  EXPECT_EQ(size("1:2"), 1025);
  EXPECT_EQ(size("-2:-1"), 1025);
  EXPECT_EQ(size("0:0"), 2);
  EXPECT_EQ(size("-0:0x1p-24"), 3);
  EXPECT_EQ(size("1e-30:0x1p-24"), 1);
  EXPECT_EQ(size("-0x1p-24:-1e-30"), 1);
  EXPECT_EQ(size("1.00001:1.0019"), 1);
  EXPECT_EQ(size("65504:1e9"), 1);
  EXPECT_EQ(size("65504:inf"), 2);
  EXPECT_EQ(size("-inf:inf"), 65536 - 2046);
  EXPECT_EQ(size("bits:0x3c00:bits:0x3c02"), 3);
}

TEST(Range, RefusesOneThatSelectsNothing) {
  const auto error = [](const char* text) {
    return error_from([&] { score::parse_range(Type::fp16, text); });
  };
  EXPECT_THAT(error("2:1"), HasSubstr("reversed"));
  EXPECT_THAT(error("1.0001:1.0002"), HasSubstr("empty"));
  EXPECT_THAT(error("1e-30:1e-29"), HasSubstr("empty"));
  EXPECT_THAT(error("1e5:1e6"), HasSubstr("empty"));
  EXPECT_THAT(error("nan:1"), HasSubstr("NaN"));
  EXPECT_THAT(error("1"), HasSubstr("LO:HI"));
  EXPECT_THAT(error("1:"), HasSubstr("LO:HI"));
}

TEST(InputSet, AnExhaustiveOneHasEachInputOnce) {
  const std::vector<score::Input> one =
      all_of(score::InputSet({score::parse_range(Type::fp32, "-1e-40:2e-40")}));
  EXPECT_EQ(one.size(), 71362 + 142724 + 2);
  EXPECT_TRUE(strictly_rises(one));
  const std::vector<score::Input> two = all_of(score::InputSet(
      {score::parse_range(Type::fp16, "1:2"), score::parse_range(Type::fp16, "-0x1p-18:0x1p-18")}));
  EXPECT_EQ(two.size(), 1025 * 130);
  EXPECT_TRUE(strictly_rises(two));
}

TEST(InputSet, ASampleHasTheEdgesAndTheFunctionsThresholds) {
  const score::InputSet inputs = inputs_for(candidate_of("sinh", Type::fp32), sample_of(200000));
  const std::vector<score::Input> all = all_of(inputs);
  EXPECT_FALSE(inputs.exhaustive());
  EXPECT_TRUE(strictly_rises(all));
  EXPECT_GT(all.size(), 200000);
  // 0x42b2d4fc is the last input with a finite sinh.
  for (const Bits x : {0x0U, 0x80000000U, 0x1U, 0x7fffffU, 0x3f800000U, 0x7f7fffffU, 0xff800000U, 0x7fc00000U,
                       0x42b2d4fcU, 0xc2b2d4fdU}) {
    EXPECT_TRUE(std::ranges::binary_search(all, score::Input{x, 0})) << std::hex << x;
  }
}

TEST(InputSet, ASampleKeepsToItsRange) {
  const std::vector<score::Input> all =
      all_of(inputs_for(candidate_of("exp", Type::fp32), sample_of(1000, {"3:5"})));
  EXPECT_EQ(all.front()[0], 0x40400000);
  EXPECT_EQ(all.back()[0], 0x40a00000);
  EXPECT_TRUE(strictly_rises(all));
}

TEST(InputSet, ASampleOfEverythingIsExhaustive) {
  const score::InputSet inputs = inputs_for(candidate_of("exp", Type::fp16), sample_of(100000));
  EXPECT_TRUE(inputs.exhaustive());
  EXPECT_EQ(all_of(inputs).size(), 65536);
}

TEST(InputSet, PairsIncludeEqualAndAdjacentSignificandsAtTheEndsOfTheRange) {
  const score::InputSet inputs = inputs_for(candidate_of("div", Type::fp32), sample_of(1000));
  const std::vector<score::Input> all = all_of(inputs);
  EXPECT_FALSE(inputs.exhaustive());
  EXPECT_TRUE(strictly_rises(all));
  // 2^128, the quotient below it, half the least subnormal, and 0/0.
  for (const score::Input pair : {score::Input{0x7f400000, 0x3f400000}, score::Input{0x7f3fffff, 0x3f400000},
                                  score::Input{0x00c00000, 0x4cc00000}, score::Input{0, 0x80000000}}) {
    EXPECT_TRUE(std::ranges::binary_search(all, pair)) << std::hex << pair[0] << " " << pair[1];
  }
}

TEST(InputSet, AllPairsAreOfferedOnlyUpTo2To32) {
  meter::Coverage coverage;
  coverage.exhaustive = true;
  EXPECT_EQ(inputs_for(candidate_of("div", Type::bf16), coverage).about(), uint64_t{1} << 32U);
  EXPECT_THAT(error_from([&] { inputs_for(candidate_of("div", Type::fp32), coverage); }),
              HasSubstr("at most 2^32"));
}

TEST(InputSet, AGridOfThreeInputsHasEachCombinationOnce) {
  const std::vector<score::Axis> axes = {{{{3, 52}}}, {{{0, 20}, {0x8000, 0x8013}}}, {{{7, 46}}}};
  const std::vector<score::Input> all = all_of(score::InputSet(axes));
  EXPECT_EQ(all.size(), 50 * 41 * 40);
  EXPECT_TRUE(strictly_rises(all));
  EXPECT_TRUE(
      std::ranges::all_of(all, [&](score::Input input) { return position_among(axes, input).has_value(); }));
}

TEST(InputSet, ASampleOfFourFp32InputsHasItsEdgesAndSpreadsEveryInput) {
  constexpr uint64_t kDrawn = 100000;
  const std::vector<score::Axis> axes(4, score::every_pattern(kFp32));
  const score::InputSet inputs(axes, kDrawn, score::edge_inputs(kFp32, axes, exact::parse_expression("x")));
  const std::vector<score::Input> all = all_of(inputs);
  EXPECT_FALSE(inputs.exhaustive());
  EXPECT_TRUE(strictly_rises(all));
  EXPECT_EQ(all.size(), kDrawn + inputs.edges().size());
  EXPECT_TRUE(std::ranges::binary_search(all, score::Input{0x80000000, 0x7f800000, 1, 0x3f800000}));
  const std::vector<score::Input> drawn = all_of(score::InputSet(axes, kDrawn, {}));
  for (size_t k = 0; k < axes.size(); ++k) {
    std::array<double, 16> counts{};
    for (const score::Input& input : drawn) ++counts.at(input.at(k) >> 28U);
    for (const double count : counts) EXPECT_NEAR(count / kDrawn, 1.0 / 16, 0.005) << k;
  }
}

}  // namespace
}  // namespace ulplab::test
