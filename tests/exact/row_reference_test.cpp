#include "ulplab/exact/row_reference.h"

#include <gtest/gtest.h>

#include <random>

#include "ulplab/base/lists.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

exact::Interval<double> row_bounds(const std::string& function, const std::vector<double>& values,
                                   size_t element, int level = exact::RowReference::kScreen) {
  const std::vector<Bits> row = mapped(values, [](double value) { return round_to(kFp32, value); });
  exact::RowReference reference({exact::parse_expression(function), 0.25}, kFp32);
  reference.set_row({row, row});
  return reference.at(element, level);
}

// The values are from mpmath, for the row 1, 2, 3, 4 and an eps of 0.25.
TEST(RowReference, BoundsEachNamedFunctionClosely) {
  for (const auto& [function, value] :
       std::vector<std::pair<std::string, double>>{{"softmax", 0.08714431874203257},
                                                   {"log_softmax", -2.4401896985611953},
                                                   {"logsumexp", 4.440189698561196},
                                                   {"rmsnorm", 0.7184212081070996},
                                                   {"LayerNorm", -0.408248290463863},
                                                   {"dot", 30},
                                                   {"x - row_mean(x) * row_max(-x)", 4.5}}) {
    for (int level = 0; level < exact::RowReference::kLevels; ++level) {
      const exact::Interval<double> f = row_bounds(function, {1, 2, 3, 4}, 1, level);
      EXPECT_LE(f.lo, value) << function;
      EXPECT_GE(f.hi, value) << function;
      EXPECT_LT(f.hi - f.lo, std::abs(value) * 0x1p-45) << function;
    }
  }
}

TEST(RowReference, IsExactWhereTheFunctionIs) {
  const auto exactly = [](exact::Interval<double> f) { return f.is_point() ? f.lo : 99; };
  EXPECT_EQ(exactly(row_bounds("softmax", {7, 7, -exact::kInfinity}, 0)), 0.5);
  EXPECT_EQ(exactly(row_bounds("softmax", {7, 7, -exact::kInfinity}, 2)), 0);
  EXPECT_EQ(exactly(row_bounds("log_softmax", {7, -exact::kInfinity}, 1)), -exact::kInfinity);
  EXPECT_EQ(exactly(row_bounds("layernorm", {0.1, 0.1, 0.1}, 0)), 0);
  EXPECT_TRUE(std::signbit(exactly(row_bounds("row_sum(x)", {-0.0, -0.0}, 0))));
  EXPECT_TRUE(row_bounds("row_sum(x)", {exact::kInfinity, 1, -exact::kInfinity}, 0).is_nan());
  EXPECT_TRUE(row_bounds("softmax", {1, std::nan("")}, 0).is_nan());
}

TEST(RowReference, KeepsWhatASumInDoublesWouldLose) {
  const exact::Interval<double> sum = row_bounds("row_sum(x)", {0x1p100, 3, -0x1p100}, 0);
  EXPECT_NEAR(sum.lo, 3, 1e-14);
  EXPECT_NEAR(sum.hi, 3, 1e-14);
  // -log(1 + e^-100)
  const exact::Interval<double> top = row_bounds("log_softmax", {0, 100}, 1);
  EXPECT_NEAR(top.lo / -3.720075976020836e-44, 1, 1e-13);
  EXPECT_NEAR(top.hi / -3.720075976020836e-44, 1, 1e-13);
}

TEST(RowReference, ScreenHoldsMpfrsValueOnSeededRows) {
  std::mt19937 random(15);
  for (const char* function : {"softmax", "log_softmax", "logsumexp", "rmsnorm", "layernorm", "dot"}) {
    exact::RowReference reference({exact::parse_expression(function), 1e-5}, kFp32);
    for (int round = 0; round < 60; ++round) {
      std::array<std::vector<Bits>, 2> rows;
      for (std::vector<Bits>& row : rows) {
        while (row.size() <= static_cast<size_t>(round))
          row.push_back((random() & 0x807fffffU) | (127 - round + random() % (round + 6)) << 23U);
      }
      reference.set_row({rows[0], rows[1]});
      for (size_t i = 0; i < rows[0].size(); ++i) {
        const exact::Interval<double> screen = reference.at(i);
        const exact::Interval<double> precise = reference.at(i, 2);
        ASSERT_TRUE(screen.lo <= precise.lo && precise.hi <= screen.hi)
            << function << " " << round << " " << i;
      }
    }
  }
}

TEST(RowReference, KnowsWhichFunctionsCancel) {
  for (const char* function : {"softmax", "rmsnorm", "rmsnorm(x) * y", "x / row_sum(abs(x))", "row_max(x)"})
    EXPECT_FALSE(exact::cancels({exact::parse_expression(function)})) << function;
  for (const char* function : {"layernorm", "log_softmax", "logsumexp", "dot", "row_mean(x)"})
    EXPECT_TRUE(exact::cancels({exact::parse_expression(function)})) << function;
  EXPECT_TRUE(exact::cancels({exact::parse_expression("rmsnorm"), 0, {1}, {0.5}}));
}

}  // namespace
}  // namespace ulplab::test
