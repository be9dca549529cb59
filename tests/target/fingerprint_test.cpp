#include "ulplab/target/fingerprint.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "ulplab/target/fields.h"

namespace ulplab::test {
namespace {

void alter(bool& value) { value = !value; }
void alter(double& value) { ++value; }
void alter(target::ByType& value) { value.at(static_cast<size_t>(Type::fp16)) = 77; }
void alter(ir::TableShape& value) { ++value.output_bits; }
void alter(Rounding& value) { value = Rounding::odd; }
void alter(std::vector<Type>& value) { value.push_back(Type::i16); }
void alter(target::Conversions& value) { value[{Type::fp32, Type::fp16}].push_back(Rounding::odd); }
void alter(std::string& value) { value += "x"; }
void alter(Words& value) { value.emplace_back("x"); }
void alter(ir::Segments::Lines& value) { value.push_back({1, 2}); }
template <target::Worded Enum>
void alter(Enum& value) {
  value = static_cast<Enum>(1);
}
void alter(target::Dumps& value) { value[Type::fp16] = {"a.bin", std::make_shared<std::vector<Bits>>(4)}; }

TEST(Fingerprint, ChangesWithTheValueOfEachFieldAndNotWithItsMark) {
  target::Target target = target::load_target("ascend-910b");
  const uint64_t original = fingerprint(target);
  const auto check = [&](const auto& field, auto& member) {
    const auto before = member;
    member = {before.value, target::Provenance::illustrative, "elsewhere"};
    EXPECT_EQ(fingerprint(target), original) << field.name;
    alter(member.value);
    EXPECT_NE(fingerprint(target), original) << field.name;
    member = before;
  };
  for_each_field(target::kChipFields, target, check);
  for_each_field(target::kInstructionFields, target.instructions.at("Sqrt"), check);
}

TEST(Fingerprint, SeesADumpsOutputsAndNotTheOrderOfAList) {
  target::Target target = target::load_target("ascend-910b");
  target::InstructionSpec& sqrt = target.instructions.at("Sqrt");
  alter(sqrt.dumps.value);
  const uint64_t original = fingerprint(target);
  std::ranges::reverse(sqrt.types.value);
  sqrt.dumps.value[Type::fp16].file = "b.bin";
  EXPECT_EQ(fingerprint(target), original);
  sqrt.dumps.value[Type::fp16].outputs = std::make_shared<std::vector<Bits>>(4, 1);
  EXPECT_NE(fingerprint(target), original);
}

// So a field or a type that is added later leaves the fingerprints in baselines as they are.
TEST(Fingerprint, HoldsNothingOfADefaultOrOfATypeThatTheTargetLacks) {
  EXPECT_EQ(fingerprint(target::Target{}), 0);
  target::Target target = target::load_target("ascend-310p");
  const uint64_t original = fingerprint(target);
  target.instructions.at("Add").per_repeat.value.at(static_cast<size_t>(Type::bf16)) = 77;
  EXPECT_EQ(fingerprint(target), original);
}

// The digests are those of tests/released/files/baseline.toml, which ulplab 0.1.0 wrote.
TEST(Fingerprint, OfTheReleaseIsWhatItsBaselinesHold) {
  EXPECT_EQ(released_fingerprint(target::load_target("ascend-910b")), 0x734d8fcd31d5f58b);
  EXPECT_EQ(released_fingerprint(target::load_target("ascend-950")), 0x1aca058bdc2ee519);
  EXPECT_EQ(released_fingerprint(target::load_target("textbook")), 0x0d9bbdd7fe7049cb);
  EXPECT_EQ(released_fingerprint(target::load_target("chip.toml", source_path("tests/released/files"))),
            0xfcdec7ba22ba7674);
}

}  // namespace
}  // namespace ulplab::test
