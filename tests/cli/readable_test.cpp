// The text and Markdown that people read: labels, widths, footnotes, suggestions and the overview.

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/base/error.h"
#include "ulplab/render/table.h"

namespace ulplab::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string output_of(const std::string& command) { return run_ulplab(split(command, " ")).out; }

// The cells of the first Markdown table, without its rule.
std::vector<Words> markdown_rows(const std::string& out) {
  std::vector<Words> rows;
  for (const std::string& line : split(out, "\n")) {
    if (!line.starts_with("| ") && !rows.empty()) break;
    if (!line.starts_with("| ") || line.starts_with("| --")) continue;
    rows.push_back(split(line.substr(1, line.size() - 2), "|"));
  }
  return rows;
}

Words first_cells(const std::string& command) {
  return mapped(markdown_rows(output_of(command + " --format md")), [](const Words& row) { return row[0]; });
}

size_t widest_row(const std::string& out) {
  size_t widest = 0;
  for (const std::string& line : split(out, "\n")) {
    if (line.starts_with('|')) widest = std::max(widest, render::columns_in(line));
  }
  return widest;
}

TEST(Labels, HoldWhatDiffersFromTheOtherRows) {
  EXPECT_THAT(first_cells("measure recip:steps=1..2 --dtype fp16"),
              ElementsAre("kernel", "steps=1", "steps=2"));
  EXPECT_THAT(first_cells("measure exp log:degree=5..6 --dtype fp16"),
              ElementsAre("kernel", "exp", "log degree=5", "log degree=6"));
  EXPECT_THAT(first_cells("measure recip:steps=0 recip:method=native,guard=on --dtype fp16"),
              ElementsAre("kernel", "newton steps=0", "native \\*"));
  EXPECT_THAT(first_cells("measure rmsnorm:steps=1..2,sum=tree --row 8 --dtype fp16 --sample 4"),
              ElementsAre("kernel", "steps=1", "steps=2"));
}

TEST(Labels, WhatIsTheSameInEveryRowStandsInTheTitle) {
  const std::string out = output_of("measure recip:steps=1..2 --dtype fp16 --range 1:2 --format md");
  EXPECT_THAT(out, testing::StartsWith("### recip in fp16 on ascend-910b over 1:2; inputs: all 1,025\n"));
  EXPECT_THAT(markdown_rows(out)[0], Not(Contains("dtype")));
  EXPECT_THAT(markdown_rows(output_of("measure recip --dtype fp16,bf16 --format md"))[0], Contains("dtype"));
}

TEST(Markdown, FitsAPullRequestAndKeepsEveryFullKernelString) {
  const Folder folder;
  const std::string kernel = "kernel k(x) ~ x\nreturn x\n";
  const std::string long_name = std::string(90, 'n') + "_*é.ulp";
  const std::string files =
      folder.write("a/" + long_name, kernel) + " " + folder.write("b/" + long_name, kernel);
  const std::string wide = "--dtype fp16,bf16 --at-bounds --target ascend-910b,ascend-950";
  for (const std::string& arguments :
       Words{"recip:steps=1..3 recip:method=native --dtype fp16,fp32 --sample 1000",
             "tanh:method=poly+table+lean+native sinh:method=native --standard torch " + wide,
             "exp:degree=3..4 log --target x86-avx512,arm-neoverse-v2,tt-wormhole --sample 1000",
             "softmax:compute=fp16+fp32,method=newton+native --row 8 --sample 4 --dtype fp16 --at-bounds",
             files + " --dtype fp16,bf16"}) {
    const std::string out = output_of("measure " + arguments + " --format md");
    EXPECT_LE(widest_row(out), 120) << out;
    const std::vector<Words> rows = markdown_rows(out);
    ASSERT_FALSE(rows.empty()) << arguments;
    EXPECT_THAT(rows[0], testing::IsSupersetOf({"max ULP", "faults", "cycles"}));
    const nlohmann::json results = json_from(split("measure " + arguments, " "))["results"];
    ASSERT_EQ(rows.size(), results.size() + 1);
    for (size_t i = 0; i < results.size(); ++i) {
      const std::string name = results[i]["kernel"];
      if (rows[i + 1][0] != name) {
        EXPECT_THAT(out, HasSubstr("\n- " + rows[i + 1][0] + ": `" + name + "`\n"));
      }
    }
  }
}

TEST(Markdown, SetsARowAgainstTheFirstThatIsLikeIt) {
  const auto changes = [](const std::string& arguments) {
    return output_of("measure " + arguments + " --columns cycles_change --format csv");
  };
  // A step in fp32 is two Mul, a Sub and an Add: 610 cycles.
  EXPECT_EQ(changes("recip:steps=1..2 --dtype fp16,bf16"), "cycles_change\n\n610\n\n610\n");
  EXPECT_EQ(changes("recip:method=native,guard=off --dtype fp16,bf16"), "cycles_change\n\n0\n");
  EXPECT_THAT(markdown_rows(output_of("measure exp log --dtype fp16 --format md"))[0],
              Not(Contains("change")));
  EXPECT_THAT(output_of("measure recip:steps=1..2 --dtype fp16 --dtype bf16 --format md"),
              HasSubstr("against the first row with the same function, dtype and target"));
}

