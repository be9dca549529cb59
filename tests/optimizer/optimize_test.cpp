#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>

#include "support/files.h"
#include "support/json.h"
#include "support/lab.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/lab.h"
#include "ulplab/optimizer/optimize.h"
#include "ulplab/optimizer/verifier.h"

namespace ulplab {
namespace {

using testing::HasSubstr;

nlohmann::json optimized(const std::string& arguments, int status = 0) {
  return test::json_from(split("optimize --effort 1 " + arguments, " "), status);
}

// What `measure` says of the kernel's text, which is the judge of every result here.
nlohmann::json measured_again(const nlohmann::json& found, const std::string& options) {
  const test::Folder folder;
  Words words = split("measure --at-bounds " + options, " ");
  words.push_back(folder.write("found.ulp", found["source"].get<std::string>()));
  return test::json_from(words);
}

void expect_right(const nlohmann::json& found, double max_ulp, const std::string& options) {
  const nlohmann::json again = measured_again(found, options);
  EXPECT_LE(again["at_bounds"]["ulp"]["max"], max_ulp);
  for (const auto& count : again["at_bounds"]["faults"]) EXPECT_EQ(count, 0);
  for (const char* key : {"at_bounds", "cycles", "inputs", "exhaustive"})
    EXPECT_EQ(again[key], found[key]) << key;
}

// Runs a search for a row of the lean kernels, and compares its cycles with theirs.
void expect_as_lean(const std::map<std::string, std::string>& row, const std::string& effort,
                    const std::string& more = "") {
  const std::string options =
      fmt::format("--dtype {} --target {}{}", row.at("dtype"), row.at("target"), more);
  SCOPED_TRACE(row.at("function") + " " + options);
  const nlohmann::json best =
      test::json_from(split(fmt::format("optimize {}(x) {} --max-ulp {} --effort {}", row.at("function"),
                                        options, row.at("budget_ulp"), effort),
                            " "))["best"];
  expect_right(best, std::stod(row.at("budget_ulp")), options);
  EXPECT_LE(best["cycles"]["tile"], 1.25 * std::stod(row.at("cycles")));
}

TEST(Optimize, ComesCloseToLeanKernelsAtTheLeastEffort) {
  for (const auto& row : test::csv_rows("data/expected/lean_kernels.csv")) {
    if (row.at("file") == "gelu_bf16.ulp") expect_as_lean(row, "1");
    if (row.at("file") == "recip_fp32_textbook.ulp") expect_as_lean(row, "1", " --sample 100000");
  }
}

TEST(FullOptimize, ComesCloseToEveryLeanKernel) {
  for (const auto& row : test::csv_rows("data/expected/lean_kernels.csv")) expect_as_lean(row, "10");
}

TEST(Optimize, WritesAFileThatItsHeaderMakesAgainOnOtherThreads) {
  const test::Folder folder;
  const nlohmann::json result =
      optimized("asinh --dtype fp16 --max-ulp 1 --seed 3 --threads 5 --output " + folder.path("k.ulp"));
  expect_right(result["best"], 1, "--dtype fp16");
  EXPECT_EQ(result["best"]["inputs"], 65536);
  EXPECT_TRUE(result["start"].is_null());
  EXPECT_EQ(result["front"].back()["source"], result["best"]["source"]);
  const std::string file = test::contents_of(folder.path("k.ulp"));
  EXPECT_EQ(file, result["best"]["source"]);
  EXPECT_THAT(file,
              HasSubstr(fmt::format("# Cycles:   {} for 4096", result["best"]["cycles"]["tile"].get<int>())));
  const size_t command = file.find("ulplab optimize") + 7;
  EXPECT_EQ(test::json_from(split(file.substr(command, file.find('\n', command) - command) + " --threads 1",
                                  " "))["best"]["source"],
            file);
  EXPECT_EQ(test::run_ulplab({"show", folder.path("k.ulp"), "--dtype", "fp16", "--as", "ascendc"}).status, 0);
}

TEST(Optimize, MendsADefectiveKernel) {
  const std::string options = "--target textbook --sample 100000";
  const nlohmann::json result =
      optimized(test::source_path("examples/rsqrt_unguarded.ulp").string() + " --max-ulp 2 " + options);
  EXPECT_GT(result["start"]["faults"]["nan"], 0);
  expect_right(result["best"], 2, options);
}

TEST(Optimize, KeepsARightKernelThatCannotBeBeaten) {
  const test::Folder folder;
  const nlohmann::json result =
      optimized(folder.write("k.ulp", "kernel k(v) ~ sqrt(v)\nreturn sqrt(v)") + " --dtype fp16 --max-ulp 1");
  EXPECT_EQ(result["best"]["cycles"], result["start"]["cycles"]);
  EXPECT_THAT(result["best"]["source"].get<std::string>(), testing::EndsWith("return sqrt(v)\n"));
}

// Taylor's coefficients are 3.6 ULP off at the ends of the range, and Remez's for the same degree are not.
TEST(Optimize, TunesConstantsAndKeepsTheInstructionsAndNames) {
  const test::Folder folder;
  const std::string start = folder.write(
      "k.ulp", "kernel k(x) ~ exp(x)\nx = fp32(x)\ninner = poly(x, 1, 1/2, 1/6)\nreturn 1 + x * inner");
  const std::string options = "--dtype fp16 --range -0.4:0.4";
  const nlohmann::json result = optimized(start + " --constants-only --max-ulp 1 " + options);
  EXPECT_GT(result["start"]["ulp"]["max"], 2);
  expect_right(result["best"], 1, options);
  const std::string source = result["best"]["source"];
  EXPECT_THAT(source, HasSubstr("\ninner = "));
  const auto instructions = [](const std::string& file) {
    return mapped(test::candidate_of(file, Type::fp16).lowered().steps, &lower::Step::instruction);
  };
  const auto costed = [&](const std::string& file) {
    Words names = instructions(file);
    std::erase(names, "");
    return names;
  };
  EXPECT_EQ(costed(folder.write("tuned.ulp", source)), costed(start));
}

TEST(Optimize, GivesTheClosestKernelAndNoFileForAnImpossibleBudget) {
  const test::Folder folder;
  const std::string kept = folder.write("k.ulp", "mine");
  const nlohmann::json result = optimized("log1p --dtype fp16 --max-ulp 0.25 --output " + kept, 1);
  EXPECT_TRUE(result["best"].is_null());
  EXPECT_NEAR(result["closest"]["ulp"]["max"].get<double>(), 0.5, 0.05);
  EXPECT_EQ(result["closest"]["source"], result["front"].back()["source"]);
  EXPECT_EQ(test::contents_of(kept), "mine");
}

// x * x overflows from 256 on, where the result is still an ordinary number.
TEST(Optimize, AllowsTheFaultsThatTheStartHas) {
  const test::Folder folder;
  const std::string start = folder.write("k.ulp", "kernel k(x) ~ sqrt(1 + x^2)\nreturn sqrt(1 + x * x)");
  const nlohmann::json result = optimized(start + " --dtype fp16 --max-ulp 2.5 --allow inf --constants-only");
  EXPECT_GT(result["best"]["faults"]["inf"], 0);
  EXPECT_LE(result["best"]["max_ulp_any_rounding"], 2.5);
  EXPECT_TRUE(result["notes"].dump().find("misses the budget") == std::string::npos);
}

// The worst case of the two roundings is over 1 ULP, and no input has it. A Mul and an Add cost 177 cycles.
TEST(Optimize, TakesAKernelThatPassesThoughItsBoundDoesNot) {
  EXPECT_LE(optimized("x*x+x --dtype fp16 --max-ulp 1 --range 1:4")["best"]["cycles"]["tile"], 177);
}

// The least error is the lean kernel's 0.5064 ULP. It needs the threshold below 2^-5, where the ULP halves.
TEST(Optimize, LowersTheErrorThatCostsNothingToLower) {
  const test::Folder folder;
  const std::string start = folder.write(
      "k.ulp",
      "kernel k(x) ~ tanh(x)\nreturn select(abs(x) < 0.04, x, fp16(1 + -2 / (exp(fp32(x * 2)) + 1)))");
  expect_right(optimized(start + " --dtype fp16 --max-ulp 1 --constants-only")["best"], 0.57, "--dtype fp16");
}

TEST(Optimize, TakesALongStartOnATargetWithFewInstructions) {
  const test::Folder folder;
  const std::string target = folder.write(
      "t.toml", "schema = 1\nname = 't'\nextends = 'textbook'\nremove = ['Select', 'Compare', 'Compares']");
  const std::string start =
      folder.write("k.ulp", "kernel k(x) ~ x * x\ny = x\nrepeat 220 { y = mad(-y, x, -x) }\nreturn y");
  const std::string options = "--dtype fp16 --target " + target;
  expect_right(optimized(start + " --max-ulp 1 " + options)["best"], 1, options);
}

TEST(Optimize, SaysHowToAcceptFlushing) {
  const nlohmann::json result = optimized("1/x --dtype fp16 --max-ulp 1 --ftz", 1);
  EXPECT_THAT(result["notes"].dump(), HasSubstr("--ignore-subnormals"));
  // Only the subnormal inputs and results can be wrong, and there are 2,046 and 4,094 of those.
  EXPECT_GE(result["closest"]["distance"]["0"].get<int>() + result["closest"]["distance"]["1"].get<int>(),
            65536 - 6140);
}

// Plain x / (1 + exp(-x)) costs 823 cycles, and fails only at -inf.
TEST(PublicOptimize, TakesALooserBudget) {
  Sweep sweep{.dtype = "fp16"};
  sweep.allow = {"nan"};
  sweep.atol = 1e-2;
  const Optimization found = optimize("silu(x)", {.max_ulp = 1}, sweep, {.effort = 1});
  ASSERT_TRUE(found.best);
  EXPECT_LT(found.best->cycles, 823);
  EXPECT_GT(found.best->excused, 0);
  EXPECT_EQ(found.best->faults.total(), found.best->faults.nan);
  EXPECT_THAT(found.best->source, HasSubstr("--atol 0.01"));
  EXPECT_THROW(optimize("silu(x)", {.max_ulp = 1}, sweep, {.effort = 0}), std::runtime_error);
}

TEST(Optimize, FindsTheMostAccurateKernelWithinACost) {
  const nlohmann::json best = optimized("tanh(x) --dtype fp16 --max-cycles 700")["best"];
  EXPECT_LE(best["cycles"]["tile"], 700);
  expect_right(best, 16, "--dtype fp16");
}

TEST(Optimize, VerifiesAndWritesItsBestAfterCtrlC) {
  const test::Folder folder;
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe2(pipe_ends.data(), O_CLOEXEC), 0);
  const int out = open(folder.path("out.json").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  const pid_t process = test::start_ulplab(
      split("optimize tanh --dtype fp16 --max-ulp 1 --effort 10000 --format json --output " +
                folder.path("k.ulp"),
            " "),
      out, pipe_ends[1]);
  close(pipe_ends[1]);
  std::array<char, 256> line{};
  ASSERT_GT(read(pipe_ends[0], line.data(), line.size() - 1), 0);
  EXPECT_THAT(line.data(), HasSubstr("the best so far"));
  kill(process, SIGINT);
  EXPECT_EQ(test::wait_for(process).status, 0);
  close(out);
  close(pipe_ends[0]);
  const nlohmann::json result = nlohmann::json::parse(test::contents_of(folder.path("out.json")));
  EXPECT_TRUE(result["interrupted"]);
  EXPECT_EQ(test::contents_of(folder.path("k.ulp")), result["best"]["source"]);
  expect_right(result["best"], 1, "--dtype fp16");
}

TEST(Optimize, RefusesBadInputBeforeItSearches) {
  const test::Folder folder;
  const std::string slow = "optimize --effort 10000 --dtype fp16 ";
  const std::string big = folder.write("big.ulp", "kernel k(x) ~ x\nrepeat 300 { x = x * x + 1 }\nreturn x");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"tanh", "needs a budget"},
           {"tanhh --max-ulp 1", "tanhh"},
           {"missing.ulp --max-ulp 1", "missing.ulp"},
           {"libm.so.6#expf --max-ulp 1", "compiled code"},
           {"atan --max-ulp 1 --constants-only", "only a function"},
           {big + " --max-ulp 1 --constants-only", "more than 400"},
           {"atan --max-ulp 1 --function exp", "--function"},
           {"atan --max-ulp 1 --range 1:2 --range 1:2", "one input"},
           {"atan --max-ulp 1 --tile 1000000", "--tile"},
           {"atan --max-ulp 1 --target textbook,ascend-950", "one kernel"},
           {"exp(log(x))-x --max-ulp 1 --range 1:1.01", "1.0009"},
           {"atan --max-ulp 1 --output " + folder.path("k.txt"), ".ulp"},
           {"atan --max-ulp 1 --output " + folder.path("none/k.ulp"), "none/k.ulp"}})
    EXPECT_TRUE(test::is_refused(split(slow + arguments, " "), cause)) << arguments;
}

