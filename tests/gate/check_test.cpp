#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/base/text.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// The independent model gives this 1.6675 ULP, at 0x3c89. It is Reciprocal, Mul, Sub and Mul: 322 cycles.
const std::string kRecipFile =
    "[[check]]\nkernel = 'recip:compute=fp16,steps=1,form=classic,guard=off'\ndtype = 'fp16'\nrange = "
    "'1:2'\n";

std::string newton_file(int steps, const std::string& step = "y * (2 - x * y)") {
  return "kernel r(x) ~ 1 / x\ny = rec(x)\nrepeat " + std::to_string(steps) + " {\n y = " + step +
         "\n}\nreturn y\n";
}

class Gate : public testing::Test {
 protected:
  int status(const std::string& text) {
    return run_ulplab({"check", folder_.write("checks.toml", text)}).status;
  }
  json failures(const std::string& text) {
    return json_from({"check", folder_.write("checks.toml", text)}, 1)["results"][0]["failures"];
  }

  Folder folder_;
};

TEST_F(Gate, EachLimitPassesAndFails) {
  for (const auto& [met, missed] : std::initializer_list<std::pair<const char*, const char*>>{
           {"max_ulp = 1.67", "max_ulp = 1.66"},
           {"max_cycles = 322", "max_cycles = 321"},
           {"max_abs = 8.15e-4", "max_abs = 8.14e-4"},
           {"max_rel = 2e-3", "max_rel = 9e-4"},
           {"standard = 'cann'", "standard = 'opencl'"},
           {"output_range = '0.49:1'", "output_range = '0.49:0.999'"},
           {"max-ulp = 2", "monotonic = true"}}) {
    EXPECT_EQ(status(kRecipFile + met), 0) << met;
    EXPECT_EQ(failures(kRecipFile + missed)[0]["limit"], split(missed, "=")[0]);
  }
  EXPECT_EQ(status("[[check]]\nkernel = 'exp:method=native'\ndtype = 'fp16'\nmonotonic = true"), 0);
}

TEST_F(Gate, AFaultFailsUnlessItsClassIsAllowed) {
  const std::string entry = "[[check]]\nkernel = 'rsqrt:guard=off'\ndtype = 'fp16'\nmax_ulp = 1\n";
  EXPECT_EQ(failures(entry + "allow = ['zero']")[0]["limit"], "nan");
  EXPECT_EQ(status(entry + "allow = ['nan']"), 0);
}

TEST_F(Gate, AssumedInstructionsAreJudgedAtTheirBounds) {
  const std::string entry = "[[check]]\nkernel = 'recip:method=native'\nrange = '1:2'\nmax_ulp = 0.5\n";
  EXPECT_THAT(failures(entry)[0]["message"], HasSubstr("at the bounds"));
  EXPECT_EQ(status(entry + "at_bounds = false"), 0);
}

TEST_F(Gate, ListsMakeOneCheckEach) {
  const std::string path = folder_.write("c.toml",
                                         "[[check]]\nkernel = 'exp:degree=5..6'\ndtype = ['fp16', 'bf16']\n"
                                         "target = ['textbook', 'ascend-950']\nmax_ulp = 0.52");
  EXPECT_EQ(json_from({"check", path})["results"].size(), 8);
}

TEST_F(Gate, AFailuresCommandReproducesItFromWhereCheckRan) {
  folder_.write("ci/k/r.ulp", newton_file(1));
  folder_.write("ci/chip.toml", "extends = 'ascend-910b'");
  folder_.write(
      "ci/c.toml",
      "[[check]]\nkernel = 'k/r.ulp'\ntarget = 'chip.toml'\ndtype = 'fp16'\nrange = '1:2'\nmax_ulp = 1");
  const Outcome checked = run_ulplab({"check", "ci/c.toml"}, folder_.path());
  EXPECT_EQ(checked.status, 1);
  const size_t start = checked.out.find("ulplab explain ");
  ASSERT_NE(start, std::string::npos);
  const std::string command = split(checked.out.substr(start + 7), "\n")[0];
  EXPECT_THAT(run_ulplab(split(command, " "), folder_.path()).out, HasSubstr("1.6675")) << command;
}

