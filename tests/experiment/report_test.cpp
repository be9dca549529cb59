#include <gmock/gmock.h>

#include <csignal>
#include <set>
#include <thread>

#include "experiment/report_fixture.h"
#include "report/browser.h"
#include "ulplab/base/error.h"
#include "ulplab/experiment/experiment.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

TEST_F(Report, FindsTheLeastThatMeetsWhatIsWanted) {
  const json question = ask(newton("want = 'max_ulp <= 1'\nleast = 'steps'\nper = ['target', 'form']"));
  EXPECT_EQ(
      question["answer"],
      "On textbook with form=residual, it takes steps=1. No kernel is good enough in the other 3 cases. At "
      "best, the largest error is 1.1938 to 1.4100 ULP, but the goal is at most 1. Measured for x in [1, 2], "
      "on "
      "every input.");
  std::vector<std::string> released;
  for (const json& group : question["groups"]) released.push_back(group["answer"]);
  EXPECT_THAT(released, testing::ElementsAre("none (1.2076)", "1", "none (1.4100)", "none (1.1938)"));
  EXPECT_THAT(output("e.md"),
              HasSubstr("| classic  | ❌ none (at best 1.2076 ULP) | ❌ none (at best 1.4100 ULP) |\n"
                        "| residual | ✅ steps=1 (0.5018 ULP)      | ❌ none (at best 1.1938 ULP) |\n"));
  EXPECT_THAT(output("e.csv"),
              AllOf(HasSubstr(",meets,params.compute,params.method,params.seed,params.steps,"),
                    HasSubstr(",true,fp16,newton,table,1,residual,")));
  EXPECT_EQ(question["results"].size(), 12);
  EXPECT_EQ(ask(newton("want = 'max_ulp <= 2'\nleast = 'steps'"))["answer"],
            "In both cases, it takes steps=1. Measured for x in [1, 2], on every input.");
  EXPECT_EQ(ask(newton(
                "want = 'max_ulp <= 0.1'\nleast = 'cycles'\ncases = [{ target = 'ascend-910b' }]"))["answer"],
            "No kernel is good enough. At best, the largest error is 1.1938 ULP, but the goal is at most "
            "0.1. Measured for x in [1, 2], on every input.");
}

TEST_F(Report, JudgesAClaimForEachGroup) {
  const auto claim = [&](std::string_view want) {
    return ask(fmt::format(
        "[[question]]\nask = 'a'\nkernel = 'recip:compute=fp16,steps=1,guard=off'\ndtype = 'fp16'\n"
        "target = 'textbook,ascend-910b'\nrange = '1:2'\nwant = '{}'",
        want));
  };
  EXPECT_EQ(claim("max_ulp <= 1")["answer"],
            "It holds on textbook. It fails on ascend-910b. There, the largest error is 1.2221 ULP, but the "
            "claim needs at most 1. Measured for x in [1, 2], on every input.");
  EXPECT_EQ(claim("max_ulp <= 1")["verdict"], "mixed");
  EXPECT_EQ(claim("max_ulp<2")["verdict"], "holds");
  EXPECT_EQ(claim("form != residual")["verdict"], "fails");
  EXPECT_EQ(claim("steps >= 1")["verdict"], "holds");
  EXPECT_EQ(claim("steps > 1")["verdict"], "fails");
  EXPECT_EQ(claim("dtype == half")["verdict"], "holds");
}

TEST_F(Report, AFailedClaimGivesOnlyTheFiguresThatBreakIt) {
  EXPECT_EQ(ask(newton("want = ['steps <= 2', 'max_ulp < 5', 'form == classic']\nper = []"))["answer"],
            "It fails. Of the 12 results there, 8 fail. In 6 of those 8 results, the parameter form is "
            "residual. In 4 of those 8 results, the "
            "largest error is 5.4905 ULP, but the claim needs less than 5. Measured for x in [1, 2], on "
            "every input.");
  EXPECT_EQ(ask(newton("want = 'steps <= 2'\nper = []\nshow = 'inputs'"))["answer"],
            "It holds. The parameter steps is 0 to 2. The sweep has 1,025 inputs. Measured for x in [1, 2], "
            "on every input.");
}

