// Inputs whose correctly rounded value no precision finds.

#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/lab.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// It is exactly 0, with a sign that intervals cannot show, except at 1, where every step is exact.
const std::string kAlwaysZero = "exp(log(x)) - x";

std::vector<std::string> around_one(const std::string& command) {
  return {command, "log", "--dtype", "fp16", "--function", kAlwaysZero, "--range", "0.999:1.003"};
}

TEST(Undecided, InputsAreCountedAndListedAndTheSweepGoesOn) {
  std::vector<std::string> command = around_one("measure");
  command.insert(command.end(), {"--standard", "torch", "--at-bounds"});
  const json result = json_from(command);
  EXPECT_EQ(result["inputs"], 6);
  EXPECT_EQ(result["undecided"], 5);
  EXPECT_EQ(result["distance"]["0"], 1);
  EXPECT_EQ(result["standard"]["passed"], false);
  EXPECT_EQ(result["undecided_intervals"], json::parse(R"([
      {"first": ["0x3bfe"], "last": ["0x3bff"], "count": 2}, {"first": ["0x3c01"], "last": ["0x3c03"], "count": 3}])"));
  EXPECT_THAT(run_ulplab(command).out, testing::AllOf(HasSubstr("(5 undecided)"), HasSubstr("(0x3bfe) to")));
  command.insert(command.end(), {"--format", "csv"});
  EXPECT_THAT(run_ulplab(command).out, testing::AllOf(HasSubstr(",undecided"), HasSubstr(",5,,0,,")));
}

TEST(Undecided, ALongStretchOfThemIsGivenUpWhole) {
  const Measurement found =
      measure("log", {.function = kAlwaysZero, .range = {"2.5:2.625"}, .at_bounds = false});
  EXPECT_EQ(found.undecided, (1U << 19U) + 1);
  EXPECT_FALSE(found.max_ulp);
}

TEST(Undecided, NoLimitIsMet) {
  const Folder folder;
  const std::string file = folder.write(
      "c.toml", "[[check]]\nkernel = 'log'\ndtype = 'fp16'\nrange = '2:2.01'\nmax_abs = 9\nfunction = '" +
                    kAlwaysZero + "'");
  const json failure = json_from({"check", file}, 1)["results"][0]["failures"][0];
  EXPECT_EQ(failure["limit"], "undecided");
  EXPECT_THAT(failure["command"], HasSubstr("ulplab eval"));
  EXPECT_FALSE(
      check_bound("log", 1e9, {.dtype = "fp16", .function = kAlwaysZero, .range = {"0.999:1"}}).holds);

  std::vector<std::string> command = around_one("choose");
  command[1] = "log:method=native";
  command.insert(command.end(), {"--max-abs", "9"});
  const json choice = json_from(command, 1);
  EXPECT_EQ(choice["best"], nullptr);
  EXPECT_EQ(choice["closest"]["undecided"], 5);
}

TEST(Undecided, EvalAndExplainSaySoAndGiveNoWant) {
  const json points = json_from({"eval", "log", "3", "1", "--function", kAlwaysZero})["results"];
  EXPECT_EQ(points[0]["undecided"], true);
  EXPECT_EQ(points[0]["want"], nullptr);
  EXPECT_EQ(points[1]["want"], "0x00000000");
  for (const char* command : {"eval", "explain"}) {
    const Outcome outcome = run_ulplab({command, "log", "3", "--function", kAlwaysZero});
    EXPECT_THAT(outcome.out + outcome.err, testing::AllOf(HasSubstr("undecided"), HasSubstr("terms cancel")));
  }
}

TEST(Undecided, ExplainPassesOverSuchNeighbours) {
  EXPECT_EQ(run_ulplab({"explain", "exp", "1", "--dtype", "fp16", "--function", kAlwaysZero}).status, 0);
}

TEST(Undecided, ReferencesThatOverflowOrHoldPiHaveNone) {
  for (const char* function :
       {"0.5*(1+erf(x/sqrt(2))) + x*exp(-0.5*x*x)/sqrt(2*pi)", "sin(pi*x)", "tan(pi*x)", "log(cosh(x))"}) {
    EXPECT_EQ(
        measure("tanh", {.dtype = "bf16", .function = function, .sample = 100, .at_bounds = false}).undecided,
        0)
        << function;
  }
  EXPECT_EQ(
      measure("div", {.function = "log(exp(x) + exp(y))", .sample = 2000, .at_bounds = false}).undecided, 0);
}

}  // namespace
}  // namespace ulplab::test