TEST_F(Gate, JudgesADump) {
  folder_.write("x.txt", "1\n2\n3\n");
  folder_.write("y.txt", "1\n0.5\n0.33349609375\n");  // 1/3 rounded the wrong way: 2/3 ULP
  const std::string entry = "[[check]]\ninput = 'x.txt'\ngot = 'y.txt'\ndtype = 'fp16'\nfunction = 'recip'\n";
  EXPECT_EQ(status(entry + "max_ulp = 0.67"), 0);
  EXPECT_THAT(failures(entry + "max_ulp = 0.66")[0]["command"], HasSubstr("ulplab compare --input"));
}

TEST_F(Gate, LimitsADumpsMismatchesAndOutputs) {
  folder_.write("x.txt", "1\n2\n3\n");
  folder_.write("y.txt", "1\n0.5\n0.33349609375\n");
  const std::string entry =
      "[[check]]\ninput = 'x.txt'\ngot = 'y.txt'\ndtype = 'fp16'\nkernel = 'recip:method=native'\n";
  EXPECT_EQ(status(entry + "max_mismatches = 1\noutput_range = '0:1'"), 0);
  const json found = failures(entry + "max_mismatches = 0\noutput_range = '0:0.5'");
  EXPECT_EQ(found[0]["limit"], "output_range");
  EXPECT_EQ(found[0]["input"][0], "0x3c00");
  EXPECT_EQ(found[1]["limit"], "max_mismatches");
  EXPECT_EQ(found[1]["input"][0], "0x4200");
}

TEST_F(Gate, AnOutputRangeCountsEveryOutputButNan) {
  const auto entry = [&](const std::string& result, const std::string& range) {
    folder_.write("k.ulp", "kernel k(x) ~ " + result + "\nreturn " + result + "\n");
    return "[[check]]\nkernel = 'k.ulp'\ndtype = 'fp16'\noutput_range = '" + range + "'\n";
  };
  EXPECT_EQ(status(entry("x", "-inf:inf")), 0);
  // -0 is not below 0. The negative values are 0x8001 to 0xfc00, of which 1,023 are subnormal.
  EXPECT_THAT(failures(entry("x", "0:inf"))[0]["message"], HasSubstr("31,744 outputs"));
  EXPECT_THAT(failures(entry("x", "0:inf") + "ignore_subnormals = true")[0]["message"],
              HasSubstr("30,721 outputs"));
  // The nearest fp16 to 1/3 is below it, and the one that is away from zero above.
  const std::string third = entry("1 / x", "0:0.33334") + "range = '3:3'\n";
  EXPECT_THAT(failures(third)[0]["message"], HasSubstr("at the bounds"));
  EXPECT_EQ(status(third + "at_bounds = false"), 0);
}

TEST_F(Gate, FilesAreWholeWhenAStandardStreamIsClosed) {
  const std::string path = folder_.write("c.toml", kRecipFile + "max_ulp = 1");
  const std::vector<std::string> command = {
      "check", path, "--update-baseline", folder_.path("base.toml"), "--junit", folder_.path("out.xml")};
  const auto written = [&] { return contents_of(command[3]) + contents_of(command[5]); };
  ASSERT_EQ(run_ulplab(command).status, 1);
  const std::string whole = written();
  folder_.write("base.toml", "");
  EXPECT_EQ(wait_for(start_ulplab(command, -1, -1)).status, 2);  // the table cannot be printed
  EXPECT_EQ(written(), whole);
}

TEST_F(Gate, WhatChecksNothingOrIsMisspeltIsAnError) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"", "checks nothing"},
           {"schema = 1\ncheck = []", "checks nothing"},
           {kRecipFile, "c.toml:1:1: this entry checks nothing"},
           {kRecipFile + "monotonic = false", "checks nothing"},
           {kRecipFile + "max_ulp = inf", "max_ulp must be a number"},
           {kRecipFile + "max_ulp = '2'", "max_ulp must be a number"},
           {kRecipFile + "max_ulp = 2\ntarget = []", "empty list"},
           {kRecipFile + "max_upl = 2", "c.toml:5:1: unknown key 'max_upl'; did you mean 'max_ulp'"},
           {kRecipFile + "max_ulp = 2\nallow = ['zeros']", "did you mean 'zero'"},
           {kRecipFile + "output_range = '1:0'", "c.toml:5:16: range '1:0' is reversed"},
           {kRecipFile + "output_range = [0, 1]", "as in output_range = \"1:2\""},
           {kRecipFile + "max_mismatches = 0", "needs input, got and kernel"},
           {"[check]\nkernel = 'exp'\nmax_ulp = 1", "double brackets"},
           {"[[checks]]\nkernel = 'exp'\nmax_ulp = 1", "did you mean 'check'"},
           {"[[check]]\nmax_ulp = 1", "names nothing to measure; give kernel"},
           {"[[check]]\ngot = 'y.bin'\nmax_ulp = 1", "both input and got"},
           {"[[check]]\nkernel = 'gone.ulp'\nmax_ulp = 1", "c.toml:2:10: cannot read kernel file"},
           {"[[check]]\nkernel = 'cosh'\nmonotonic = true", "only rises or only falls"},
           {"[[check]]\nkernel = 'exp'\nrange = '1e-40:2e-40'\nignore_subnormals = true\nmax_ulp = 1",
            "every input is skipped"},
           {"schema = 2", "schema = 1 only"}}) {
    EXPECT_TRUE(is_refused({"check", folder_.write("c.toml", text)}, cause)) << text;
  }
}