TEST_F(Report, AClaimThatOnlySomeKernelsFailNamesThem) {
  // In the independent model, the table alone is 5.4905 ULP off, and one step leaves 1.2221.
  const std::string question =
      "[[question]]\nask = 'a'\nkernel = 'recip:compute=fp16,steps=0..1,guard=off'\ndtype = 'fp16'\n"
      "range = '1:2'\nwant = 'max_ulp <= 2'";
  EXPECT_THAT(ask(question)["answer"],
              testing::StartsWith("It fails. Of the 2 results there, 1 fails: steps=0. "));
}

TEST_F(Report, NamesTheFaultsOfTheCheapest) {
  EXPECT_THAT(ask("[[question]]\nask = 'a'\ndtype = 'fp16'\nleast = 'cycles'\n"
                  "kernel = ['sinh', 'sinh:method=native,compute=fp16']")["answer"]
                  .get<std::string>(),
              AllOf(HasSubstr("method=native"), HasSubstr("There is a fault on ")));
}

TEST_F(Report, ComparesUnlikeTilesPerElement) {
  const auto answer = [&](int tile) {
    return ask(
               fmt::format("[[question]]\nask = 'a'\nkernel = 'exp'\ndtype = 'fp16'\nleast = 'cycles'\n"
                           "cases = [{{ tile = 128 }}, {{ tile = {} }}]",
                           tile))["answer"]
        .get<std::string>();
  };
  EXPECT_THAT(answer(4096), HasSubstr("The tiles differ"));
  // The smaller tile has fewer cycles, and more fixed cost for each element.
  EXPECT_THAT(ask("[[question]]\nask = 'a'\ndtype = 'fp16'\nleast = 'cycles'\nper = []\n"
                  "cases = [{ kernel = 'exp', tile = 128 }, { kernel = 'exp2', tile = 4096 }]")["answer"]
                  .get<std::string>(),
              testing::StartsWith("The cheapest kernel is exp2"));
  EXPECT_THAT(answer(128), Not(HasSubstr("The tiles differ")));
}

TEST_F(Report, NoClaimHoldsOfNoInputs) {
  const json question =
      ask("[[question]]\nask = 'a'\nkernel = 'exp'\ndtype = 'fp16'\nrange = '1e-7:1e-6'\n"
          "ignore_subnormals = true\nwant = 'faults == 0'");
  EXPECT_EQ(question["verdict"], "fails");
  EXPECT_THAT(question["answer"].get<std::string>(), HasSubstr("Every input is skipped."));
}

TEST_F(Report, AFaultMeetsNoLimitOnTheErrorAndASampleSaysSo) {
  const json question =
      ask("[[question]]\nask = 'a'\nkernel = 'recip:guard=off'\nsample = 1000\nwant = 'max_ulp <= 1e30'");
  EXPECT_EQ(question["verdict"], "fails");
  EXPECT_THAT(question["answer"].get<std::string>(),
              AllOf(HasSubstr("There is a fault on "), HasSubstr("Measured on a sample."),
                    Not(HasSubstr("claim needs"))));
}

TEST_F(Report, OutputsThatAreAllRightlyNanAreWithinALimit) {
  EXPECT_EQ(
      ask("[[question]]\nask = 'a'\nkernel = 'log'\ndtype = 'fp16'\nrange = '-2:-1'\nwant = 'max_ulp <= 1'")
          ["verdict"],
      "holds");
}

