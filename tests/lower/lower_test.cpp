#include <gmock/gmock.h>

#include "support/files.h"
#include "support/lab.h"
#include "support/operands.h"
#include "support/programs.h"
#include "ulplab/exec/machine.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Body = std::function<ir::Value(ir::Value, ir::Value)>;

lower::Lowered lowered(const Body& body, std::string_view target = target::kDefaultTarget,
                       Type type = Type::fp32) {
  ir::Program program;
  const ir::Value x = input(program, type);
  const ir::Value y = input(program, type);
  program.result = body(x, y).index;
  return lower::lower(program, target::load_target(target), {}, kernels::software_routine);
}

std::vector<std::string> instructions(const Body& body, std::string_view target = target::kDefaultTarget) {
  std::vector<std::string> names;
  for (const lower::Step& step : lowered(body, target).steps) {
    if (!step.instruction.empty()) names.push_back(step.instruction);
  }
  return names;
}

lower::Cost cost(const Body& body, std::string_view target = target::kDefaultTarget, Type type = Type::fp32,
                 int64_t tile = 4096) {
  return cost_of(lowered(body, target, type), target::load_target(target), tile);
}

ir::Value product(ir::Value x, ir::Value y) { return x * y; }
ir::Value quotient(ir::Value x, ir::Value y) { return x / y; }

// The program as written, one instruction at a time, with nothing folded.
lower::Lowered as_written(const ir::Program& program, const target::Target& target, lower::Modes modes) {
  lower::Lowered literal{{}, program.result};
  for (const ir::Instruction& instruction : program.instructions) {
    lower::Step step{{instruction}, instruction.operands};
    step.flush = modes.ftz && is_arithmetic(step.op);
    step.saturate = modes.saturate && is_arithmetic(step.op);
    step.fused = target.fused_multiply_add.value;
    step.nan_is_unequal = target.nan_is_unequal.value;
    step.integral_keeps_negative_zero = target.integral_keeps_negative_zero.value;
    literal.steps.push_back(step);
  }
  return literal;
}

TEST(Lowering, NeverChangesABitAndEveryVectorWidthAgrees) {
  std::mt19937 random(9);
  const Folder folder;
  const std::vector<target::Target> targets = {
      target::load_target("ascend-910b"), target::load_target("ascend-950"), target::load_target("textbook"),
      target::load_target(folder.write("f.toml", "extends='ascend-910b'\nchip.fused_multiply_add=true"))};
  for (int round = 0; round < 1200; ++round) {
    SCOPED_TRACE(round);
    const target::Target& target = targets[round % 4];
    const Type dtype = round % 12 == 2 ? Type::bf16 : round % 8 < 4 ? Type::fp16 : Type::fp32;
    const lower::Modes modes{random() % 3 == 0, random() % 4 == 0};
    const ir::Program program = random_program(dtype, target, random);
    const lower::Lowered literal = as_written(program, target, modes);
    const lower::Lowered fast = lower::lower(program, target, modes, kernels::software_routine);
    const auto pairs = operand_pairs(dtype, 1100, random);
    std::vector<Bits> expected;
    for (size_t i = 0; i < pairs[0].size(); ++i)
      expected.push_back(literal.trace(std::array{pairs[0][i], pairs[1][i]})[literal.result]);
    on_every_simd_target([&] {
      std::vector<Bits> got(expected.size());
      exec::Machine(fast).run({pairs[0], pairs[1]}, got);
      const size_t i = std::ranges::mismatch(got, expected).in1 - got.begin();
      ASSERT_EQ(i, got.size()) << std::hex << pairs[0][i] << " " << pairs[1][i] << ": " << got[i] << ", not "
                               << expected[i];
    });
    if (HasFailure()) return;
  }
}

TEST(Lowering, DropsDeadAndRepeatedInstructions) {
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) {
                exp(x);
                return x * y + y * x;
              }),
              ElementsAre("Mul", "Add"));
}

TEST(Lowering, FoldsANegation) {
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return mad(-x, y, 2); }),
              ElementsAre("Mul", "Sub"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value) { return -x * 3; }), ElementsAre("Muls"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value) { return -(x * 3); }), ElementsAre("Muls"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return x - -y; }), ElementsAre("Add"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return mad(-x, y, -x); }, "textbook"),
              ElementsAre("FusedMulAdd"));
}

TEST(Lowering, TakesTheCheapestForm) {
  EXPECT_THAT(instructions([](ir::Value x, ir::Value) { return 2 * x - 1; }), ElementsAre("Muls", "Adds"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return mad(x, 3, y); }), ElementsAre("Axpy"));
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return y - 3 * x; }), ElementsAre("Axpy"));
  // Axpy would overwrite y.
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return mad(x, 3, y) * y; }),
              ElementsAre("Muls", "Add", "Mul"));
  const Body square_onto = [](ir::Value x, ir::Value y) { return mad(x, x, y); };
  EXPECT_THAT(instructions(square_onto), ElementsAre("Mul", "Add"));
  EXPECT_THAT(instructions(square_onto, "ascend-910b-peak"), ElementsAre("MulAddDst"));
}

