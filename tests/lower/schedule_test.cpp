// Cost by schedule. The cycles on Tenstorrent are counted from the rules in docs/tenstorrent.md.

#include <gmock/gmock.h>

#include "support/chips.h"
#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

lower::Iteration iteration_on(std::string_view target, const std::string& statements) {
  return written_for(target, "kernel k(x) ~ x\n" + statements + "\n").cost()->iteration.value();
}

double cycles_on(std::string_view target, const std::string& statements) {
  return iteration_on(target, statements).cycles;
}

// x^2 to x^(count+1), which are all alive once the last is made.
std::string many_powers(int count) {
  std::string text = "p0 = x\n";
  for (int i = 1; i <= count; ++i) text += fmt::format("p{} = p{} * x\n", i, i - 1);
  for (int i = count; i > 0; --i) text += fmt::format("p{0} = p{0} + p{1}\n", i - 1, i);
  return text + "return p0";
}

TEST(InOrder, ALoadAStoreAndAStallForEachResultThatIsUsedAtOnce) {
  EXPECT_EQ(cycles_on("tt-wormhole", "return x"), 2);
  EXPECT_EQ(cycles_on("tt-wormhole", "return abs(x)"), 3);
  EXPECT_EQ(cycles_on("tt-wormhole", "return x * x"), 4);
  EXPECT_EQ(cycles_on("tt-wormhole", "s = x * x\nreturn s * s"), 6);
  // The two products fill each other's stall, and the sum waits for the second.
  EXPECT_EQ(cycles_on("tt-wormhole", "return x * x + mad(x, x, 1)"), 7);
  EXPECT_EQ(cycles_on("tt-wormhole", "return max(x, 0)"), 4);
}

TEST(InOrder, ThreeConstantsAreFreeAndTheOthersFillStalls) {
  EXPECT_EQ(cycles_on("tt-blackhole", "return poly(x, 0.1, 0.2, 0.3)"), 2 + 2 * 2);
  // The fourth and the fifth take two instructions each, and three of those four are in stalls.
  EXPECT_EQ(cycles_on("tt-blackhole", "return poly(x, 0.1, 0.2, 0.3, 0.4, 0.6)"), 2 + 4 * 2 + 1);
  EXPECT_EQ(lower::load_cycles(round_to(kFp32, -1)), 0);
  EXPECT_EQ(lower::load_cycles(round_to(kFp32, 0x1.8p23)), 1);
  EXPECT_EQ(lower::load_cycles(round_to(kFp32, 0x1.ffcp3)), 1);
  EXPECT_EQ(lower::load_cycles(0xffff), 1);
  EXPECT_EQ(lower::load_cycles(round_to(kFp32, 0x1.ffep3)), 2);
}

TEST(InOrder, OnlyBlackholeNegatesForFree) {
  EXPECT_EQ(cycles_on("tt-blackhole", "return mad(-x, x, 1)"), 4);
  EXPECT_EQ(cycles_on("tt-wormhole", "return mad(-x, x, 1)"), 5);
}

TEST(InOrder, ASelectIsATestAMoveAndAnEnable) {
  EXPECT_EQ(cycles_on("tt-wormhole", "return select(x < 0, 0, x)"), 2 + 3);
  // The product is made under the test, so nothing is moved.
  EXPECT_EQ(cycles_on("tt-wormhole", "return select(x < 0, x * x, x)"), 2 + 3 + 1);
}

TEST(InOrder, TheListingAddsUpToTheTile) {
  const nlohmann::json shown = json_from({"show", "tanh", "--target", "tt-wormhole", "--tile", "1024"});
  int64_t sum = 0;
  for (const char* part : {"instructions", "overheads"}) {
    for (const nlohmann::json& line : shown[part]) sum += line["cycles"].get<int64_t>();
  }
  EXPECT_EQ(shown["cycles"]["tile"], sum);
  EXPECT_EQ(shown["cycles"]["per_iteration"].get<double>() * 32, sum);
}

