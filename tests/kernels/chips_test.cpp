// The built-ins and the commands on Tenstorrent, Arm and x86. The bounds of the defaults are in checks/.

#include "support/chips.h"

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

using testing::HasSubstr;

std::set<std::string> mnemonics_of(std::string_view kernel, std::string_view chip) {
  const Words all = mapped(candidate_of(kernel, Type::fp32, chip).lowered().steps, &lower::Step::mnemonic);
  return {all.begin(), all.end()};
}

TEST(OnChips, NoDefaultSpillsOrAssumesAnything) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for (const char* chip : kScheduledChips) {
      for (const Type dtype : float_types()) {
        const meter::Candidate candidate = candidate_of(recipe.name, dtype, chip);
        EXPECT_FALSE(candidate.cost()->spills()) << recipe.name << " in " << name_of(dtype) << " on " << chip;
        EXPECT_THAT(candidate.assumed(), testing::IsEmpty());
      }
    }
  }
}

TEST(OnChips, TheBuiltInsUseEachChipsOwnInstructions) {
  using testing::IsSupersetOf;
  EXPECT_THAT(mnemonics_of("exp", "x86-avx512"), IsSupersetOf({"VSCALEFPS"}));
  EXPECT_THAT(mnemonics_of("log", "x86-avx512"), IsSupersetOf({"VGETEXPPS", "VGETMANTPS"}));
  EXPECT_THAT(mnemonics_of("exp:method=table", "arm-neoverse-v2"), IsSupersetOf({"FEXPA", "FSCALE"}));
  EXPECT_THAT(mnemonics_of("rsqrt:form=classic", "arm-neoverse-v2"), IsSupersetOf({"FRSQRTE", "FRSQRTS"}));
  EXPECT_THAT(mnemonics_of("recip", "tt-blackhole"), IsSupersetOf({"SFPARECIP", "SFPEXEXP", "SFPSETEXP"}));
  EXPECT_THAT(mnemonics_of("log", "tt-wormhole"), IsSupersetOf({"SFPSETEXP.imm", "SFPCAST"}));
}

TEST(OnChips, TheOtherMethodsHaveNoFault) {
  const meter::Coverage sample{.sample = 100'000};
  for (const char* kernel : {"exp:method=table", "recip:form=classic", "rsqrt:form=classic",
                             "sqrt:form=classic", "log:method=table"})
    EXPECT_TRUE(stays_within(3, candidate_of(kernel, Type::fp32, "arm-neoverse-v2"), sample)) << kernel;
  for (const char* chip : kScheduledChips) {
    for (const char* kernel :
         {"tanh:method=lean", "sinh:method=lean", "sigmoid:method=lean", "erf:method=rational",
          "recip:method=native", "sqrt:method=native", "log:method=native"})
      EXPECT_TRUE(stays_within(1, candidate_of(kernel, Type::bf16, chip), {.ignore_subnormals = true}))
          << kernel << " on " << chip;
  }
}

TEST(OnChips, TenstorrentTakesASubnormalInputAsAZero) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for (const char* chip : kTenstorrent) {
      const meter::Candidate candidate = candidate_of(recipe.name, Type::fp32, chip);
      for (const Bits sign : {0U, kFp32.sign_bit()}) {
        const Bits got = output_at(candidate, {sign | 0x00400000, kFp32.one()});
        EXPECT_EQ(kFp32.is_subnormal(got) ? kFp32.sign(got) : got, output_at(candidate, {sign, kFp32.one()}))
            << recipe.name << " on " << chip;
      }
    }
  }
}

TEST(OnChips, TheChipsOwnConversionIsCheaperAndLosesNan) {
  const meter::Candidate own = candidate_of("exp:convert=chip", Type::bf16, "tt-blackhole");
  EXPECT_EQ(own.cost()->iteration->cycles + 10,
            candidate_of("exp", Type::bf16, "tt-blackhole").cost()->iteration->cycles);
  EXPECT_EQ(output_at(own, {kBf16.quiet_nan()}), kBf16.infinity());
  EXPECT_TRUE(stays_within(0.51, own, {.ranges = {"-inf:inf"}, .ignore_subnormals = true}));
  EXPECT_THAT(error_from([] { candidate_of("exp:convert=chip", Type::bf16); }),
              HasSubstr("convert has no effect"));
}