TEST_F(Report, ALimitThatTheLargestErrorTouchesIsJudgedExactly) {
  // Each output is 1 + 2^-10, which is one ULP from f and 1e-30 more or less.
  folder_.write("k.ulp", "kernel k(x)\nreturn x * 0 + 1.0009765625\n");
  const auto verdict = [&](std::string_view function) {
    return ask(
        fmt::format("[[question]]\nask = 'a'\nkernel = 'k.ulp'\ndtype = 'fp16'\nrange = '1:2'\n"
                    "function = '{}'\nwant = 'max_ulp <= 1'",
                    function))["verdict"];
  };
  EXPECT_EQ(verdict("1 + 1e-30 * x"), "holds");
  EXPECT_EQ(verdict("1.001953125 + 1e-30 * x"), "fails");
}

TEST_F(Report, RatiosAreToTheBaselineOnTheSameTarget) {
  folder_.write("div.ulp", "kernel d(x, y) ~ x / y\nreturn x / y\n");
  folder_.write("mul.ulp", "kernel m(x, y) ~ x * y\nreturn x * y\n");
  const json results =
      ask("target = ['ascend-910b', 'textbook']\nsample = 100\n[[question]]\nask = 'a'\nkernel = "
          "'div.ulp'\nagainst = 'mul.ulp'")["results"];
  ASSERT_EQ(results.size(), 4);
  EXPECT_DOUBLE_EQ(results[1]["cycles_ratio"].get<double>(), (31.0 + 4 * 64) / (25 + 2 * 64));
  EXPECT_EQ(results[3]["cycles_ratio"], 6);  // a seed, two steps of two, and a Mul
}

TEST_F(Report, ASearchGivesTheWinnerOfChoose) {
  const json question =
      ask("[[question]]\nask = 'a'\nkernel = 'rsqrt'\nsearch = true\ndtype = 'fp16'\nrange = '1:4'\nwant = "
          "'max_ulp <= 0.6'");
  const json best =
      json_from({"choose", "rsqrt", "--dtype", "fp16", "--range", "1:4", "--max-ulp", "0.6"})["best"];
  EXPECT_THAT(question["answer"].get<std::string>(),
              testing::StartsWith("The cheapest kernel is " + best["kernel"].get<std::string>() + ","));
}

TEST_F(Report, CasesInheritAndDumpsAreSetAgainstTheModel) {
  folder_.write("d.csv", "input,output\n1,0.998046875\n2,0.5\n");
  const json question = ask(
      "dtype = 'fp16'\n[[question]]\nask = 'a'\ninput = 'd.csv'\ngot = 'd.csv'\nwant = 'mismatches == 0'\n"
      "cases = [{ kernel = 'recip:steps=0', range = ['1:1', '1:2'] }, { function = '1/x' }]");
  ASSERT_EQ(question["results"].size(), 3);
  EXPECT_EQ(question["results"][0]["model_mismatches"], 0);
  EXPECT_EQ(question["results"][1]["model_mismatches"], 1);
  EXPECT_EQ(question["results"][2]["ulp"]["max"], 2);
  EXPECT_THAT(ask("[[question]]\nask = 'a'\nfunction = '1/x'\ndtype = 'fp16'\ninput = 'd.csv'\ngot = 'd.csv'")
                  ["answer"]
                      .get<std::string>(),
              HasSubstr("Measured on 2 recorded outputs."));
  for (const auto& [name, text] : outputs()) EXPECT_THAT(text, Not(HasSubstr(folder_.path()))) << name;
}

TEST_F(Report, TheInnerOfSampleAndExhaustiveCounts) {
  const auto text = [](std::string_view outer, std::string_view inner) {
    return fmt::format("{}\n[[question]]\nask = 'a'\nkernel = 'exp'\ndtype = 'fp16'\n{}", outer, inner);
  };
  EXPECT_EQ(ask(text("sample = 9", "exhaustive = true"))["results"][0]["exhaustive"], true);
  EXPECT_EQ(ask(text("exhaustive = true", "sample = 9"))["results"][0]["exhaustive"], false);
  EXPECT_TRUE(is_refused(command(text("", "sample = 9\nexhaustive = true")), "contradict"));
}