TEST_F(Gate, WritesJUnitWithTextKeptAsText) {
  const std::string path = folder_.write(
      "c.toml", kRecipFile + "name = 'a<b & \"c\"'\nmax_ulp = 1\n" + kRecipFile + "max_ulp = 2");
  EXPECT_EQ(run_ulplab({"check", path, "--junit", folder_.path("out.xml")}).status, 1);
  const std::string xml = contents_of(folder_.path("out.xml"));
  for (const char* part : {R"(tests="2" failures="1")", "a&lt;b &amp; &quot;c&quot;",
                           "<failure type=\"max_ulp\"", "ulplab explain"}) {
    EXPECT_THAT(xml, HasSubstr(part));
  }
  EXPECT_TRUE(is_refused({"check", path, "--junit", path}, "would overwrite the check file"));
  EXPECT_TRUE(is_refused({"check", path, "--junit", folder_.path("gone/out.xml")}, "cannot write"));
}

TEST_F(Gate, JUnitNamesAreDistinct) {
  const std::string entry = kRecipFile + "max_ulp = 2\n";
  ASSERT_EQ(run_ulplab(
                {"check", folder_.write("c.toml", entry + entry + entry), "--junit", folder_.path("out.xml")})
                .status,
            0);
  const std::string xml = contents_of(folder_.path("out.xml"));
  for (const char* end : {"over 1:2\">", "over 1:2 (2)\">", "over 1:2 (3)\">"})
    EXPECT_THAT(xml, HasSubstr(end));
}

class Baseline : public Gate {
 protected:
  void SetUp() override {
    folder_.write("r.ulp", newton_file(2));
    folder_.write("chip.toml", "extends = 'ascend-910b'");
    folder_.write("c.toml", entry_);
    ASSERT_EQ(
        run_ulplab({"check", folder_.path("c.toml"), "--update-baseline", folder_.path("base.toml")}).status,
        0);
  }

  json changes(int status) {
    return json_from({"check", folder_.path("c.toml"), "--baseline", folder_.path("base.toml")},
                     status)["baseline"];
  }

  std::string entry_ =
      "[[check]]\nkernel = 'r.ulp'\ntarget = 'chip.toml'\ndtype = 'fp16'\nrange = '1:2'\nmax_ulp = 100\n";
};

TEST_F(Baseline, NothingChanged) {
  const json change = changes(0)[0];
  EXPECT_EQ(change["change"], "same");
  EXPECT_EQ(change["bits_changed"], false);
  EXPECT_EQ(change["target_changed"], false);
  EXPECT_NEAR(change["before"]["max_ulp"].get<double>(), 1.4100, 5e-5);
}

TEST_F(Baseline, MoreErrorOrMoreCyclesFail) {
  for (const int steps : {1, 3}) {
    folder_.write("r.ulp", newton_file(steps));
    EXPECT_EQ(changes(1)[0]["change"], "worse") << steps;
  }
  const Outcome outcome =
      run_ulplab({"check", "c.toml", "--baseline", "base.toml", "--format", "md"}, folder_.path());
  EXPECT_THAT(outcome.out, HasSubstr("cycles rose from 588 to 854"));
  EXPECT_THAT(outcome.out, HasSubstr("| WORSE"));
}