// The independent model gives this 1.6675 ULP. It is Reciprocal, Mul, Sub and Mul: 322 cycles.
const std::string kOneStep = "recip:compute=fp16,steps=1,form=classic,guard=off --dtype fp16 --range 1:2";

TEST(ColumnsOption, ChoosesTheFiguresAndTheirOrder) {
  EXPECT_THAT(
      markdown_rows(output_of("measure " + kOneStep + " --columns cycles,max_ulp,worst_input --format md")),
      ElementsAre(ElementsAre("kernel", "cycles", "max ULP", "worst input"),
                  ElementsAre("recip", "322", "1.6675", "1.1337891")));
  EXPECT_EQ(output_of("measure " + kOneStep + " --columns dtype,cycles,faults,inputs --format csv"),
            "dtype,cycles,faults,inputs\nfp16,322,0,1025\n");
  EXPECT_THAT(output_of("choose " + kOneStep + " --max-ulp 2 --columns cycles --format csv"),
              testing::StartsWith("role,cycles\nbest,322\n"));
  EXPECT_THAT(output_of("choose " + kOneStep + " --max-ulp 2 --columns mean_ulp"), HasSubstr("mean ULP"));
}

TEST(ColumnsOption, EveryNameThatItListsWorksInEveryFormat) {
  const std::string message = run_ulplab({"measure", "exp", "--columns", "none"}).err;
  const size_t start = message.find("the columns are ") + 16;
  const Words names = split(message.substr(start, message.rfind(')') - start), ",");
  ASSERT_GT(names.size(), 30);
  for (const char* kernels : {"recip:steps=1..2", "libm.so.6#expf --function exp", "softmax --row 8"}) {
    for (const char* format : {"text", "md", "csv"}) {
      const Outcome outcome = run_ulplab(split(
          fmt::format("measure {} --sample 4 --columns {} --format {}", kernels, join(names, ","), format),
          " "));
      EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
  }
}

TEST(ColumnsOption, AMistakeDoesNotWaitForTheSweep) {
  EXPECT_TRUE(
      is_refused({"measure", "exp", "--oracle", "mpfr", "--columns", "cycle"}, "did you mean 'cycles'"));
  EXPECT_TRUE(is_refused({"measure", "exp", "--columns", "cycles", "--format", "json"}, "JSON always has"));
}

TEST(Footnotes, AppearOnce) {
  for (const char* command :
       {"eval exp:method=native 1 --dtype fp16,bf16", "show exp:method=native --dtype fp16,bf16",
        "explain exp:method=native 1 2", "choose exp --max-ulp 1 --dtype fp16,bf16",
        "eval rmsnorm:method=native 1,2 3,4", "explain rmsnorm:method=native 1,2 3,4"}) {
    const std::string out = output_of(command);
    const std::string note = "are not known, so";
    EXPECT_NE(out.find(note), std::string::npos) << command;
    EXPECT_EQ(out.find(note), out.rfind(note)) << command;
    EXPECT_EQ(out.find("Rounding is"), out.rfind("Rounding is")) << command;
  }
}

TEST(Suggestions, AreReallyNear) {
  const auto message = [](const char* typed, const Words& known) {
    return unknown_name("name", typed, known);
  };
  for (const auto& [typed, far] :
       std::initializer_list<std::pair<const char*, const char*>>{{"--atol", "--html"},
                                                                  {"--to", "--as"},
                                                                  {"z", "x"},
                                                                  {"cos", "log"},
                                                                  {"logistic", "log"},
                                                                  {"gelu", "recip"}})
    EXPECT_THAT(message(typed, {far}), Not(HasSubstr("did you mean"))) << typed;
  for (const auto& [typed, near] : std::initializer_list<std::pair<const char*, const char*>>{
           {"--tol", "--atol"}, {"--max_ulp", "--max-ulp"}, {"--ulp", "--max-ulp"}, {"--output", "--out"}})
    EXPECT_THAT(message(typed, {"--html", near}), HasSubstr(fmt::format("did you mean '{}'", near)));
}

TEST(Suggestions, AnotherCommandsOptionIsNamedAsSuch) {
  EXPECT_TRUE(is_refused({"measure", "exp", "--max-ulp", "1"}, "which is an option of choose and optimize"));
  EXPECT_TRUE(is_refused({"check", "c.toml", "--atol", "1"}, "write atol = ... there"));
}

TEST(Suggestions, AFunctionOrAFileIsNotTakenForAMisspeltBuiltIn) {
  for (const char* function : {"asinh", "x*tanh(x)"})
    EXPECT_TRUE(is_refused({"measure", function}, "let optimize invent"));
  const Folder folder;
  folder.write("sinh.ulp", "kernel k(x) ~ x\nreturn x\n");
  EXPECT_THAT(run_ulplab({"measure", "sinh.upl"}, folder.path()).err, HasSubstr("did you mean 'sinh.ulp'"));
}

TEST(GuardWarning, ComesOnlyWhereTheDefaultDropsAGuard) {
  const auto messages = [](const char* kernel) { return run_ulplab({"eval", kernel, "1"}).err; };
  EXPECT_THAT(messages("sinh:method=native"), HasSubstr("add guard=on"));
  // The guarded exp is the one instruction too.
  for (const char* kernel :
       {"sinh", "sinh:method=native,guard=off", "sinh:method=native,guard=on", "exp:method=native"})
    EXPECT_EQ(messages(kernel), "") << kernel;
  const Folder folder;
  const std::string file =
      folder.write("c.toml", "[[check]]\nkernel = 'tanh:method=native'\ndtype = 'fp16'\nmax_ulp = 1");
  EXPECT_THAT(run_ulplab({"check", file}).err, HasSubstr("tanh:method=native has its guard off"));
}

TEST(Overview, IsOneScreenWhoseStepsAreThoseOfTheIndependentModel) {
  const Outcome outcome = run_ulplab({});
  EXPECT_EQ(outcome.status, 0);
  const Words lines = split(outcome.out, "\n");
  EXPECT_LE(lines.size(), 32);
  for (const std::string& line : lines) EXPECT_LE(line.size(), 120) << line;
  // In data/expected/newton.csv, one step in fp32 leaves 128 ULP and two leave 1.25.
  EXPECT_THAT(lines, Contains(testing::MatchesRegex("recip +1 step +0.5026 .* 1 step .* 2 steps +1.2.*")));
  // The best silu in fp32 is 2.39 ULP off somewhere, which a small sample misses.
  EXPECT_THAT(lines, Contains(testing::MatchesRegex("silu .* none +- +-")));
  EXPECT_THAT(outcome.out, HasSubstr("fp32 (sampled)"));
  EXPECT_THAT(outcome.out, HasSubstr("ulplab table"));
}

TEST(Overview, SaysWhatAChipCannotRun) {
  const Outcome outcome = run_ulplab({"overview", "--target", "ascend-310p"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\nexp +native[^\n]* cannot run "));
  EXPECT_THAT(outcome.out, HasSubstr("no Cast from bf16"));
}

// It returns the number of cells that it has compared.
int expect_as_choose(const char* target, const Words& functions) {
  int compared = 0;
  const nlohmann::json overview = json_from({"overview", "--target", target});
  for (const nlohmann::json& cell : overview["results"]) {
    if (cell["table"] != "cheapest" || cell["dtype"] == "fp32" || cell["best"].is_null() ||
        (!functions.empty() && !has_item(functions, cell["function"].get<std::string>())))
      continue;
    const nlohmann::json chosen = json_from(
        {"choose", cell["function"], "--dtype", cell["dtype"], "--max-ulp", "1", "--target", target});
    EXPECT_EQ(cell["best"]["cycles"], chosen["best"]["cycles"]) << target << " " << cell["best"]["kernel"];
    EXPECT_EQ(cell["best"]["exhaustive"], true);
    ++compared;
  }
  return compared;
}

TEST(Overview, NamesWhatChooseFinds) {
  EXPECT_EQ(expect_as_choose("ascend-910b", {"recip", "rsqrt", "sqrt", "exp", "log", "sinh"}), 12);
}

TEST(FullOverview, WhatASampleOfFp32PassesIsRightOnEveryInput) {
  const nlohmann::json overview = json_from({"overview"});
  int swept = 0;
  for (const nlohmann::json& cell : overview["results"]) {
    if (cell["dtype"] != "fp32" || cell["best"].is_null()) continue;
    const nlohmann::json whole = json_from({"measure", cell["best"]["kernel"], "--at-bounds"})["at_bounds"];
    EXPECT_LE(whole["ulp"]["max"], cell["max_ulp"]) << cell["best"]["kernel"];
    EXPECT_EQ(whole["faults"], cell["best"]["faults"]) << cell["best"]["kernel"];
    ++swept;
  }
  EXPECT_GE(swept, 10);
}

TEST(FullOverview, NamesWhatChooseFindsOnEveryChip) {
  for (const char* target :
       {"ascend-910b", "ascend-950", "ascend-310p", "textbook", "x86-avx512", "arm-neoverse-v2"})
    EXPECT_GT(expect_as_choose(target, {}), 0);
}

}  // namespace
}  // namespace ulplab::test