TEST(OnChips, ChooseSaysThatTheChipFlushes) {
  const Outcome outcome =
      run_ulplab({"choose", "rsqrt", "--dtype", "bf16", "--max-ulp", "1", "--target", "tt-wormhole"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("tt-wormhole flushes those to zero. Add --ignore-subnormals"));
}

TEST(OnChips, ChooseNamesThePolynomialThatRunsInPlaceOfExp) {
  const nlohmann::json shown =
      json_from({"choose", "exp", "--max-ulp", "1", "--sample", "10000", "--target", "x86-avx512"});
  EXPECT_THAT(shown["best"]["kernel"].get<std::string>(),
              HasSubstr("method=poly,degree=6,fit=remez,scheme=horner"));
}

TEST(OnChips, OptimizeBeatsTheDefault) {
  for (const char* chip : {"tt-blackhole", "arm-neoverse-v2", "x86-avx512"}) {
    const nlohmann::json shown =
        json_from({"optimize", "exp", "--dtype", "bf16", "--range", "-20:20", "--max-ulp", "1",
                   "--ignore-subnormals", "--effort", "1", "--target", chip});
    EXPECT_LE(shown["best"]["ulp"]["max"], 1) << chip;
    EXPECT_EQ(shown["best"]["exhaustive"], true);
    EXPECT_LT(shown["best"]["cycles"]["tile"].get<double>(),
              0.8 * shown["start"]["cycles"]["tile"].get<double>())
        << chip;
  }
}

std::string explained_on(const char* chip, const std::string& text, const std::string& x) {
  const Folder folder;
  return run_ulplab({"explain", folder.write("k.ulp", text), x, "--target", chip}).out;
}

TEST(OnChips, ExplainNamesWhatTheChipDoes) {
  EXPECT_THAT(
      explained_on("tt-blackhole",
                   "kernel k(x) ~ 1 / x\ny = rec(x)\nrepeat 2 { y = mad(y, mad(-x, y, 1), y) }\nreturn y\n",
                   "0x1.0ap119"),
      HasSubstr("by a flush: the product"));
  EXPECT_THAT(explained_on("tt-wormhole", "kernel k(x) ~ x * x - 2\nreturn mad(x, x, -2)\n", "1.4142135"),
              HasSubstr("only partly fused"));
  EXPECT_THAT(explained_on("tt-wormhole", "kernel k(x) ~ 256 * x\nreturn addexp(x, 8)\n", "1e38"),
              HasSubstr("an exponent that wraps"));
  EXPECT_THAT(explained_on("tt-wormhole", "kernel k(x) ~ tanh(x)\nreturn min(x, 1)\n", "nan"),
              HasSubstr("a lost NaN"));
  EXPECT_THAT(explained_on("x86-avx512", "kernel k(x) ~ tanh(x)\nreturn min(x, 1)\n", "nan"),
              HasSubstr("a lost NaN"));
  EXPECT_THAT(explained_on("x86-avx512", "kernel k(x) ~ 1 / x\nreturn rec(x)\n", "1.37"),
              HasSubstr("Add a Newton step"));
  EXPECT_THAT(explained_on("arm-neoverse-v2", "kernel k(x) ~ 8 * x\nreturn ldexp(x, 4)\n", "3"),
              HasSubstr("where 3 would be right"));
}

TEST(OnChips, ExplainBlamesNoBoundOrThresholdForALostNan) {
  for (const char* chip : {"tt-wormhole", "tt-blackhole", "x86-avx512"}) {
    EXPECT_THAT(explained_on(chip, "kernel k(x) ~ min(x, 6)\nreturn min(x, 6)\n", "nan"),
                HasSubstr("a lost NaN"));
    EXPECT_THAT(explained_on(chip, "kernel k(x) ~ min(sqrt(x), 6)\nreturn min(abs(sqrt(x)), 6)\n", "-1"),
                HasSubstr("a lost NaN"));
  }
  for (const char* result : {"select(x == x, min(x, inf), x)", "fp32(bf16(x, round))"})
    EXPECT_THAT(explained_on("tt-blackhole", fmt::format("kernel k(x) ~ x\nreturn {}\n", result), "nan"),
                HasSubstr("a lost NaN"));
}

TEST(OnChips, ExplainNamesTheRuleOfAComparison) {
  EXPECT_THAT(
      explained_on("tt-blackhole", "kernel k(x) ~ sqrt(x)\nreturn select(x < 0, nan, sqrt(x))\n", "-0"),
      HasSubstr("puts -0 below 0"));
  EXPECT_THAT(explained_on("tt-wormhole",
                           "kernel k(x) ~ abs(x)\nreturn select(bits(x) < 0x7f800000, abs(x), 0)\n", "-2"),
              HasSubstr("compares by a difference, and -1073741824 - 2139095040 gives 1082130432"));
}

TEST(OnChips, ExplainFindsTheLimitsOfExponentFields) {
  for (const char* chip : kTenstorrent) {
    for (const char* exponent : {"exexp(x)", "shr(bits(x), 23) - 127"}) {
      const std::string kernel =
          fmt::format("kernel k(x) ~ log2(x)\nreturn fp32({}) + lib.log2(setexp(x, 127))\n", exponent);
      // 1e-40 is 1.09 * 2^-133.
      EXPECT_THAT(explained_on(chip, kernel, "1e-40"), HasSubstr("its field reads 0 where -6 is meant"));
      for (const char* x : {"0", "inf"})
        EXPECT_THAT(explained_on(chip, kernel, x), HasSubstr("which has no exponent")) << x;
    }
    EXPECT_THAT(explained_on(chip, "kernel k(x) ~ x / 1024\nreturn addexp(x, -10)\n", "0"),
                HasSubstr("which has no exponent"));
  }
  const std::string by_table = "kernel k(x) ~ exp2(x)\nreturn fexpa(bits(x + 0x1.803f8p17))\n";
  EXPECT_THAT(explained_on("arm-neoverse-v2", by_table, "-130"), HasSubstr("its field would be -3,"));
  EXPECT_THAT(explained_on("arm-neoverse-v2", by_table, "200"), HasSubstr("its field would be 327,"));
}

TEST(OnChips, ABoolResultIsRefusedByName) {
  for (const char* chip : kScheduledChips)
    EXPECT_TRUE(
        is_refused({"show", "exp", "--out-dtype", "bool", "--target", chip}, "no Cast from fp32 to bool"));
}

TEST(OnChips, RowsWork) {
  for (const char* chip : kScheduledChips) {
    for (const char* kernel : {"softmax", "rmsnorm"}) {
      const nlohmann::json shown = json_from(
          {"measure", kernel, "--row", "256", "--dtype", "bf16", "--families", "plain", "--target", chip});
      EXPECT_LT(shown["ulp"]["max"], 0.6) << kernel << " on " << chip;
    }
  }
}

TEST(OnChips, WhatCannotBeExportedIsRefused) {
  const auto show = [](const char* kernel, const std::string& chip, Words more = {}) {
    more.insert(more.begin(), {"show", kernel, "--as", "c", "--target", chip});
    return more;
  };
  const Folder folder;
  const std::string other =
      folder.write("chip.toml", "extends = \"x86-avx512\"\ninstructions.VRCP14PS.table = \"7x7\"\n");
  EXPECT_TRUE(is_refused(show("exp", "tt-wormhole"), "tt-wormhole has no C intrinsics"));
  EXPECT_TRUE(is_refused(show("recip:seed=6x6", "x86-avx512"), "has no table of 6x6"));
  EXPECT_TRUE(is_refused(show("recip", other), "computes the reciprocal in another way"));
  EXPECT_TRUE(is_refused(show("exp", "x86-avx512", {"--ftz"}), "leave out --ftz"));
  EXPECT_TRUE(is_refused(show("softmax", "x86-avx512", {"--row", "64"}), "works on whole rows"));
  for (const char* name : {"2x", "a b", "f();", "int", "size_t"})
    EXPECT_TRUE(is_refused(show("exp", "x86-avx512", {"--name", name}), "cannot name a C function"));
  EXPECT_TRUE(is_refused({"show", "exp", "--name", "f"}, "needs --as c"));
  EXPECT_TRUE(is_refused({"show", "exp", "--as", "ascendc", "--target", "x86-avx512"},
                         "--as c writes its intrinsics"));
  EXPECT_TRUE(is_refused({"measure", source_path("examples/ascendc/SinhCustom"), "--function", "sinh",
                          "--target", "tt-wormhole"},
                         "runs no Ascend C"));
}

}  // namespace
}  // namespace ulplab::test
