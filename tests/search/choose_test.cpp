#include "ulplab/search/choose.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "support/files.h"
#include "support/json.h"
#include "support/lab.h"
#include "ulplab/base/text.h"

namespace ulplab {
namespace {

using test::is_refused;
using test::json_from;
using testing::HasSubstr;

double ulp_of(const meter::Result& result) { return result.worst().peaks[score::kUlp].error; }
int64_t cycles_of(const meter::Result& result) { return result.candidate.cost()->cycles; }

struct Space {
  std::string open;
  std::string spelled_out;  // kernel strings, between spaces
  Type dtype;
  std::string target;
  std::vector<std::string> ranges{};
};

// Measures every variant in full, and checks each kind of answer against them.
void expect_as_brute_force(const Space& space, const std::vector<score::Budget>& budgets) {
  SCOPED_TRACE(space.open);
  const meter::KernelOptions options = test::options_for(space.dtype, space.target);
  std::vector<meter::Result> all;
  for (const std::string& kernel : split(space.spelled_out, " ")) {
    for (const meter::Candidate& candidate : request::prepare(kernel, options))
      all.push_back(measure(candidate, {.ranges = space.ranges, .at_bounds = true, .budgets = budgets}));
  }
  std::erase_if(all, [](const meter::Result& result) { return result.worst().fault_count() > 0; });
  std::ranges::sort(all, {},
                    [](const meter::Result& result) { return std::pair(cycles_of(result), ulp_of(result)); });
  std::vector<meter::Result> front;
  for (const meter::Result& result : all) {
    if (front.empty() || ulp_of(result) < ulp_of(front.back()) - 1e-6 * std::max(1.0, ulp_of(front.back())))
      front.push_back(result);
  }

  for (size_t i = 0; i < budgets.size(); ++i) {
    const search::Choice choice =
        search::choose(space.open, options, {{.ranges = space.ranges, .budgets = {budgets[i]}}});
    const auto best = std::ranges::find_if(
        all, [&](const meter::Result& result) { return !result.worst().over_budget[i]; });
    ASSERT_EQ(choice.best.has_value(), best != all.end()) << budgets[i].limit;
    if (choice.best) {
      EXPECT_EQ(cycles_of(*choice.best), cycles_of(*best)) << budgets[i].limit;
    }
    if (budgets[i].metric != score::kUlp) continue;
    ASSERT_EQ(choice.front.size(), front.size());
    for (size_t k = 0; k < front.size(); ++k) {
      EXPECT_EQ(cycles_of(choice.front[k]), cycles_of(front[k]));
      EXPECT_NEAR(ulp_of(choice.front[k]) / ulp_of(front[k]), 1, 2e-6);
    }
  }
  const meter::Result& middle = front[front.size() / 2];
  const search::Choice within = search::choose(space.open, options, {{space.ranges}, cycles_of(middle)});
  EXPECT_NEAR(ulp_of(within.best.value()) / ulp_of(middle), 1, 2e-6);
}

TEST(Choose, ReturnsWhatBruteForceDoesForNewtonRecipes) {
  const auto spelled_out = [](const std::string& start) {
    return fmt::format(
        "{0},guard=on+off,{1} {0},guard=specials+scale,{1}", start,
        "method=newton+native,seed=table+magic,steps=0..8,form=residual+classic+cubic+quartic");
  };
  const std::vector<score::Budget> budgets = {
      {score::kUlp, 0.4}, {score::kUlp, 0.51}, {score::kUlp, 1}, {score::kUlp, 6}, {score::kRelative, 1e-3}};
  expect_as_brute_force({"recip", spelled_out("recip:compute=fp16+fp32"), Type::fp16, "ascend-910b"},
                        budgets);
  expect_as_brute_force({"rsqrt",
                         spelled_out("rsqrt:compute=bf16+fp32,domain=all") + " " +
                             spelled_out("rsqrt:compute=bf16+fp32,domain=1..4"),
                         Type::bf16,
                         "textbook",
                         {"1:4"}},
                        budgets);
}

TEST(Choose, ReturnsWhatBruteForceDoesForPolynomials) {
  expect_as_brute_force(
      {"exp:method=poly+native",
       "exp:compute=fp16+fp32,method=poly+native,degree=1..14,fit=remez+taylor,scheme=horner+estrin,"
       "domain=all+-4..4,guard=on+off",
       Type::fp16,
       "ascend-950",
       {"-4:4"}},
      {{score::kUlp, 0.5}, {score::kUlp, 0.6}, {score::kUlp, 3}, {score::kAbsolute, 0.02}});
}

TEST(Choose, ReturnsWhatBruteForceDoesForATableAndADegree) {
  expect_as_brute_force({"exp2:method=table,compute=fp32,fit=remez,scheme=horner,guard=on,domain=all",
                         "exp2:method=table,table_bits=1..10,degree=1..6",
                         Type::fp16,
                         "textbook",
                         {"-4:4"}},
                        {{score::kUlp, 0.501}, {score::kUlp, 1}});
}

TEST(Choose, ReturnsWhatBruteForceDoesInFp32) {
  expect_as_brute_force({"recip:method=newton,guard=off,steps=0..4",
                         "recip:guard=off,seed=table+magic,steps=0..4,form=residual+classic+cubic+quartic",
                         Type::fp32,
                         "textbook",
                         {"1:1.25"}},
                        {{score::kUlp, 0.5}, {score::kUlp, 1}});
}

TEST(Choose, FindsTheOneBadInputThatNoSampleHolds) {
  const test::Folder folder;
  const std::string file = folder.write("spike.ulp", R"(kernel spike(x) ~ x
param steps = 0
y = select(x == 0x1.234568p+5, 0, x)
repeat steps {
  y = max(y, x)
}
return y
)");
  const auto json = json_from({"choose", file + ":steps=0..2", "--range", "1:256", "--max-ulp", "1"});
  EXPECT_EQ(json["best"]["params"]["steps"], 1);
  EXPECT_EQ(json["best"]["exhaustive"], true);
  EXPECT_EQ(json["next_cheaper"]["fails_at"]["input"][0], "0x4211a2b4");
  EXPECT_EQ(json["next_cheaper"]["fails_at"]["fault"], "zero");
}

TEST(ChooseCommand, KnowsTheStepsThatEachDtypeNeeds) {
  const auto json = json_from({"choose", "recip:seed=table,form=residual", "--target", "textbook", "--dtype",
                               "fp16,fp32", "--range", "1:2", "--max-ulp", "1"});
  EXPECT_EQ(json["results"][0]["best"]["params"]["steps"], 1);
  EXPECT_EQ(json["results"][1]["best"]["params"]["steps"], 2);
}

TEST(ChooseCommand, ShowsTheClosestWhereNothingMeetsTheBudget) {
  const auto json = json_from({"choose", "recip:method=newton,seed=table,form=classic,compute=fp16",
                               "--dtype", "fp16", "--range", "1:2", "--max-ulp", "1"},
                              1);
  EXPECT_TRUE(json["best"].is_null());
  EXPECT_GT(json["closest"]["ulp"]["max"], 1);
  EXPECT_EQ(json["closest"]["kernel"], json["front"].back()["kernel"]);
  EXPECT_TRUE(json_from({"choose", "recip", "--dtype", "fp16", "--max-cycles", "1"}, 1)["best"].is_null());
}

TEST(ChooseCommand, NamesNewtonsBestBesideANativeWinner) {
  const auto json = json_from({"choose", "recip", "--range", "1:2", "--max-ulp", "1"});
  EXPECT_EQ(json["best"]["params"]["method"], "native");
  EXPECT_EQ(json["best"]["assumed"], nlohmann::json({"Div"}));
  EXPECT_EQ(json["best"]["cycles"]["tile"], 287);
  EXPECT_EQ(json["best_without_native"]["params"]["method"], "newton");
}

TEST(ChooseCommand, JudgesAnAssumedInstructionAtItsBounds) {
  const auto json =
      json_from({"choose", "recip:compute=fp16", "--dtype", "fp16", "--range", "1:2", "--max-ulp", "0.6"}, 1);
  const auto& native = json["front"][1];
  EXPECT_EQ(native["params"]["method"], "native");
  EXPECT_LE(native["ulp"]["max"], 0.5);
}

TEST(ChooseCommand, ItsKernelStringsReproduceTheirFigures) {
  const auto json =
      json_from({"choose", "log:method=poly", "--dtype", "fp16", "--range", "0.1:3", "--max-ulp", "0.6"});
  EXPECT_EQ(json["best"], json_from({"measure", json["best"]["kernel"], "--dtype", "fp16", "--range", "0.1:3",
                                     "--at-bounds"}));
  const auto& cheaper = json["next_cheaper"];
  const auto there =
      json_from({"eval", cheaper["kernel"], "bits:" + cheaper["fails_at"]["input"][0].get<std::string>(),
                 "--dtype", "fp16"});
  EXPECT_GT(there["results"][0]["ulp"], 0.6);
  const auto everywhere = json_from({"choose", "log:method=poly", "--dtype", "fp16", "--max-ulp", "0.6"});
  EXPECT_LT(json["best"]["cycles"]["tile"], everywhere["best"]["cycles"]["tile"]);
}

TEST(ChooseCommand, PrefersTheSmallestWhatIfTableThatIsEnough) {
  const auto json = json_from({"choose", "rsqrt:seed=2x3+6x7+8x8,steps=1,compute=fp32", "--dtype", "fp16",
                               "--range", "1:4", "--max-ulp", "1"});
  EXPECT_EQ(json["best"]["params"]["seed"], "6x7");
  EXPECT_EQ(json["best"]["rom_bits"], 128 * 7);
}

TEST(ChooseCommand, SweepsEveryPairOfA16BitWinner) {
  const auto json = json_from({"choose", "div:method=newton", "--dtype", "bf16", "--range", "1:2", "--range",
                               "0.5:8", "--max-ulp", "0.6"});
  EXPECT_EQ(json["best"]["inputs"], 129 * 513);
  EXPECT_EQ(json["best"]["params"]["domain"], "0.5..8");
}

TEST(ChooseCommand, PrintsTheSameInEveryFormatOnAnyThreads) {
  for (const std::string format : {"text", "json", "csv", "md"}) {
    std::vector<std::string> arguments = {"choose",    "sqrt", "--dtype",  "fp16",
                                          "--max-ulp", "1",    "--format", format};
    const test::Outcome outcome = test::run_ulplab(arguments);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("sqrt:compute="));
    arguments.insert(arguments.end(), {"--threads", "1"});
    if (format == "md") continue;  // its footer holds the command
    EXPECT_EQ(test::run_ulplab(arguments).out, outcome.out);
  }
}

TEST(ChooseCommand, RefusesBadInput) {
  EXPECT_TRUE(is_refused({"choose", "recip"}, "needs a budget"));
  for (const std::string limit : {"-1", "nan", "inf", "one", ""})
    EXPECT_TRUE(is_refused({"choose", "recip", "--max-ulp", limit}, "--max-ulp"));
  for (const auto& [kernel, cause] :
       std::map<std::string, std::string>{{"recpi", "recip"},
                                          {"recip:step=1", "steps"},
                                          {"recip:steps=9", "0 to 8"},
                                          {"recip:domain=2..1", "reversed"},
                                          {"recip:method=native,steps=1", "no effect"},
                                          {"recip:compute=fp16", "--dtype fp16"}})
    EXPECT_TRUE(is_refused({"choose", kernel, "--max-ulp", "1"}, cause));
  EXPECT_TRUE(is_refused({"choose", "recip:compute=bf16", "--dtype", "bf16", "--max-ulp", "1"}, "bf16"));
  EXPECT_TRUE(is_refused({"choose", "div", "--range", "1:2", "--max-ulp", "1"}, "twice"));
  EXPECT_TRUE(is_refused({"choose", "libm.so.6#expf", "--function", "exp", "--max-ulp", "1"}, "no cycles"));
}

}  // namespace
}  // namespace ulplab