TEST_F(Report, AnOperatorIsCachedByItsSourceAndLaunchAndNamedFromTheFile) {
  fs::copy(source_path("examples/ascendc/SinhCustom"), folder_.path("op"), fs::copy_options::recursive);
  folder_.write("same.ulp", "kernel k(x) ~ sinh(x)\ne = exp(x)\nreturn (e - rec(e)) * 0.5\n");
  const std::string text =
      "[[question]]\nask = 'a'\nkernel = 'op'\nfunction = 'sinh'\nagainst = 'same.ulp'\nplot = 'max_ulp "
      "against x'\n";
  const json result = ask(text)["results"][1];
  EXPECT_EQ(result["dtype"], "fp16");
  EXPECT_EQ(result["ulp_ratio"], 1);
  EXPECT_EQ(result["cycles_ratio"], 1);
  const auto first = outputs();
  for (const auto& [name, bytes] : first) EXPECT_THAT(bytes, Not(HasSubstr(folder_.path()))) << name;
  EXPECT_THAT(run_ulplab({"report", "e.toml", "--out", "out"}, folder_.path()).err, HasSubstr("0 computed"));
  EXPECT_TRUE(outputs() == first);
  EXPECT_EQ(ask("length = 3072\n" + text)["results"][1]["operator"]["length"], 3072);
  EXPECT_THAT(output("e.md"),
              HasSubstr(". Mistake (dropped_tail): op/op_kernel/sinh_custom.cpp:35: DataCopy"));
  std::string source = contents_of(folder_.path("op/op_kernel/sinh_custom.cpp"));
  folder_.write("op/op_kernel/sinh_custom.cpp", source.replace(source.find("(0.5)"), 5, "(0.6)"));
  EXPECT_NE(ask(text)["results"][1]["ulp_ratio"], 1);
}

TEST_F(Report, KeepsAKernelsWarnings) {
  folder_.write("k.ulp", "kernel k(x) ~ x\nreturn x + 1e-10\n");
  run("[[question]]\nask = 'a'\nkernel = 'k.ulp'\ndtype = 'fp16'");
  EXPECT_THAT(output("e.md"), HasSubstr(". Warning: k.ulp:2:12: the literal 1e-10 underflows"));
}

TEST_F(Report, SaysWhatATargetCannotRun) {
  const json question =
      ask("[[question]]\nask = 'a'\nkernel = 'recip:compute=bf16'\ndtype = 'bf16'\ntarget = ['textbook', "
          "'ascend-910b']");
  EXPECT_EQ(question["results"].size(), 1);
  EXPECT_THAT(question["answer"].get<std::string>(),
              HasSubstr("This leaves out 1 case that a target cannot run."));
  EXPECT_THAT(output("e.md"), HasSubstr("Left out: recip:compute=bf16 in bf16: ascend-910b has no"));
}

TEST_F(Report, IsTheSameFromTheCacheFromADamagedCacheAndOnAnyThreads) {
  const std::string text =
      "[[question]]\nask = 'a'\nkernel = 'rsqrt:steps=0..2'\nrange = '1:1.2'\nplot = ['max_ulp against x', "
      "'distance', 'bits against steps', 'max_ulp against cycles']";
  EXPECT_THAT(run(text), HasSubstr("3 computed, 0 from"));
  const auto first = outputs();
  EXPECT_EQ(first.size(), 8);
  EXPECT_THAT(run(text), HasSubstr("0 computed, 3 from"));
  EXPECT_TRUE(outputs() == first);
  for (const auto& entry : fs::directory_iterator(folder_.path("cache/results"))) {
    std::string damaged = contents_of(entry.path());
    damaged.replace(damaged.find("\"max\":") + 6, 1, "9");
    folder_.write(entry.path().string(), damaged);
  }
  std::vector<std::string> again = command(text);
  again.insert(again.end(), {"--threads", "5"});
  EXPECT_THAT(run_ulplab(again).err, HasSubstr("3 computed"));
  EXPECT_TRUE(outputs() == first);
}

