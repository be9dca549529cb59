// --atol, --allow and --values, from the command line, from files and from C++.

#include <gmock/gmock.h>

#include <bit>

#include "support/dumps.h"
#include "support/files.h"
#include "support/json.h"
#include "ulplab/lab.h"
#include "ulplab/matchers.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class StatedBudgets : public testing::Test {
 protected:
  std::string kernel(const std::string& header, const std::string& body) const {
    return folder_.write("k.ulp", "kernel k" + header + "\n" + body + "\n");
  }

  std::string floats(const std::string& name, const std::vector<float>& values) const {
    const Patterns patterns = mapped(values, [](float value) { return std::bit_cast<Bits>(value); });
    return folder_.write(
        name, npy_bytes("<f4", "(" + std::to_string(values.size()) + ",)", raw_bytes(patterns, 4)));
  }

  Words check(const std::string& lines) const {
    return {"check", folder_.write("c.toml", "[[check]]\n" + lines)};
  }

  json question(const std::string& lines) const {
    const Outcome outcome =
        run_ulplab({"report", folder_.write("e.toml", "[[question]]\nask = 'a'\n" + lines), "--out",
                    folder_.path("out")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return json::parse(contents_of(folder_.path("out/e.json")))["questions"][0];
  }

  // It returns 0 below 2^-10. In fp16 that is 5 binades of 1,024 patterns from 0 up, of which 0 and the least
  // subnormal are no fault.
  std::string flushing() const { return kernel("(x) ~ x", "return select(abs(x) < 0x1p-10, 0, x)"); }

  Folder folder_;
};

TEST_F(StatedBudgets, AToleranceTakesZeroFaultsAwayUpToItsExactValue) {
  const auto within = [&](const std::string& atol) {
    return json_from({"measure", flushing(), "--dtype", "fp16", "--range", "0:0x1.ffcp-11", "--atol", atol});
  };
  const json half = within("0x1p-11");
  EXPECT_EQ(half["inputs"], 5 * 1024 + 1);
  EXPECT_EQ(half["excused"], 4 * 1024 + 2);
  EXPECT_EQ(half["faults"], json({{"nan", 0}, {"inf", 0}, {"zero", 1023}, {"zero_sign", 0}}));
  EXPECT_TRUE(half["ulp"]["max"].is_null());
  EXPECT_EQ(within("0x1.fffffffffffffp-12")["faults"]["zero"], 1024);
}

TEST_F(StatedBudgets, ATieWithTheToleranceIsDecidedWhereDoublesCannot) {
  const Words sweep = {"measure", kernel("(x) ~ x + 1", "return x"), "--range", "0x1p100:0x1.fffffep100",
                       "--atol"};
  const auto excused = [&](const std::string& atol) {
    Words words = sweep;
    words.push_back(atol);
    return json_from(words)["excused"];
  };
  EXPECT_EQ(excused("1"), 1 << 23);
  EXPECT_EQ(excused("0x1.fffffffffffffp-1"), 0);
}

// exp(11.09375) is about 65759, so want is infinite in fp16.
TEST_F(StatedBudgets, NoToleranceExcusesAnInfinityOrANaN) {
  const json result = json_from({"eval", kernel("(x) ~ exp(x)", "return min(exp(x), 65504)"), "11.09375", "1",
                                 "--dtype", "fp16", "--atol", "1e9"})["results"];
  EXPECT_EQ(result[0]["fault"], "inf");
  EXPECT_EQ(result[0]["excused"], false);
  EXPECT_EQ(result[1]["excused"], true);
}

TEST_F(StatedBudgets, AnUndecidedInputCanBeExcused) {
  const json result = json_from({"measure", kernel("(x) ~ exp(log(x)) - x", "return x * 0"), "--dtype",
                                 "fp16", "--range", "1:1.01", "--atol", "1e-9"});
  EXPECT_EQ(result["undecided"], 0);
  EXPECT_EQ(result["excused"], 11);
}

TEST_F(StatedBudgets, AToleranceReachesEveryFrontEnd) {
  const std::string file = flushing();
  const std::string entry = "kernel = 'k.ulp'\ndtype = 'fp16'\n";
  EXPECT_EQ(run_ulplab(check(entry + "max_ulp = 0")).status, 1);
  EXPECT_EQ(run_ulplab(check(entry + "max_ulp = 0\natol = 1e-3")).status, 0);
  EXPECT_EQ(question(entry + "want = 'max_ulp <= 0'")["results"][0]["meets"], false);
  EXPECT_EQ(question(entry + "want = 'max_ulp <= 0'\natol = 1e-3")["results"][0]["meets"], true);
  EXPECT_THAT(file, Not(within_ulp(0, {.dtype = "fp16"})));
  EXPECT_THAT(file, within_ulp(0, {.dtype = "fp16", .atol = 1e-3}));
  EXPECT_EQ(ulplab::measure(file, {.dtype = "fp16", .atol = 1e-3}).excused, 2 * 0x7c00);
  EXPECT_THAT(split(run_ulplab({"measure", file, "--dtype", "fp16", "--format", "csv"}).out, "\n")[0],
              HasSubstr(",at_bounds_faults,undecided,atol,excused,values,"));
  EXPECT_TRUE(is_refused({"explain", file, "worst", "--dtype", "fp16", "--atol", "1e-3"}, "lower --atol"));
  EXPECT_TRUE(is_refused({"measure", file, "--atol", "-1"}, "--atol takes a number from 0"));

  const json dump = json_from({"compare", "--function", "x", "--atol", "0.25", "--input",
                               floats("x.npy", {1, 2, 0.1F}), "--got", floats("y.npy", {1.25, 2.5, 0})});
  EXPECT_EQ(dump["excused"], 2);
  EXPECT_EQ(dump["max_abs"], 0.5);
}

// With no step it flushes, and with one it is exact.
TEST_F(StatedBudgets, ChooseTakesACheaperKernelWhoseFaultsAreAllowedOrExcused) {
  const std::string both = kernel("(x) ~ x",
                                  "param steps = 0\ny = select(abs(x) < 0x1p-10, 0, x)\nrepeat steps {\n"
                                  "  y = select(abs(y) < 1, x, y)\n}\nreturn y") +
                           ":steps=0..1";
  const auto steps = [&](Words words) {
    words.insert(words.begin(), {"choose", both, "--dtype", "fp16", "--max-ulp", "1"});
    return json_from(words)["best"]["params"]["steps"];
  };
  EXPECT_EQ(steps({}), 1);
  EXPECT_EQ(steps({"--allow", "zero"}), 1);
  EXPECT_EQ(steps({"--allow", "zero,zero_sign"}), 0);
  EXPECT_EQ(steps({"--allow", "zero", "--allow", "zero_sign"}), 0);
  EXPECT_EQ(steps({"--atol", "1e-3"}), 0);
  EXPECT_EQ(steps({"--atol", "1e-4"}), 1);
  EXPECT_EQ(steps({"--values", "uniform:1,2", "--sample", "100"}), 0);
  EXPECT_EQ(steps({"--values", floats("x.npy", {1, 2, 1e-4F})}), 1);
  EXPECT_THAT(ulplab::choose(both, {.max_ulp = 1}, {.dtype = "fp16", .allow = {"zero", "zero_sign"}})
                  .best.value()
                  .kernel,
              HasSubstr("steps=0"));
  const std::string search =
      "kernel = 'k.ulp:steps=0..1'\ndtype = 'fp16'\nsearch = true\nwant = 'max_ulp <= 1'\n";
  EXPECT_THAT(question(search + "allow = ['zero', 'zero_sign']")["results"][0]["meets"], true);
  EXPECT_THAT(question(search + "allow = ['zero', 'zero_sign']")["results"][0]["params"]["steps"], 0);
  EXPECT_TRUE(
      is_refused({"choose", both, "--max-ulp", "1", "--allow", "zero,nans"}, "unknown fault class 'nans'"));
}

TEST_F(StatedBudgets, ChooseSaysHowToAcceptFlushingOnlyWhereThatIsTheCause) {
  const auto text = [](Words words, int status) {
    words.insert(words.begin(), {"choose", "exp:method=native", "--dtype", "fp16"});
    const Outcome outcome = run_ulplab(words);
    EXPECT_EQ(outcome.status, status);
    return outcome.out;
  };
  const auto hints = HasSubstr("--ignore-subnormals to accept flushing");
  EXPECT_THAT(text({"--max-ulp", "1", "--ftz"}, 1), hints);
  EXPECT_THAT(text({"--max-ulp", "1", "--ftz", "--ignore-subnormals"}, 0), HasSubstr("built-in recipes"));
  EXPECT_THAT(text({"--max-ulp", "0.1", "--ftz", "--ignore-subnormals"}, 1), Not(hints));
  EXPECT_THAT(text({"--max-ulp", "0.1", "--ftz", "--range", "1:2"}, 1), Not(hints));
  EXPECT_THAT(text({"--max-ulp", "0.1"}, 1), Not(hints));
}

// Without the guard it is wrong at 3, and `spoil` makes it wrong everywhere for a few cycles more.
TEST_F(StatedBudgets, TheNextCheaperKernelIsANearMissOrNone) {
  const std::string file = kernel("(x) ~ x", R"(param spoil = 0
param guard = 0
y = select(x == 3, 0, x)
repeat spoil {
  y = y * inf
}
repeat guard {
  y = select(abs(x) > 0, x, y)
}
return y)");
  const json near =
      json_from({"choose", file + ":spoil=0..1,guard=0..1", "--dtype", "fp16", "--max-ulp", "1"});
  EXPECT_EQ(near["next_cheaper"]["params"]["spoil"], 0);
  EXPECT_EQ(near["next_cheaper"]["fails_at"]["input"][0], "0x4200");
  const json far = json_from(
      {"choose", file + ":spoil=1,guard=0..1", "--dtype", "fp16", "--range", "1:4", "--max-ulp", "1"});
  EXPECT_TRUE(far["next_cheaper"].is_null());
}

// The output is 1 ULP off at 3, and exact elsewhere.
TEST_F(StatedBudgets, AValueCountsAsOftenAsItOccurs) {
  const json result = json_from({"measure", kernel("(x) ~ x", "return select(x == 3, 0x1.800002p+1, x)"),
                                 "--values", floats("x.npy", {3, 1, 3, -2, 3}), "--standard", "cann"});
  EXPECT_EQ(result["inputs"], 5);
  EXPECT_EQ(result["exhaustive"], false);
  EXPECT_EQ(result["misrounded"], 3);
  EXPECT_NEAR(result["ulp"]["mean"].get<double>(), 0.6, 1e-9);
  EXPECT_EQ(result["special_values"].size(), 1);
  EXPECT_EQ(json_from({"measure", folder_.path("k.ulp"), "--values", folder_.path("x.npy"), "--range",
                       "0:2"})["inputs"],
            1);
}

TEST_F(StatedBudgets, EveryPatternInAFileGivesTheFiguresOfASweepAndIsNotCalledExhaustive) {
  Patterns all = every_16_bit_pattern();
  std::ranges::reverse(all);
  const Words command = {"measure", "sinh:method=vendor", "--dtype", "fp16", "--at-bounds"};
  Words with_file = command;
  with_file.insert(with_file.end(), {"--values", folder_.write("x.bin", raw_bytes(all))});
  json expected = json_from(command);
  expected.update({{"exhaustive", false}, {"values", {folder_.path("x.bin")}}});
  EXPECT_EQ(json_from(with_file), expected);
}

TEST_F(StatedBudgets, TwoInputsArePairedElementByElement) {
  const std::string file = kernel("(x, y) ~ x + y", "return x");
  const json result = json_from(
      {"measure", file, "--values", floats("x.npy", {4, 2, 1}), "--values", floats("y.npy", {0, 0, 8})});
  EXPECT_EQ(result["inputs"], 3);
  EXPECT_EQ(result["ulp"]["worst"]["input"], json({"0x3f800000", "0x41000000"}));
  EXPECT_EQ(json_from({"measure", file, "--values", "uniform:2,2", "--values",
                       folder_.path("y.npy")})["misrounded"],
            1);
  // Two equal distributions are drawn apart.
  EXPECT_EQ(json_from({"measure", kernel("(x, y) ~ y", "return x"), "--values", "normal:0,1", "--values",
                       "normal:0,1", "--sample", "100"})["misrounded"],
            100);
}

// A normal distribution has 68.27% within one SD of its mean, and 2.275% more than two above it.
TEST_F(StatedBudgets, DrawsFollowTheirDistribution) {
  const auto share = [](const std::string& values, const std::string& range) {
    return json_from(
               {"measure", "tanh", "--values", values, "--sample", "100000", "--range", range})["inputs"]
               .get<double>() /
           1e5;
  };
  EXPECT_NEAR(share("normal:3,2", "1:5"), 0.6827, 0.005);
  EXPECT_NEAR(share("normal:3,2", "7:inf"), 0.02275, 0.002);
  EXPECT_NEAR(share("uniform:-1,3", "0:1"), 0.25, 0.005);
  EXPECT_EQ(share("uniform:-1,3", "-1:3"), 1);
  EXPECT_EQ(ulplab::measure("tanh", {.dtype = "fp16", .values = {"normal:0,1"}}).inputs, 1 << 20);
}

TEST_F(StatedBudgets, AFileOfAnotherFloatTypeIsRoundedWithAWarning) {
  const Outcome outcome =
      run_ulplab({"inputs", "--dtype", "fp16", "--values", floats("x.npy", {1.0004F, -2, 1, 1e9F}),
                  "--output", folder_.path("out.bin")});
  EXPECT_THAT(outcome.err, HasSubstr("2 values had to be rounded to fp16"));
  EXPECT_EQ(read_dump(folder_.path("out.bin"), Type::fp16), Patterns({0x3c00, 0x3c00, 0x7c00, 0xc000}));
  const std::string half = folder_.write("h.npy", npy_bytes("<f2", "(2,)", raw_bytes({0x3e00, 0x7e01})));
  EXPECT_EQ(json_from({"measure", "exp", "--values", half})["ulp"]["worst"]["input"][0], "0x3fc00000");
}

TEST_F(StatedBudgets, BaselinesAndCachesNoticeAChangedFileOrTolerance) {
  const std::string entry = "kernel = 'exp'\nvalues = 'x.npy'\n";
  const auto against = [&](const std::string& option, const std::string& lines) {
    Words words = check(entry + "max_ulp = 9\n" + lines);
    words.insert(words.end(), {option, folder_.path("baseline.toml")});
    return json_from(words);
  };
  floats("x.npy", {1, 2});
  against("--update-baseline", "");
  EXPECT_EQ(against("--baseline", "")["baseline"][0]["change"], "same");
  EXPECT_EQ(against("--baseline", "atol = 1")["baseline"][0]["change"], "new");
  EXPECT_EQ(question(entry)["results"][0]["inputs"], 2);
  floats("x.npy", {1, 2, 3});
  EXPECT_EQ(against("--baseline", "")["baseline"][0]["change"], "new");
  EXPECT_EQ(question(entry)["results"][0]["inputs"], 3);
  against("--update-baseline", "atol = 1");
  EXPECT_EQ(against("--baseline", "atol = 1")["baseline"][0]["change"], "same");
}

TEST_F(StatedBudgets, AnExperimentAnswersForEachSetOfValues) {
  floats("x.npy", {1, 2});
  const json asked =
      question("kernel = 'exp'\nvalues = ['x.npy', 'normal:0,1']\nsample = 50\nwant = 'inputs > 9'");
  EXPECT_EQ(asked["results"][0]["values"], json({"x.npy"}));
  EXPECT_EQ(asked["results"][1]["inputs"], 50);
  EXPECT_EQ(asked["groups"].size(), 2);
}

TEST_F(StatedBudgets, BadValuesAreRefused) {
  const std::string x = floats("x.npy", {1, 2});
  for (const auto& [words, cause] : std::initializer_list<std::pair<Words, const char*>>{
           {{"exp", "--values", "gauss:0,1"}, "takes an array file, normal:MEAN,SD or uniform:LO,HI"},
           {{"exp", "--values", "normal:0"}, "is not normal:MEAN,SD"},
           {{"exp", "--values", "normal:0,-1"}, "SD not below 0"},
           {{"exp", "--values", "uniform:2,1"}, "LO not above HI"},
           {{"exp", "--values", "uniform:0,inf"}, "two finite numbers"},
           {{"exp", "--values", folder_.path()}, "is a folder"},
           {{"exp", "--values", folder_.write("empty.bin", "")}, "is empty"},
           {{"exp", "--values", x, "--values", x}, "give --values once"},
           {{"div", "--values", x}, "give --values twice"},
           {{"div", "--values", x, "--values", floats("y.npy", {1, 2, 3})}, "the lengths differ"},
           {{"exp", "--values", x, "--sample", "9"}, "scored whole"},
           {{"exp", "--values", x, "--exhaustive"}, "contradict"},
           {{"exp", "--values", x, "--range", "5:6"}, "no value of"},
           {{"exp", "--values", "normal:0,1", "--sample", "0"}, "takes 1 to 67,108,864"}}) {
    Words command = {"measure"};
    command.insert(command.end(), words.begin(), words.end());
    EXPECT_TRUE(is_refused(command, cause));
  }
  EXPECT_TRUE(is_refused({"inputs", "--values", x, "--output", x}, "would overwrite"));
  EXPECT_TRUE(
      is_refused(check("input = 'x.npy'\ngot = 'x.npy'\nfunction = 'x'\nmax_ulp = 1\nvalues = 'x.npy'"),
                 "values does not apply to a dump"));
}

}  // namespace
}  // namespace ulplab::test
