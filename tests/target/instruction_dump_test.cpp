#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "support/dumps.h"
#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Nothing like any instruction, with subnormals, infinities and NaNs among its results.
Bits device(Bits x) { return (x * 40503 + 7) & 0xffffU; }

class InstructionDumps : public testing::Test {
 protected:
  InstructionDumps() {
    Patterns outputs = every_16_bit_pattern();
    std::ranges::transform(outputs, outputs.begin(), device);
    folder.write("got.bin", raw_bytes(outputs));
  }

  std::string target(std::string_view instructions, std::string_view base = "ascend-910b") const {
    return folder.write("chip.toml",
                        fmt::format("extends = \"{}\"\n[instructions]\n{}\n", base, instructions));
  }

  meter::Candidate kernel(std::string_view body, const std::string& chip, Type dtype = Type::fp16,
                          lower::Modes modes = {}) const {
    meter::KernelOptions options = options_for(dtype, chip);
    options.modes = modes;
    return request::prepare(folder.write("k.ulp", fmt::format("kernel k(x) ~ x\nreturn {}\n", body)), options)
        .at(0);
  }

  std::string refusal(std::string_view instructions) const {
    return error_from([&] { target::load_target(target(instructions)); });
  }

  static Patterns outputs_of(const meter::Candidate& candidate,
                             ir::AssumedRounding rounding = ir::AssumedRounding::nearest) {
    const Patterns inputs = every_16_bit_pattern();
    Patterns outputs(inputs.size());
    candidate.runners(rounding)()({inputs}, outputs);
    return outputs;
  }

  static Patterns expected() {
    Patterns outputs = every_16_bit_pattern();
    for (Bits& x : outputs) x = kFp16.is_nan(device(x)) ? kFp16.quiet_nan() : device(x);
    return outputs;
  }

  Folder folder;
};

TEST_F(InstructionDumps, DefineTheInstructionEvenWhereItWasExpandedOrFlushed) {
  for (const char* base : {"ascend-910b", "ascend-950", "textbook"}) {
    for (const auto& [name, call] : {std::pair{"Exp", "exp(x)"},
                                     {"Ln", "ln(x)"},
                                     {"Sqrt", "sqrt(x)"},
                                     {"Reciprocal", "rec(x)"},
                                     {"Rsqrt", "rsq(x)"}}) {
      const meter::Candidate candidate =
          kernel(call, target(fmt::format("{}.dump.fp16 = \"got.bin\"", name), base));
      EXPECT_THAT(candidate.assumed(), IsEmpty());
      EXPECT_TRUE(outputs_of(candidate, ir::AssumedRounding::away_from_zero) == expected())
          << base << " " << name;
    }
  }
}

TEST_F(InstructionDumps, LeaveOtherTypesAndWhatIfTablesAlone) {
  const std::string chip = target("Exp.dump.fp16 = \"got.bin\"\nReciprocal.dump.fp16 = \"got.bin\"");
  EXPECT_THAT(kernel("exp(x)", chip, Type::fp32).assumed(), ElementsAre("Exp"));
  EXPECT_TRUE(outputs_of(kernel("rec(x, 6x7)", chip)) == outputs_of(kernel("rec(x, 6x7)", "ascend-910b")));
}

TEST_F(InstructionDumps, GiveTheSameBitsInScalarAndSimdInEveryMode) {
  const std::string chip = target("Exp.dump.fp16 = \"got.bin\"");
  for (const lower::Modes modes : {lower::Modes{}, lower::Modes{true, false}, lower::Modes{false, true}}) {
    const meter::Candidate candidate =
        kernel("select(x < 1, exp(exp(x) * 0.5), exp(x))", chip, Type::fp16, modes);
    Patterns scalar = every_16_bit_pattern();
    for (Bits& x : scalar) x = candidate.lowered().trace({&x, 1}).at(candidate.lowered().result);
    on_every_simd_target([&] { EXPECT_TRUE(outputs_of(candidate) == scalar); });
  }
  EXPECT_EQ(outputs_of(kernel("exp(x)", chip, Type::fp16, {true, false}))[0], 0);  // the device gives 0x0007
}

TEST_F(InstructionDumps, MayComeInAnyOrderWithTheirInputs) {
  Patterns inputs = every_16_bit_pattern();
  std::reverse(inputs.begin(), inputs.end());
  inputs.push_back(5);
  Patterns outputs = inputs;
  std::ranges::transform(outputs, outputs.begin(), device);
  folder.write("x.bin", raw_bytes(inputs));
  folder.write("y.bin", raw_bytes(outputs));
  const char* entry = R"(Ln.dump.fp16 = { input = "x.bin", got = "y.bin" })";
  EXPECT_TRUE(outputs_of(kernel("ln(x)", target(entry))) == expected());

  inputs.back() = 6;
  folder.write("x.bin", raw_bytes(inputs));
  EXPECT_THAT(refusal(entry), HasSubstr("gives both"));
  folder.write("x.bin", raw_bytes({0, 1}));
  folder.write("y.bin", raw_bytes({0, 1}));
  EXPECT_THAT(refusal(entry), HasSubstr("covers 2 of the 65536 inputs of fp16, and lacks 0x0002"));
}

TEST_F(InstructionDumps, AreRefusedUnlessWhole) {
  folder.write("short.bin", "abcd");
  EXPECT_THAT(refusal("Exp.dump.fp16 = \"short.bin\""), testing::ContainsRegex("chip.toml:3:.*has 2 values"));
  EXPECT_THAT(refusal("Exp.dump.fp16 = \"absent.bin\""), HasSubstr("No such file"));
  EXPECT_THAT(refusal("Exp.dump.fp32 = \"got.bin\""), HasSubstr("only in fp16 or bf16"));
  EXPECT_THAT(refusal("Exp.dump.bf16 = \"got.bin\""), HasSubstr("add that to its types"));
  EXPECT_THAT(refusal("Exp.dump = \"got.bin\""), HasSubstr("dump.fp16"));
  EXPECT_THAT(refusal("Div.dump.fp16 = \"got.bin\""), HasSubstr("unknown Div key 'dump'"));
}

}  // namespace
}  // namespace ulplab::test