TEST_F(Report, IsWrittenEvenIfItsResultsCannotBeStored) {
  run(kNewton);
  const auto first = outputs();
  fs::remove_all(folder_.path("out"));
  const std::vector<fs::path> entries(fs::directory_iterator(folder_.path("cache/results")), {});
  for (const fs::path& entry : entries) {
    fs::remove(entry);
    fs::create_directory(entry);
  }
  EXPECT_THAT(run(kNewton), HasSubstr("warning: results are not kept in the cache: cannot write"));
  EXPECT_TRUE(outputs() == first);
}

TEST_F(Report, EverythingThatAResultDependsOnIsInItsKey) {
  const auto with = [&](std::string_view line) {
    return run(fmt::format(
        "dtype = 'fp16'\ntarget = 't.toml'\n[[question]]\nask = 'a'\nkernel = 'k.ulp'\n{}\n", line));
  };
  const auto target = [&](std::string_view more) {
    folder_.write("t.toml", fmt::format("name = 'mine'\nextends = 'ascend-910b'\n{}\n", more));
  };
  const auto computes = HasSubstr("1 computed");
  target("");
  folder_.write("k.ulp", "kernel k(x) ~ 1 / x\nreturn 1 / x\n");
  EXPECT_THAT(with(""), computes);
  EXPECT_THAT(with("note = 'other words'"), HasSubstr("0 computed"));
  for (const char* line : {"dtype = 'bf16'", "range = '1:2'", "sample = 9", "ftz = true", "saturate = true",
                           "tile = 64", "at_bounds = true", "ignore_subnormals = true", "function = '2/x'",
                           "standard = 'torch'", "plot = 'max_ulp against x'"}) {
    EXPECT_THAT(with(line), computes) << line;
  }
  for (const char* more : {"[instructions]\nDiv.fixed = 9", "[instructions]\nDiv.flush = true",
                           "[chip]\nselect_scratch_bytes = 64"}) {
    target(more);
    EXPECT_THAT(with(""), computes) << more;
  }
  folder_.write("k.ulp", "kernel k(x) ~ 1 / x\nreturn 1.001 / x\n");
  EXPECT_THAT(with(""), computes);
}

