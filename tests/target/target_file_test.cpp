#include <gmock/gmock.h>

#include "support/files.h"
#include "support/lab.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kBase = "extends = \"ascend-910b\"\n";

TEST(TargetFile, EveryBuiltInFigureHasAMarkAndASource) {
  EXPECT_THAT(
      target::builtin_target_names(),
      testing::ElementsAre("arm-neoverse-v2", "ascend-310b", "ascend-310p", "ascend-910b", "ascend-910b-peak",
                           "ascend-950", "textbook", "tt-blackhole", "tt-wormhole", "x86-avx512"));
  for (const std::string& name : target::builtin_target_names()) {
    const target::Target target = target::load_target(name);
    EXPECT_EQ(target.name, name);
    for (const auto& [instruction, spec] : target.instructions) {
      SCOPED_TRACE(testing::Message() << name << " " << instruction);
      EXPECT_NE(spec.types.value.empty() ? spec.conversions.provenance : spec.types.provenance,
                target::Provenance::unstated);
      // A schedule has no fixed costs.
      const auto fixed = target.is_scheduled() ? std::pair{spec.per_repeat.provenance, spec.per_repeat.source}
                                               : std::pair{spec.fixed.provenance, spec.fixed.source};
      for (const auto& [provenance, source] :
           {std::pair{spec.per_repeat.provenance, spec.per_repeat.source}, fixed}) {
        EXPECT_NE(provenance, target::Provenance::unstated);
        EXPECT_NE(source, "");
        EXPECT_EQ(provenance == target::Provenance::borrowed, name.starts_with("ascend-310"));
        EXPECT_TRUE(name != "textbook" || spec.expand.value ||
                    provenance == target::Provenance::illustrative);
      }
    }
  }
}

TEST(TargetFile, ExtendsAFileBesideItAndChangesOnlyWhatItNames) {
  const Folder folder;
  folder.write("chips/base.toml", std::string(kBase) + "[instructions]\nDiv.per_repeat = { fp32 = 10 }\n");
  const std::string path =
      folder.write("chips/mine.toml", "extends = 'base.toml'\ninstructions.Div.fixed = 7\n");
  EXPECT_EQ(candidate_of("div:method=native", Type::fp32, path).cost()->cycles, 7 + 10 * 64);
  EXPECT_EQ(candidate_of("div:method=native,compute=fp16", Type::fp16, path).cost()->cycles, 7 + 4 * 32);
  EXPECT_EQ(target::load_target(path).name, "mine");
  EXPECT_EQ(target::load_target(path).instructions.at("Div").fixed.provenance, target::Provenance::unstated);
}

TEST(TargetFile, ATableAndFusionChangeTheBits) {
  const Folder folder;
  const std::string fused =
      folder.write("fused.toml", std::string(kBase) + "chip.fused_multiply_add = true\n");
  // The independent model's figure for a fused residual step.
  EXPECT_EQ(measure(candidate_of("recip:compute=fp16,steps=1,guard=off", Type::fp16, fused), {{"1:2"}})
                .accuracy.misrounded(),
            4);
  const std::string riscv =
      folder.write("riscv.toml", std::string(kBase) + "instructions.Reciprocal.table = '7x7'\n");
  EXPECT_EQ(evaluate(candidate_of("recip:steps=0,guard=off", Type::fp32, riscv), {0x3f800000, 0}).got,
            0x3f7f0000);
}

TEST(TargetFile, AnInstructionWithNoCostIsCostedAsAdd) {
  const Folder folder;
  const target::Target target = target::load_target(
      folder.write("t.toml", std::string(kBase) + "instructions.NewtonIter.types = ['fp32']\n"));
  const target::InstructionSpec& spec = target.instructions.at("NewtonIter");
  EXPECT_EQ(spec.fixed.value, 24);
  EXPECT_EQ(spec.per_repeat.value[static_cast<size_t>(Type::fp32)], 2);
  EXPECT_EQ(spec.per_repeat.provenance, target::Provenance::inferred);
}

TEST(TargetFile, ReadsWhatWindowsEditorsSave) {
  const Folder folder;
  const std::string text = "extends = 'ascend-910b'\r\n\r\n[instructions.Div]\r\n\tfixed = 1\r\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : text) utf16 += {c, '\0'};
  for (const std::string& bytes : {"\xef\xbb\xbf" + text, utf16}) {
    EXPECT_EQ(target::load_target(folder.write("t.toml", bytes)).instructions.at("Div").fixed.value, 1);
  }
}

TEST(TargetFile, ABrokenOneGetsItsLineAndTheCause) {
  const Folder folder;
  const auto error = [&](const std::string& text) {
    return error_from([&] { target::load_target(folder.write("t.toml", text)); });
  };
  for (const auto& [line, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[instructions.Mul", "t.toml:2:"},
           {"schema = 2", "t.toml:2:10: this version of ulplab reads schema = 1 only"},
           {"nmae = 'x'", "did you mean 'name'"},
           {"instructions.Dvi.fixed = 1", "did you mean 'Div'"},
           {"instructions.Mul.per_repaet = 1", "did you mean 'per_repeat'"},
           {"instructions.Mul.per_repeat = -1", "per_repeat must be a number from 0"},
           {"instructions.Mul.per_repeat = nan", "per_repeat must be a number from 0"},
           {"instructions.Mul.fixed = '3'", "fixed must be a whole number"},
           {"instructions.Mul.types = ['fp8']", "unknown type 'fp8'"},
           {"instructions.Mul.fixed = { value = 1, mark = 'guessed' }", "unknown mark 'guessed'"},
           {"instructions.Reciprocal.table = '40x8'", "1 to 16 index bits"},
           {"instructions.Cast.conversions = { fp32 = ['rint'] }", "FROM:TO"},
           {"instructions.NewtonIter.fixed = 1", "NewtonIter has no types"},
           {"instructions.Div = { expand = true, steps.fp16 = 1 }", "needs its number of steps"},
           {"chip.repeat_bytes = 0", "repeat_bytes must be a whole number from 4"},
           {"remove = ['Xor']", "unknown inherited instruction 'Xor'"}}) {
    EXPECT_THAT(error(std::string(kBase) + line + "\n"), HasSubstr(cause)) << line;
  }
  EXPECT_THAT(error("extends = 't.toml'"), HasSubstr("cycle"));
  EXPECT_THAT(error("extends = 'gone.toml'"), HasSubstr("t.toml:1:11: cannot read target file"));
  EXPECT_THAT(error(""), HasSubstr("has no Add"));
  EXPECT_THAT(error(std::string(300000, '\n')), HasSubstr("larger than the limit"));
  EXPECT_THAT(error_from([&] { target::load_target(folder.path()); }), HasSubstr("Is a directory"));
}

TEST(TargetFile, ExpansionsThatUseEachOtherAreRefused) {
  const Folder folder;
  const std::string path =
      folder.write("t.toml", "extends = 'textbook'\ninstructions.Reciprocal.expand = true\n");
  EXPECT_THAT(error_from([&] { candidate_of("recip", Type::fp32, path); }), HasSubstr("expand back into it"));
}

}  // namespace
}  // namespace ulplab::test