// Whether the kernel meets the budget at bounds, and whether it also does on every chip.
std::pair<bool, bool> holds_in_model_and_on_chips(const meter::Candidate& candidate, double max_ulp,
                                                  const Words& ranges = {}) {
  const search::Constraints constraints{
      {.ranges = ranges, .at_bounds = true, .budgets = {{score::kUlp, max_ulp}}}};
  const evolve::Pool pool(candidate, constraints, 0);
  const optimizer::Verifier verifier(pool, constraints, {});
  const bool proven = !verifier.prove(candidate).miss;
  EXPECT_EQ(proven, !verifier.survey(candidate.lowered()).miss);
  return {test::stays_within(max_ulp, candidate, constraints.coverage), proven};
}

// Both Exps have the same operand, so their errors cancel only while they round the same way.
TEST(Verifier, RoundsEachAssumedInstructionOnItsOwn) {
  const test::Folder folder;
  const std::string file = folder.write("k.ulp", "kernel k(x) ~ x\nreturn x + (exp(x) - exp(abs(x))) * 8");
  EXPECT_EQ(holds_in_model_and_on_chips(test::candidate_of(file, Type::fp16), 1, {"1:2"}),
            std::pair(true, false));
}

TEST(Verifier, ReliesOnNoBitOfANan) {
  const test::Folder folder;
  const auto holds = [&](const std::string& guarded) {
    const std::string file = folder.write(
        "k.ulp", "kernel k(x) ~ rsqrt(x)\ny = rsq(x)\ne = mad(-(x * y), y, 1)\nreturn " + guarded);
    return holds_in_model_and_on_chips(test::candidate_of(file, Type::fp16, "textbook"), 1);
  };
  EXPECT_EQ(holds("mad(y * 0.5, from_bits(min(bits(e), 0x3f00)), y)"), std::pair(true, false));
  EXPECT_EQ(holds("select(e < 1, mad(y * 0.5, e, y), y)"), std::pair(true, true));
}