TEST_F(Report, AnInterruptedRunLeavesTheOldReportAndResumes) {
  run("[[question]]\nask = 'old'\nkernel = 'log'\ndtype = 'fp16'");
  const auto before = outputs();
  const std::string quick = "[[question]]\nask = 'a'\nkernel = 'exp'\ndtype = 'fp16'\n";
  const int sink = open("/dev/null", O_WRONLY);
  const pid_t process =
      start_ulplab(command(quick + "[[question]]\nask = 'b'\nkernel = 'gelu:degree=4..12'"), sink, sink);
  close(sink);
  const auto entries = [&] {
    return std::ranges::count_if(fs::directory_iterator(folder_.path("cache/results")),
                                 [](const auto& entry) { return !entry.path().has_extension(); });
  };
  for (int tries = 0; tries < 6000 && entries() < 2; ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  kill(process, SIGINT);
  EXPECT_EQ(wait_for(process).status, -SIGINT);
  EXPECT_TRUE(outputs() == before);
  EXPECT_THAT(run(quick), HasSubstr("0 computed, 1 from"));
}

TEST_F(Report, ABrokenFileGetsItsLineBeforeAnySweepAndChangesNothing) {
  run(newton("plot = 'distance'"));
  const auto before = outputs();
  folder_.write("bad.csv", "input,output\n1,1\n2,oops\n");
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"kernel = 'exp", "e.toml:6:"},
      {"kernal = 'exp'", "e.toml:6:1: unknown key 'kernal'; did you mean 'kernel'?"},
      {"kernel = 'epx'", "e.toml:6:10: unknown kernel"},
      {"kernel = 'missing.ulp'", "e.toml:6:10: cannot read"},
      {"kernel = ['exp2',\n'log',\n'xp']", "e.toml:8:1: unknown kernel 'xp'"},
      {"kernel = 'exp'\ndtype = ['fp16',\n'bf16,fp8']", "e.toml:8:1: unknown dtype"},
      {"kernel = 'exp'\nwant = ['max_ulp<=1',\n'foo<2']", "e.toml:8:1: unknown field 'foo'"},
      {"kernel = 'exp'\nfunction = 'nope(x)'", "e.toml:7:12: function 'nope(x)'"},
      {"kernel = 'exp'\nrange = [1, 2]", "e.toml:7:9: a range is a string with its two ends"},
      {"kernel = 'exp'\nwant = 'degree == four'", "e.toml:7:8: degree is a number"},
      {"kernel = 'exp'\nsearch = true\nat_bounds = false", "e.toml:8:13: a search always judges at bounds"},
      {"kernel = 'libm.so.6#expf'\nfunction = 'exp'\nleast = 'cycles'",
       "e.toml:8:9: cycles needs a kernel that"},
      {"kernel = []", "e.toml:6:10: kernel is an empty list"},
      {"kernel = 3", "e.toml:6:10: kernel must be a string"},
      {"dtype = 'fp16'", "e.toml:4:1: this names nothing to measure"},
      {"kernel = 'recip:compute=bf16'\ndtype = 'bf16'", "e.toml:6:10: ascend-910b has no"},
      {"kernel = 'exp'\ndtype = 'fp8'", "e.toml:7:9: unknown dtype"},
      {"kernel = 'exp'\ntarget = 'nowhere'", "e.toml:7:10:"},
      {"kernel = 'exp'\nrange = '2:1'", "e.toml:7:9: range '2:1' is reversed"},
      {"kernel = 'div'\nrange = '1:2'", "e.toml:7:9: a kernel with two inputs needs a range for each"},
      {"kernel = 'exp'\nsample = -1", "e.toml:7:10: sample must be"},
      {"kernel = 'exp'\nwant = 'max_ulp = 1'", "e.toml:7:8: 'max_ulp = 1' is no condition"},
      {"kernel = 'exp'\nwant = 'max_ulp <= one'", "e.toml:7:8: in 'max_ulp <= one', 'one' is not a number"},
      {"kernel = 'exp'\nwant = 'maxulp <= 1'", "e.toml:7:8: unknown field 'maxulp'; did you mean 'max_ulp'?"},
      {"kernel = 'exp'\nwant = 'cycles_ratio < 1'", "e.toml:7:8: cycles_ratio needs against"},
      {"kernel = 'exp'\nleast = 'steps'", "e.toml:7:9: unknown field 'steps'"},
      {"kernel = 'exp'\nleast = 'fit'", "e.toml:7:9: fit is a word"},
      {"kernel = 'exp'\nplot = 'pie'", "e.toml:7:8: 'pie' is no plot"},
      {"kernel = 'exp'\nplot = 'cycles by colour'", "e.toml:7:8: unknown field 'colour'"},
      {"kernel = 'exp'\nfinding = 'It is 0.83 ULP off.'",
       "e.toml:7:11: a finding takes its figures from the results, so in place of 0.83"},
      {"kernel = 'exp'\nfinding = 'Off (by 18,431).'", "in place of 18,431 name a field"},
      {"kernel = 'exp'\nfinding = 'It is {maxulp} off.'", "e.toml:7:11: unknown field 'maxulp'"},
      {"kernel = 'exp'\nfinding = 'It is {max_ulp off.'",
       "e.toml:7:11: the braces in '{max_ulp off.' do not match"},
      {"kernel = 'exp'\nfinding = 'It is {}.'", "e.toml:7:11: a pair of braces names no field"},
      {"kernel = 'exp'\nfinding = '{max_ulp: fp16}'", "e.toml:7:11: 'fp16' is no condition"},
      {"kernel = 'exp'\nfinding = 'Within {limit}.'", "e.toml:7:11: {limit} needs want"},
      {"kernel = 'exp'\nfinding = ''", "e.toml:7:11: finding is empty"},
      {"kernel = 'exp'\nfinding = 'a'\nfocus = 'colour == red'", "e.toml:8:9: unknown field 'colour'"},
      {"kernel = 'exp'\nfinding = 'a'\nrank = 0", "e.toml:8:8: rank must be"},
      {"kernel = 'exp'\nrank = 1", "e.toml:7:8: rank needs finding"},
      {"kernel = 'exp'\nversus = 41", "e.toml:7:10: versus is a figure for the field of least"},
      {"kernel = 'exp'\nagainst = 'exp:degree=3..4'", "e.toml:7:11: against names 2 kernels"},
      {"kernel = 'exp'\nsearch = true", "e.toml:7:10: a search needs a budget"},
      {"cases = ['exp']", "e.toml:6:9: cases must be a list of tables"},
      {"function = 'exp'\ninput = 'bad.csv'\ngot = 'bad.csv'", "oops"},
  };
  for (const auto& [lines, cause] : mistakes) {
    EXPECT_TRUE(is_refused(
        command("[[question]]\nask = 'a'\nkernel = 'gelu'\n[[question]]\nask = 'b'\n" + lines), cause))
        << lines;
  }
  EXPECT_TRUE(is_refused(command("title = 'a'"), "asks nothing"));
  EXPECT_TRUE(is_refused(command("schema = 2"), "e.toml:1:10:"));
  EXPECT_TRUE(is_refused(command("[question]\nask = 'a'"), "double brackets"));
  EXPECT_TRUE(outputs() == before);
  EXPECT_EQ(std::ranges::distance(fs::directory_iterator(folder_.path("cache/results"))), 12);
}

