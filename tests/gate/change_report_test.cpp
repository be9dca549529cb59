// What a check says of a failure and of the changes since its baseline.

#include <gmock/gmock.h>

#include <random>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/gate/instruction_diff.h"

namespace ulplab::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// A classic step in fp16 is a Mul, a Sub and a Mul, 266 cycles. The independent model gives 1.6675 ULP after
// one step, and 1.4100 after two.
class Regression : public testing::Test {
 protected:
  void write_check(int steps, const std::string& limits = "max_ulp = 100") {
    folder_.write("c.toml",
                  fmt::format("[[check]]\nkernel = 'recip:compute=fp16,steps={},form=classic,guard=off'\n"
                              "dtype = 'fp16'\nrange = '1:2'\n{}\n",
                              steps, limits));
  }
  Outcome check(const std::string& options) {
    return run_ulplab(split(std::string(trim("check c.toml " + options)), " "), folder_.path());
  }
  void change(int from, int to) {
    write_check(from);
    ASSERT_EQ(check("--update-baseline base.toml").err, "");
    write_check(to);
  }

  Folder folder_;
};

TEST_F(Regression, TheReasonIsOnTheFailingRow) {
  write_check(1, "max_ulp = 1\nmax_cycles = 300");
  const std::string out = check("").out;
  EXPECT_THAT(out, testing::StartsWith("1 of 1 check failed"));
  EXPECT_THAT(out, ContainsRegex("FAIL [^\n]* max_ulp 1.6675 > 1, cycles 322 > 300\n"));
}

TEST_F(Regression, OnlyTheFigureThatRoseIsMarked) {
  change(1, 2);
  const std::string out = check("--baseline base.toml").out;
  EXPECT_THAT(out, ContainsRegex("FAIL [^\n]* cycles rose\n"));
  EXPECT_THAT(out, ContainsRegex("1.6675 -> 1.4100 +0 +322 -> 588 ROSE"));
  change(2, 1);
  const std::string fewer = check("--baseline base.toml").out;
  EXPECT_THAT(fewer, ContainsRegex("1.4100 -> 1.6675 ROSE +0 +588 -> 322 +bits"));
  EXPECT_THAT(fewer, Not(HasSubstr("instructions changed")));
}

TEST_F(Regression, ACommandThatShowsTwoFailuresIsGivenOnce) {
  change(2, 1);
  write_check(1, "max_ulp = 1.5");
  const std::string out = check("--baseline base.toml").out;
  EXPECT_THAT(out,
              ContainsRegex("over the limit of 1.5[^\n]*\n[^\n]*since the baseline[^\n]*\n  ulplab explain"));
  EXPECT_EQ(out.find("ulplab explain"), out.rfind("ulplab explain"));
}

TEST_F(Regression, ASmallRiseGetsTheDigitsThatShowIt) {
  change(1, 1);
  std::string text = contents_of(folder_.path("base.toml"));
  const size_t start = text.find("max_ulp = ");
  folder_.write("base.toml", text.replace(start, text.find('\n', start) - start, "max_ulp = 1.667451"));
  EXPECT_THAT(check("--baseline base.toml").out, ContainsRegex("1.667451 -> 1.667[45][0-9]+ ROSE"));
}

TEST_F(Regression, BothTablesFitAPullRequest) {
  const std::string name = "max_ulp = 1\nname = '" + std::string(100, 'n') + "'";
  change(2, 2);
  write_check(1, name);
  int rows = 0;
  for (const std::string& line : split(check("--baseline base.toml --format md").out, "\n")) {
    if (!line.starts_with('|')) continue;
    EXPECT_LE(line.size(), 120) << line;
    ++rows;
  }
  EXPECT_EQ(rows, 6);
}

TEST_F(Regression, ARiseInCyclesShowsTheNewInstructions) {
  change(1, 2);
  EXPECT_THAT(check("--baseline base.toml --format md").out,
              ContainsRegex("```diff\n[^+-]*\\+ Mul fp16 .89 cycles.\n\\+ Sub fp16 .88 cycles.\n\\+ Mul fp16 "
                            ".89 cycles.\n```"));
  const nlohmann::json change =
      nlohmann::json::parse(check("--baseline base.toml --format json").out)["baseline"][0];
  EXPECT_EQ(change["rose"], nlohmann::json({"cycles"}));
  EXPECT_EQ(change["instruction_diff"].back(), "+ Mul fp16 (89 cycles)");
}