// checks/optimized.toml sweeps these files in full. This adds the other ways that a chip may run them.
TEST(OptimizedKernels, ExistForEveryBuiltInAndHoldOnEveryChipAtTheCostTheyState) {
  for (const kernels::Recipe& recipe : kernels::recipes()) {
    for (const Type dtype : {Type::fp16, Type::bf16, Type::fp32}) {
      const std::string file =
          test::source_path(fmt::format("experiments/optimized/{}_{}.ulp", recipe.name, name_of(dtype)))
              .string();
      SCOPED_TRACE(file);
      const std::string text = test::contents_of(file);
      meter::KernelOptions options = test::options_for(dtype);
      options.function = recipe.function;
      const meter::Candidate candidate = request::prepare_one(file, options);
      EXPECT_THAT(text, HasSubstr(fmt::format("# Cycles:   {} for", candidate.cost()->cycles)));
      const double max_ulp = std::stod(text.substr(text.find("# Budget:") + 9));
      search::Constraints constraints{{.budgets = {{score::kUlp, max_ulp}}}};
      if (const size_t range = text.find("--range "); range != std::string::npos)
        constraints.coverage.ranges = {
            split(text.substr(range + 8, text.find('\n', range) - range - 8), " ")[0]};
      const evolve::Pool pool(candidate, constraints, 0);
      EXPECT_FALSE(optimizer::Verifier(pool, constraints, {}).survey(candidate.lowered()).miss);
    }
  }
}

}  // namespace
}  // namespace ulplab