TEST_F(Baseline, ChangedBitsAndAChangedModelAloneDoNotFail) {
  folder_.write("chip.toml", "extends = 'ascend-910b'\ninstructions.Exp.fixed = 99");
  EXPECT_EQ(changes(0)[0]["target_changed"], true);
  // One residual step: 1.2221 ULP, and cheaper.
  folder_.write("r.ulp", newton_file(1, "y + y * (1 - x * y)"));
  const json change = changes(0)[0];
  EXPECT_EQ(change["change"], "better");
  EXPECT_EQ(change["bits_changed"], true);
}

TEST_F(Baseline, AChipFieldThatOnlyOperatorsUseIsPartOfTheTarget) {
  for (const std::string line : {"cores = 3", "copy_in_gb_per_s = 1", "padded_copies = false"}) {
    folder_.write("chip.toml", "extends = 'ascend-910b'\nchip." + line);
    EXPECT_EQ(changes(0)[0]["target_changed"], true) << line;
  }
}

TEST_F(Baseline, OneFromTheFirstReleaseSeesAChangedTargetAndNoOther) {
  // This is the target_model of ascend-910b in tests/released/files/baseline.toml.
  std::string text = contents_of(folder_.path("base.toml"));
  text.replace(text.find("target_model = ") + 16, 16, "734d8fcd31d5f58b");
  folder_.write("base.toml", text);
  EXPECT_EQ(changes(0)[0]["target_changed"], false);
  folder_.write("chip.toml", "extends = 'ascend-910b'\ninstructions.Exp.fixed = 99");
  EXPECT_EQ(changes(0)[0]["target_changed"], true);
}

TEST_F(Baseline, AnEditedKernelStringStillMeetsItsRecord) {
  folder_.write("c.toml", kRecipFile + "max_ulp = 100");
  ASSERT_EQ(run_ulplab({"check", "c.toml", "--update-baseline", "base.toml"}, folder_.path()).status, 0);
  folder_.write(
      "c.toml",
      "[[check]]\nkernel = 'recip:compute=fp16,steps=0'\ndtype = 'fp16'\nrange = '1:2'\nmax_ulp = 100");
  EXPECT_EQ(changes(1)[0]["change"], "worse");
}

TEST_F(Baseline, AnotherRangeIsANewCheck) {
  folder_.write(
      "c.toml",
      "[[check]]\nkernel = 'r.ulp'\ntarget = 'chip.toml'\ndtype = 'fp16'\nrange = '1:4'\nmax_ulp = 100\n");
  const json all = changes(0);
  EXPECT_EQ(all[0]["change"], "new");
  EXPECT_EQ(all[1]["change"], "removed");
}

TEST_F(Baseline, OneThatIsCutShortOrMissingIsAnError) {
  const std::string whole = contents_of(folder_.path("base.toml"));
  for (size_t length = 0; length + 1 < whole.size(); length += 23) {
    EXPECT_TRUE(is_refused(
        {"check", folder_.path("c.toml"), "--baseline", folder_.write("cut.toml", whole.substr(0, length))},
        "cut.toml"));
  }
  EXPECT_TRUE(is_refused({"check", folder_.path("c.toml"), "--baseline", folder_.path("gone.toml")},
                         "cannot read baseline"));
}

TEST_F(Baseline, SurvivesARunThatFails) {
  const std::string before = contents_of(folder_.path("base.toml"));
  // Every result is subnormal, so only the sweep finds that the entry checks nothing.
  folder_.write("c.toml", entry_ + "function = 'x / 100000'\nignore_subnormals = true");
  EXPECT_EQ(run_ulplab({"check", "c.toml", "--update-baseline", "base.toml"}, folder_.path()).status, 2);
  EXPECT_EQ(contents_of(folder_.path("base.toml")), before);
}

void expect_passes(const char* file) {
  const Outcome outcome = run_ulplab({"check", source_path(file).string()});
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST(OwnBounds, HoldOnEvery16BitInputAndAnFp32Sample) { expect_passes("checks/builtins.toml"); }
TEST(FullOwnBounds, HoldOnEveryInput) { expect_passes("checks/builtins-full.toml"); }
TEST(FullOwnBounds, HoldForTheOptimizedKernels) { expect_passes("checks/optimized.toml"); }
TEST(FullOwnBounds, HoldForTheKernelsOfOtherChips) { expect_passes("checks/chips.toml"); }

}  // namespace
}  // namespace ulplab::test