TEST(InOrder, AKernelThatSpillsSaysSoAndCannotWin) {
  EXPECT_EQ(iteration_on("tt-wormhole", many_powers(6)).registers, 7);
  EXPECT_FALSE(iteration_on("tt-wormhole", many_powers(8)).spills);
  EXPECT_TRUE(iteration_on("tt-wormhole", many_powers(10)).spills);
  const Folder folder;
  const std::string file = folder.write("k.ulp", "kernel k(x) ~ x\n" + many_powers(10) + "\n");
  EXPECT_THAT(run_ulplab({"show", file, "--target", "tt-wormhole"}).err,
              HasSubstr("spills: it needs 10 registers, and tt-wormhole has 8"));
  std::vector<std::string> choose = {"choose",    file, "--range",  "0x1p-40:0x1.1p-40",
                                     "--max-ulp", "1",  "--target", "tt-wormhole"};
  EXPECT_EQ(json_from(choose, 1)["closest"]["cycles"]["spills"], true);
  EXPECT_THAT(run_ulplab(choose).out, HasSubstr("The closest in fp32 spills"));
  choose.back() = "arm-neoverse-v2";
  EXPECT_EQ(json_from(choose)["best"]["cycles"]["spills"], false);
  const Outcome checked = run_ulplab(
      {"check",
       folder.write(
           "c.toml",
           "check = [{ kernel = 'k.ulp', target = 'tt-wormhole', range = '0:0', max_cycles = 99999 }]")});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out, HasSubstr("it spills: it needs 10 registers"));
}

TEST(InOrder, AConversionWithinAKernelIsAStoreAndALoad) {
  const lower::Iteration iteration = iteration_on("tt-wormhole", "return abs(fp32(bf16(abs(x), trunc)) + 1)");
  EXPECT_EQ(iteration.overheads.at(0).name, "loads and stores");
  EXPECT_EQ(iteration.overheads.at(0).cycles, 4);
}

TEST(InOrder, EachPassOverARowLoadsAndStores) {
  const auto transfers = [](const char* kernel) {
    return json_from({"show", kernel, "--row", "1024", "--target", "tt-wormhole"})["overheads"][0]["cycles"];
  };
  // Both read x twice and write the result. Softmax also writes its exponentials, and reads them again.
  EXPECT_EQ(transfers("rmsnorm"), 3 * 32);
  EXPECT_EQ(transfers("softmax"), 5 * 32);
}

TEST(OnPorts, ATableGivesTheLengthsOfIterationsThatDiffer) {
  const std::string table =
      run_ulplab({"measure", "recip:compute=fp16+fp32", "--dtype", "fp16", "--target", "arm-neoverse-v2"})
          .out;
  EXPECT_THAT(table, HasSubstr(" for 8 "));
  EXPECT_THAT(table, HasSubstr(" for 4 "));
}

// tests/export holds whole kernels to llvm-mca.
TEST(OnPorts, TheBusiestPortSetsTheRate) {
  EXPECT_EQ(cycles_on("arm-neoverse-v2", "return sqrt(x)"), 4.5);
  EXPECT_EQ(cycles_on("arm-neoverse-v2", "repeat 3 { x = fexpa(bits(x)) }\nreturn x"), 3);
  EXPECT_EQ(cycles_on("arm-neoverse-v2", "repeat 11 { x = x + 3 }\nreturn x"), 3);
  EXPECT_EQ(cycles_on("x86-avx512", "repeat 6 { x = x * x }\nreturn x"), 3);
}

TEST(OnPorts, ALongChainWaitsForItsLatencies) {
  const double cycles = cycles_on("x86-avx512", "repeat 200 { x = x * x }\nreturn x");
  EXPECT_GT(cycles, 200 * 2);
  EXPECT_LE(cycles, 200 * 4);
}