TEST_F(Regression, ABaselineWithNoInstructionsSaysHowToGetThem) {
  change(1, 2);
  Words lines = split(contents_of(folder_.path("base.toml")), "\n");
  ASSERT_EQ(std::erase_if(lines, [](const std::string& line) { return line.starts_with("instructions"); }),
            1);
  folder_.write("base.toml", join(lines, "\n"));
  const Outcome outcome = check("--baseline base.toml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("no instructions to compare; --update-baseline records them"));
}

TEST_F(Regression, AnOperatorsDiffHasItsCalls) {
  const auto export_steps = [&](const char* kernel) {
    folder_.write("op.cpp", run_ulplab({"show", kernel, "--dtype", "fp16", "--as", "ascendc"}).out);
  };
  folder_.write(
      "c.toml",
      "[[check]]\nkernel = 'op.cpp'\nfunction = 'recip'\ndtype = 'fp16'\nrange = '1:2'\nmax_ulp = 9");
  export_steps("recip:compute=fp16,steps=1,form=classic,guard=off");
  ASSERT_EQ(check("--update-baseline base.toml").status, 0);
  export_steps("recip:compute=fp16,steps=2,form=classic,guard=off");
  EXPECT_THAT(check("--baseline base.toml").out, HasSubstr("\n+ Sub half"));
}

TEST_F(Regression, ARiseWithinTheTolerancePasses) {
  change(1, 2);  // 266 more cycles are 82.6%
  for (const auto& [enough, too_little] :
       std::initializer_list<std::pair<std::string, std::string>>{{"83%", "82%"},
                                                                  {"cycles=266", "cycles=265"},
                                                                  {"cycles=83%", "max_ulp=83%"},
                                                                  {"0,cycles=266", "90%,cycles=0"}}) {
    const Outcome outcome = check("--baseline base.toml --tolerance " + enough);
    EXPECT_EQ(outcome.status, 0) << enough;
    EXPECT_THAT(outcome.out, ContainsRegex("\ntolerated .* 322 -> 588 .rose, tolerated."));
    EXPECT_EQ(check("--baseline base.toml --tolerance " + too_little).status, 1) << too_little;
  }
  change(2, 1);
  EXPECT_EQ(check("--baseline base.toml --tolerance max_ulp=0.26").status, 0);
  EXPECT_EQ(check("--baseline base.toml --tolerance max_ulp=0.25").status, 1);
}

TEST_F(Regression, AnEntryHasItsOwnToleranceWhichTheOptionOverrides) {
  change(1, 2);
  for (const char* key : {"'90%'", "{ cycles = 266 }", "['max_ulp=0', 'cycles=90%']"}) {
    write_check(2, std::string("max_ulp = 100\ntolerance = ") + key);
    EXPECT_EQ(check("--baseline base.toml").status, 0) << key;
  }
  EXPECT_EQ(check("--baseline base.toml --tolerance cycles=1%").status, 1);
  write_check(2, "max_cycles = 500\ntolerance = '90%'");
  EXPECT_EQ(check("--baseline base.toml").status, 1);  // a limit is not loosened
}

TEST_F(Regression, NoToleranceCoversANewFault) {
  const auto write_guard = [&](const char* guard) {
    folder_.write(
        "c.toml",
        fmt::format("[[check]]\nkernel = 'rsqrt:guard={}'\ndtype = 'fp16'\nmax_ulp = 1\nallow = ['nan']",
                    guard));
  };
  write_guard("on");
  ASSERT_EQ(check("--update-baseline base.toml").status, 0);
  write_guard("off");
  const Outcome outcome = check("--baseline base.toml --tolerance 1e9%");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, ContainsRegex("FAIL [^\n]* nan faults rose"));
}

TEST_F(Regression, AToleranceThatIsUnclearIsRefused) {
  change(1, 2);
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"0.05", "write 0.05% for every figure, or max_ulp=0.05"},
           {"cycle=5", "did you mean 'cycles'"},
           {"faults=1", "unknown figure 'faults'"},
           {"-1%", "from 0 up"},
           {"nan%", "from 0 up"},
           {"cycles=", "from 0 up"}}) {
    const Outcome outcome = check("--baseline base.toml --tolerance " + text);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_THAT(check("--tolerance 1%").err, HasSubstr("needs --baseline"));
  write_check(2, "max_ulp = 2\ntolerance = 0.05");
  EXPECT_THAT(check("").err, HasSubstr("c.toml:6:13: 'tolerance' 0.05 does not say what may rise"));
}

TEST_F(Regression, RecordingAFailingCheckWarns) {
  write_check(1, "max_ulp = 1");
  const Outcome outcome = check("--update-baseline base.toml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err,
              ContainsRegex("warning: the new baseline records a failing check.*max_ulp 1.6675 > 1"));
  EXPECT_THAT(contents_of(folder_.path("base.toml")), HasSubstr("cycles = 322"));
}

TEST(InstructionDiff, ShowsTheChangesAmongTheirNeighbours) {
  EXPECT_THAT(gate::diff_of({"a", "b", "c", "d", "e", "f", "g"}, {"a", "b", "x", "d", "e", "f", "g", "h"}),
              ElementsAre("...", "  b", "- c", "+ x", "  d", "...", "  g", "+ h"));
  EXPECT_THAT(gate::diff_of({"a"}, {"a"}), ElementsAre());
}

TEST(InstructionDiff, HasNoMoreLinesThanWereInserted) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Words before(random() % 30);
    for (std::string& line : before) line = std::to_string(random() % 3);
    Words after = before;
    const int inserted = 1 + static_cast<int>(random() % 4);
    for (int i = 0; i < inserted; ++i)
      after.insert(after.begin() + static_cast<int>(random() % (after.size() + 1)),
                   std::to_string(random() % 3));
    const auto count = [](const Words& lines, char sign) {
      return std::ranges::count(lines, sign, [](const std::string& line) { return line[0]; });
    };
    EXPECT_EQ(count(gate::diff_of(before, after), '+'), inserted);
    EXPECT_EQ(count(gate::diff_of(before, after), '-'), 0);
    EXPECT_EQ(count(gate::diff_of(after, before), '-'), inserted);
  }
}

}  // namespace
}  // namespace ulplab::test
