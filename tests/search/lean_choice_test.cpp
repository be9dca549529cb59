// What choose finds among the lean variants, against the figures of kernels that were written apart from
// them.

#include <gtest/gtest.h>

#include <cmath>

#include "support/files.h"
#include "support/lab.h"
#include "ulplab/exec/machine.h"
#include "ulplab/search/choose.h"

namespace ulplab {
namespace {

// Whether the budget holds however each assumed instruction rounds, whatever the others do.
void expect_any_rounding_to_hold(const meter::Candidate& candidate, double budget,
                                 const meter::Coverage& coverage) {
  const auto assumed = std::ranges::count(candidate.lowered().steps, true, &lower::Step::assumed);
  for (unsigned directions = 0; directions < 1U << assumed; ++directions) {
    lower::Lowered program = candidate.lowered();
    unsigned left = directions;
    for (lower::Step& step : program.steps) {
      if (!step.assumed) continue;
      step.rounding = left % 2 == 0 ? ir::AssumedRounding::toward_zero : ir::AssumedRounding::away_from_zero;
      left /= 2;
    }
    const auto run = [machine = exec::Machine(program)](const Columns& inputs, auto got) mutable {
      machine.run(inputs, got);
    };
    EXPECT_TRUE(test::stays_within(budget, test::altered(candidate, run), coverage)) << directions;
  }
}

// A NaN's sign and payload can only matter to an instruction that takes integers, or through a view of the
// bits.
void expect_no_look_at_computed_bits(const lower::Lowered& program) {
  for (const lower::Step& step : program.steps) {
    if (step.op != ir::Op::bitcast) continue;
    const ir::Op source = program.steps[step.operands[0]].op;
    EXPECT_TRUE(source == ir::Op::input || source == ir::Op::bitcast);
  }
}

// A quick search samples fp32, and on Ascend passes over the thousands of variants of the other methods.
void expect_lean_choices(bool quick) {
  const auto rows = test::csv_rows("data/expected/lean_kernels.csv");
  ASSERT_EQ(rows.size(), 18);
  double product = 1;
  for (const auto& row : rows) {
    SCOPED_TRACE(row.at("function") + " in " + row.at("dtype"));
    const Type dtype = parse_dtype(row.at("dtype"));
    const double budget = std::stod(row.at("budget_ulp"));
    meter::Coverage coverage{.budgets = {{score::kUlp, budget}}};
    if (quick && dtype == Type::fp32) coverage.sample = 100000;
    const std::string kernel =
        row.at("function") + (quick && row.at("target") != "textbook" ? ":method=lean" : "");
    const meter::Candidate best =
        search::choose(kernel, test::options_for(dtype, row.at("target")), {coverage}).best.value().candidate;
    expect_any_rounding_to_hold(best, budget, {.sample = coverage.sample});
    expect_no_look_at_computed_bits(best.lowered());

    // Four of the kernels rely on a NaN being positive. Doing without that takes one more instruction.
    const bool needs_more = row.at("function") == "rsqrt" || row.at("file") == "recip_fp32_textbook.ulp";
    const int one_instruction = 2 * width_of(dtype);
    const int cycles = std::stoi(row.at("cycles"));
    EXPECT_LE(best.cost()->cycles, cycles + (needs_more ? one_instruction : 0)) << best.kernel.name();
    product *= static_cast<double>(best.cost()->cycles) / cycles;
  }
  EXPECT_LE(std::pow(product, 1.0 / 18), 1.1);
}

TEST(LeanChoice, MatchesTheKernelsThatWereWrittenApart) { expect_lean_choices(true); }

TEST(LeanChoice, NoDefaultNeedsItsInstructionsToRoundAlike) {
  for (const std::string name : {"expm1", "sinh", "cosh", "tanh", "sigmoid", "silu", "gelu"}) {
    const std::string kernel = name + ":method=lean";
    for (const Type dtype : {Type::fp16, Type::bf16})
      expect_any_rounding_to_hold(test::candidate_of(kernel, dtype), 1, {});
    if (name != "gelu")
      expect_any_rounding_to_hold(test::candidate_of(kernel, Type::fp32), 4, {.sample = 1000000});
  }
  // Four roundings meet in the far tail.
  expect_any_rounding_to_hold(test::candidate_of("silu:method=lean", Type::fp32), 4,
                              {.ranges = {"-110:-64"}});
}

TEST(FullLeanChoice, MatchesThemOnEveryInput) { expect_lean_choices(false); }

}  // namespace
}  // namespace ulplab
