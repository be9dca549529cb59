// A folded program against the same program with nothing folded, and against the scalar semantics.

#include "ulplab/exec/folding.h"

#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/exec/machine.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/score/edges.h"

namespace ulplab::test {
namespace {

constexpr size_t kFoldedRun = 4096;

// Both ends of a range around the pattern, and seeded patterns between them.
AlignedVector<Bits> patterns_around(Bits centre, Format format, std::mt19937& random) {
  const Bits reach = (Bits{1} << random() % (format.fraction_bits() + 1)) - 1;
  const Bits last = ~Bits{0} >> (32 - format.width);
  const Bits least = centre - std::min<Bits>(centre, random() & reach);
  const Bits most = centre + std::min<Bits>(last - centre, random() & reach);
  AlignedVector<Bits> patterns(kFoldedRun);
  for (Bits& pattern : patterns) pattern = least + random() % (most - least + 1);
  patterns.front() = patterns.back() = centre;
  patterns[1] = least;
  patterns[2] = most;
  return patterns;
}

// Half a run is too short to be folded.
testing::AssertionResult folds_to_the_same_bits(const lower::Lowered& program, exec::Machine& machine,
                                                const Columns& inputs) {
  AlignedVector<Bits> folded(kFoldedRun);
  AlignedVector<Bits> plain(kFoldedRun);
  machine.run(inputs, folded);
  for (const size_t at : {size_t{0}, kFoldedRun / 2})
    machine.run(slice_of(inputs, at, kFoldedRun / 2), std::span(plain).subspan(at, kFoldedRun / 2));
  const size_t i = folded == plain ? 3 : std::ranges::mismatch(folded, plain).in1 - folded.begin();
  const InputBits input = operands_at(inputs, i);
  const Bits scalar = program.trace(input)[program.result];
  if (folded == plain && folded[i] == scalar) return testing::AssertionSuccess();
  return testing::AssertionFailure() << (testing::Message() << std::hex << input[0] << "," << input[1]
                                                            << " gives " << folded[i] << ", not " << scalar);
}

TEST(Folding, KeepsTheBitsOfRandomPrograms) {
  std::mt19937 random(18);
  for (const char* chip : {"ascend-910b", "ascend-950", "x86-avx512", "arm-neoverse-v2", "tt-blackhole"}) {
    const target::Target target = target::load_target(chip);
    for (int trial = 0; trial < 120; ++trial) {
      const Type dtype = trial % 4 == 3 ? Type::fp16 : Type::fp32;
      lower::Lowered program;
      if (!error_from([&] {
             program = lower::lower(random_program(dtype, target, random), target, {.ftz = trial % 5 == 0},
                                    kernels::software_routine)
                           .with_rounding(static_cast<ir::AssumedRounding>(trial % 3));
           }).empty())
        continue;
      exec::Machine machine(program);
      const std::vector<Bits> edges = edge_operands(dtype);
      const auto column = [&] {
        return patterns_around(
            random() % 3 == 0 ? edges[random() % edges.size()] : random_operand(dtype, random),
            format_of(dtype), random);
      };
      for (int run = 0; run < 8; ++run) {
        const AlignedVector<Bits> x = column();
        const AlignedVector<Bits> y = column();
        ASSERT_TRUE(folds_to_the_same_bits(program, machine, {x, y})) << chip << ", trial " << trial;
      }
    }
  }
}

TEST(Folding, KeepsTheBitsOfEveryBuiltInAroundItsEdges) {
  std::mt19937 random(19);
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for (const char* chip : {"ascend-910b", "x86-avx512"}) {
      if (recipe.arity != 1) continue;
      const meter::Candidate candidate = candidate_of(recipe.name, Type::fp32, chip);
      const std::vector<score::Input> edges =
          score::edge_inputs(kFp32, {score::every_pattern(kFp32)}, candidate.kernel.function, kFp32);
      on_every_simd_target([&] {
        exec::Machine machine(candidate.lowered());
        for (int run = 0; run < 12; ++run) {
          const Bits centre =
              run % 2 == 0 ? edges[random() % edges.size()][0] : random_operand(Type::fp32, random);
          const AlignedVector<Bits> x = patterns_around(centre, kFp32, random);
          ASSERT_TRUE(folds_to_the_same_bits(candidate.lowered(), machine, {x}))
              << recipe.name << " on " << chip;
        }
      });
    }
  }
}

size_t steps_left(std::string_view kernel, float least, float most) {
  const exec::LaneGraph graph = exec::to_lanes(candidate_of(kernel, Type::fp32).lowered(), {});
  const auto [first, last] = std::minmax({std::bit_cast<Bits>(least), std::bit_cast<Bits>(most)});
  const PatternRange range{first, last};
  size_t steps = 0;
  for (const exec::Stage& stage : machine_code_of(folded(graph, find_folds(graph, {range}))).stages)
    steps += stage.micro_ops.size() + (stage.block_op ? 1 : 0);
  return steps;
}

// What is left is the one step that writes a constant, or x itself.
TEST(Folding, LeavesOneStepOnAPlateauAndWhereTheResultIsX) {
  EXPECT_EQ(steps_left("exp", 100, 120), 1U);
  EXPECT_EQ(steps_left("tanh:method=native,guard=on", 20, 30), 1U);
  EXPECT_EQ(steps_left("tanh:method=native,guard=on", 1e-20F, 1.1e-20F), 1U);
  EXPECT_EQ(steps_left("log:method=native", -3, -2), 1U);
  EXPECT_GT(steps_left("exp", 1, 1.5F), 10U);
}

}  // namespace
}  // namespace ulplab::test