TEST_F(Report, OverwritesNeitherADumpNorAnotherReport) {
  folder_.write("e.csv", "input,output\n1,1\n");
  const std::string file =
      folder_.write("e.toml", "[[question]]\nask = 'a'\nfunction = 'x'\ninput = 'e.csv'\ngot = 'e.csv'");
  EXPECT_TRUE(is_refused({"report", file, "--out", folder_.path()}, "would overwrite the dump"));
  EXPECT_TRUE(is_refused({"report", file, "--out", file}, "cannot make the folder"));
  EXPECT_TRUE(is_refused({"report", file, folder_.write("e.txt", kNewton)}, "reports of the same name"));
}

TEST_F(Report, AUsersOwnFileOfTheSameNameIsKept) {
  run(kNewton);
  auto expected = outputs();
  EXPECT_THAT(run(kNewton), Not(HasSubstr("warning")));
  EXPECT_EQ(outputs(), expected);

  for (const std::string name : {"e.md", "e.csv", "e.json", "index.html"})
    folder_.write("out/" + name, expected[name + ".orig"] = "my " + name);
  EXPECT_THAT(run(kNewton), HasSubstr("e.md' was no report, so it is kept as"));
  EXPECT_EQ(outputs(), expected);

  folder_.write("out/e.md", expected["e.md.orig.orig"] = "my second");
  run(kNewton);
  EXPECT_EQ(outputs(), expected);
}

TEST_F(Report, TheIndexKeepsTheFoldersOtherReportsAndOldPlotsGo) {
  run("title = 'First'" + newton("plot = ['distance', 'bits against steps']"), "a.toml");
  run("title = 'Second'" + newton(""), "b.toml");
  folder_.write("out/a.mine.svg", "");
  folder_.write("out/notes.md", "");
  folder_.write("out/notes.json", "[1]");
  EXPECT_THAT(run("title = 'First'" + newton("plot = 'distance'"), "a.toml"),
              HasSubstr("notes.json' is no report"));
  EXPECT_THAT(output("index.html"), AllOf(HasSubstr(">First</h2>"), HasSubstr(">Second</h2>")));
  const auto files = outputs();
  EXPECT_TRUE(files.contains("a.1-1.svg") && files.contains("a.mine.svg"));
  EXPECT_FALSE(files.contains("a.1-2.svg"));
}

