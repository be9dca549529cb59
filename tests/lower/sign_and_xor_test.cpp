#include <gmock/gmock.h>

#include "language/kernel_text.h"
#include "support/operands.h"

namespace ulplab::test {
namespace {

meter::Candidate of_two(const std::string& result, Type dtype, std::string_view target) {
  return prepare_text(
             fmt::format("kernel k(a, b) ~ a\nparam compute = {}\nreturn {}", name_of(dtype), result),
             options_for(dtype, target))
      .at(0);
}

TEST(SignAndXor, KeepEveryBitOnEveryTarget) {
  for (const std::string& target : target::builtin_target_names()) {
    for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
      // These chips hold a 16-bit float only as its fp32.
      if (dtype != Type::fp32 && (target.starts_with("tt-") || target.starts_with("x86"))) continue;
      const Bits sign = format_of(dtype).sign_bit();
      const Bits one = format_of(dtype).one();
      const std::vector<std::pair<std::string, std::function<Bits(Bits, Bits)>>> rows = {
          {"copysign(a, b)", [&](Bits a, Bits b) { return (a & ~sign) | (b & sign); }},
          {"copysign(abs(a), b)", [&](Bits a, Bits b) { return (a & ~sign) | (b & sign); }},
          {"copysign(-1, b)", [&](Bits, Bits b) { return one | (b & sign); }},
          {"copysign(a, -0.0)", [&](Bits a, Bits) { return a | sign; }},
          {"copysign(a, 2)", [&](Bits a, Bits) { return a & ~sign; }},
          {"from_bits(bits(a) ^ bits(b))", [](Bits a, Bits b) { return a ^ b; }},
          {"from_bits(xor(bits(a), -2))", [&](Bits a, Bits) { return a ^ (2 * sign - 2); }},
      };
      std::vector<Bits> operands = edge_operands(dtype);
      operands.resize(std::min<size_t>(operands.size(), 24));
      operands.insert(operands.end(), {format_of(dtype).quiet_nan() + 5, 2 * sign - 1, sign, 0x1234});
      for (const auto& [result, expected] : rows) {
        const meter::Candidate candidate = of_two(result, dtype, target);
        const lower::Lowered& program = candidate.lowered();
        for (const Bits a : operands) {
          for (const Bits b : operands)
            ASSERT_EQ(program.trace(std::array{a, b})[program.result], expected(a, b))
                << result << " on " << target;
        }
      }
    }
  }
}

TEST(SignAndXor, UseTheInstructionsThatTheChipHas) {
  const auto instructions = [](const std::string& result, std::string_view target) {
    const meter::Candidate candidate = of_two(result, Type::fp16, target);
    std::vector<std::string> names =
        mapped(candidate.lowered().steps, [](const lower::Step& step) { return step.instruction; });
    std::erase(names, "");
    return names;
  };
  using testing::ElementsAre;
  EXPECT_THAT(instructions("from_bits(bits(a) ^ bits(b))", "ascend-910b"), ElementsAre("Or", "And", "Sub"));
  EXPECT_THAT(instructions("from_bits(bits(a) ^ bits(b))", "ascend-950"), ElementsAre("Xor"));
  EXPECT_THAT(instructions("copysign(a, b)", "ascend-910b"), ElementsAre("Abs", "And", "Or"));
  EXPECT_THAT(instructions("copysign(1, b)", "ascend-910b"), ElementsAre("And", "Or"));
}

}  // namespace
}  // namespace ulplab::test