TEST(Lowering, NeverContractsWhereThatWouldFuse) {
  EXPECT_THAT(instructions([](ir::Value x, ir::Value y) { return x * 3 + y; }, "ascend-950"),
              ElementsAre("Muls", "Add"));
}

TEST(Lowering, ExpandsWhatHasNoCircuit) {
  EXPECT_THAT(instructions([](ir::Value x, ir::Value) { return rsq(x); }, "ascend-950"),
              ElementsAre("Sqrt", "Div"));
  EXPECT_THAT(instructions(quotient, "textbook"),
              ElementsAre("Reciprocal", "NewtonIter", "Mul", "NewtonIter", "Mul", "Mul"));
  EXPECT_THAT(lowered(quotient, "textbook").assumed(), ElementsAre());
  EXPECT_THAT(lowered(quotient).assumed(), ElementsAre("Div"));
}

TEST(Lowering, TakesASoftwareRoutineFromItsCaller) {
  ir::Program program;
  program.result = exp(input(program, Type::fp32)).index;
  const lower::SoftwareRoutine cube = [](const target::Target&, ir::Op, Type type) {
    ir::Program routine;
    const ir::Value x = input(routine, type);
    routine.result = (x * x * x).index;
    return routine;
  };
  const lower::Lowered expanded = lower::lower(program, target::load_target("textbook"), {}, cube);
  EXPECT_EQ(expanded.trace(std::array{round_to(kFp32, 3)})[expanded.result], round_to(kFp32, 27));
}

TEST(Lowering, NamesWhatTheTargetLacks) {
  const auto error = [](const Body& body, std::string_view target, Type type) {
    return error_from([&] { lowered(body, target, type); });
  };
  EXPECT_EQ(error(product, "ascend-910b", Type::bf16),
            "ascend-910b has no bf16 multiply (Mul); widen with fp32(x) or pass compute=fp32");
  EXPECT_THAT(error([](ir::Value x, ir::Value) { return bits(x) << 1; }, "ascend-310p", Type::fp32),
              HasSubstr("ShiftLeft"));
  EXPECT_THAT(error([](ir::Value x, ir::Value) { return cast(x, Type::fp16, Rounding::floor); },
                    "ascend-310p", Type::fp32),
              HasSubstr("in mode floor; it has rint, odd"));
  EXPECT_THAT(error([](ir::Value x, ir::Value y) { return newton(x, y); }, "ascend-910b", Type::fp32),
              HasSubstr("NewtonIter"));
  EXPECT_THAT(error([](ir::Value x, ir::Value y) { return select(bits(x) < bits(y), x, y); }, "ascend-910b",
                    Type::fp32),
              HasSubstr("i32 comparison"));
}

TEST(Cost, HasTheFiguresOfTheCostTables) {
  EXPECT_EQ(cost(product).cycles, 153);
  EXPECT_EQ(cost(quotient).cycles, 287);
  EXPECT_EQ(cost(product, "textbook", Type::fp16).cycles, 32);
  EXPECT_EQ(cost(quotient, "textbook", Type::fp16).cycles, 128);
  EXPECT_EQ(cost(product, "textbook").cycles, 64);
  EXPECT_EQ(cost(quotient, "textbook").cycles, 384);
  EXPECT_EQ(cost(quotient, "ascend-910b-peak").cycles, 31 + 2 * 64);
  EXPECT_EQ(cost(quotient, "ascend-950").cycles, 35 + 4096 / 16);
  EXPECT_EQ(cost(quotient, "ascend-310b").cycles, 287);
  EXPECT_EQ(cost(quotient, "ascend-310b").provenance, target::Provenance::borrowed);
}

TEST(Cost, CountsWholeRepeatsAndAConversionInItsWiderType) {
  EXPECT_EQ(cost(product, target::kDefaultTarget, Type::fp32, 65).cycles, 25 + 2 * 2);
  EXPECT_EQ(
      cost([](ir::Value x, ir::Value) { return cast(x, Type::fp32); }, target::kDefaultTarget, Type::fp16)
          .cycles,
      32 + 64);
}

TEST(Cost, AConstantVectorTakesSpaceAndNoTime) {
  constexpr int64_t kVector = 4096 * 4;
  EXPECT_EQ(cost(product).buffer_bytes, 2 * kVector);
  const lower::Cost with_constant = cost([](ir::Value x, ir::Value y) { return 2 - x * y; });
  EXPECT_EQ(with_constant.cycles, 153 + 152);
  EXPECT_EQ(with_constant.buffer_bytes, 3 * kVector);
  EXPECT_TRUE(cost(product, target::kDefaultTarget, Type::fp32, 24576).fits);
  EXPECT_FALSE(cost(product, target::kDefaultTarget, Type::fp32, 24577).fits);
}

}  // namespace
}  // namespace ulplab::test