TEST_F(Report, AUsersTextStaysTextInEveryFile) {
  const std::string name = "=<b>|*a*\"";
  folder_.write(name + ".ulp", "kernel k(x) ~ 1 / x\nparam n = 1\nreturn n / x\n");
  run(fmt::format("title = '</title><script>ran=1</script>'\n[[question]]\nask = '[a](b) <i>'\nnote = '- c'\n"
                  "want = 'max_ulp <= 1'\nper = 'kernel'\nfinding = '<i>{{source}}</i> **x** [y](z)'\n"
                  "kernel = '{}.ulp:n=1..2'\ndtype = 'fp16'\nplot = 'max_ulp against n'",
                  name),
      "a (<b>).toml");
  EXPECT_THAT(output("a (<b>).md"),
              AllOf(HasSubstr(R"(=&lt;b>\|\*a\*)"), HasSubstr(R"(\[a\](b) &lt;i>)"), HasSubstr("\n\\- c\n"),
                    HasSubstr("(a%20%28%3Cb%3E%29.1-1.svg)"), HasSubstr(R"(&lt;/i> \*\*x\*\* \[y\](z)**)"),
                    Not(HasSubstr("<b>")), Not(HasSubstr("<i>"))));
  EXPECT_THAT(output("a (<b>).csv"), HasSubstr(R"("'=<b>|*a*"".ulp")"));
  EXPECT_THAT(output("a (<b>).1-1.svg"), Not(HasSubstr("<b>")));
  const json seen = in_browser(output("index.html"), R"js(
    all('.card a')[0].click();
    return {markup: all('b, i').length, ran: 'ran' in window, title: all('h2')[0].textContent,
            sentence: all('.sentence')[0].textContent, label: all('.grid tbody th')[0].textContent,
            linked: document.querySelector(':target').textContent, tip: hover(all('path[data-tip]')[0])};)js");
  if (seen.is_null()) GTEST_SKIP() << kNoBrowser;
  EXPECT_EQ(seen["markup"], 0);
  EXPECT_EQ(seen["ran"], false);
  EXPECT_EQ(seen["title"], "</title><script>ran=1</script>");
  EXPECT_EQ(seen["linked"], "◐ Claim holds in part “[a](b) <i>”");
  EXPECT_EQ(seen["sentence"], "<i>" + name + ".ulp</i> **x** [y](z)");
  EXPECT_THAT(seen["label"].get<std::string>(), HasSubstr(name));
  EXPECT_THAT(seen["tip"].get<std::string>(), HasSubstr(name));
}

TEST(Experiments, TheTableOfBuiltInsLeavesNoneOut) {
  std::set<std::string> named;
  const experiment::Experiment experiment =
      experiment::read_experiment(source_path("experiments/builtins.toml"));
  for (const experiment::Question::Part& part : experiment.questions.at(0).parts)
    named.insert(part.job.candidates.at(0).kernel.source);
  for (const kernels::Recipe& recipe : kernels::recipes())
    EXPECT_TRUE(named.contains(std::string(recipe.name))) << recipe.name;
}

TEST(Experiments, ThePublishedOutputsAreThoseOfTheDataFolder) {
  std::map<std::string, std::string> files;
  for (auto row : csv_rows("data/expected/ascend_published.csv")) {
    const std::string name = fmt::format(
        "{}_{}.csv", row["operation"].size() > 3 ? "rec_refined" : row["operation"], row["dtype"]);
    files[name] += fmt::format("{},{}\n", row["input"], row["output"]);
  }
  EXPECT_EQ(files.size(), 6);
  for (const auto& [name, rows] : files)
    EXPECT_EQ(contents_of(source_path("experiments/published/" + name)), "input,output\n" + rows);
}

}  // namespace
}  // namespace ulplab::test