TEST(OwnChip, TakesAKindOfMultiplyAddANanRuleSegmentsLatenciesAndRegisters) {
  const Folder folder;
  const std::string chip = folder.write("chip.toml", R"(extends = "textbook"
[chip]
repeat_bytes = 128
multiply_add = "blackhole"
cost_model = "in_order"
registers = 4
[instructions]
Mul = { latency = 5 }
Min = { nan = "number" }
Max = { nan = "second" }
Reciprocal = { table = "2x3", segments = [[32, 4], [20, 2]], segment_shift = 1 }
)");
  const auto at = [&](const std::string& value, double x, double y) {
    return kFp32.to_double(
        output_at(of_two_inputs(chip, "return " + value), {round_to(kFp32, x), round_to(kFp32, y)}));
  };
  EXPECT_EQ(at("x * y", 0x1p-100, 0x1p-30), 0);
  EXPECT_EQ(at("min(x, y)", NAN, 3), 3);
  EXPECT_EQ(at("max(x, y)", NAN, 3), 3);
  EXPECT_THAT(at("max(x, y)", 3, NAN), testing::IsNan());
  EXPECT_EQ(at("rec(x)", 1.3, 0), 14.0 / 16);
  EXPECT_EQ(at("rec(x)", 3.9, 0), 9.0 / 32);
  EXPECT_EQ(cycles_on(chip, "return x * x"), 7);
  EXPECT_TRUE(iteration_on(chip, many_powers(6)).spills);
}

TEST(OwnChip, ChangesAndRemovesAnInstructionByWhatItImplements) {
  const Folder folder;
  const auto extended = [&](const std::string& text) {
    return folder.write("chip.toml", "extends = 'tt-wormhole'\n" + text);
  };
  const meter::Candidate least =
      of_two_inputs(extended("instructions.Min.nan = 'propagate'"), "return min(x, y)");
  EXPECT_TRUE(kFp32.is_nan(output_at(least, {kFp32.quiet_nan(), kFp32.one()})));
  EXPECT_EQ(least.lowered().steps[least.lowered().result].mnemonic, "SFPSWAP.min");
  EXPECT_EQ(target::load_target(extended("remove = ['Min']")).any("Min"), nullptr);
  EXPECT_TRUE(is_refused({"list", "--target", extended("instructions.Add.latency = 3")},
                         "name one of SFPADD, SFPIADD"));
}

// (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which a rounded product loses.
TEST(OwnChip, AnIeeeMultiplyAddOnTenstorrentIsFused) {
  const Folder folder;
  const std::string chip = folder.write("chip.toml", "extends = 'tt-wormhole'\nchip.multiply_add = 'ieee'");
  EXPECT_EQ(output_at(of_two_inputs(chip, "return mad(x, x, y)"),
                      {round_to(kFp32, 1 + 0x1p-12), round_to(kFp32, -1 - 0x1p-11)}),
            round_to(kFp32, 0x1p-24));
}

TEST(OwnChip, ACostModelChangesNoBitsAndIsNeededForRegisters) {
  const Folder folder;
  const auto extended = [&](const std::string& text) {
    return folder.write("chip.toml", "extends = 'ascend-910b'\n" + text);
  };
  const std::string statements = "return from_bits(bits(x) & bits(y))";
  EXPECT_EQ(output_at(of_two_inputs(extended("chip.cost_model = 'in_order'"), statements),
                      {0x3f8f0ff0, 0x3ff300ff}),
            0x3f8300f0);
  EXPECT_TRUE(is_refused({"list", "--target", extended("chip.registers = 2")}, "registers needs cost_model"));
}

TEST(OwnChip, ItsMistakesAreNamed) {
  const Folder folder;
  const auto error = [&](const std::string& text) {
    return error_from(
        [&] { target::load_target(folder.write("chip.toml", "extends = \"textbook\"\n" + text)); });
  };
  EXPECT_THAT(error("chip.multiply_add = \"grayskull\""),
              HasSubstr("multiply_add is one of ieee, wormhole, blackhole"));
  EXPECT_THAT(error("chip.cost_model = \"ports\""), HasSubstr("Add needs its ports"));
  EXPECT_THAT(error("instructions.Compare.nan = \"second\""), HasSubstr("the nan of a comparison"));
  EXPECT_THAT(error("instructions.Reciprocal.segments = [[511, 1], [400, 1], [300, 1]]"),
              HasSubstr("takes a power of two"));
  EXPECT_THAT(error("instructions.Reciprocal.segments = [[511, 2]]"),
              HasSubstr("segment 0 of Reciprocal reaches 1,"));
  EXPECT_THAT(error("instructions.FOO = { implements = \"Ad\", types = [\"fp32\"] }"), HasSubstr("Add"));
}

}  // namespace
}  // namespace ulplab::test
