#include "ulplab/request/options.h"

#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "support/files.h"
#include "support/json.h"
#include "support/lab.h"
#include "ulplab/base/option_names.h"
#include "ulplab/base/text.h"
#include "ulplab/experiment/job.h"
#include "ulplab/lab.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

// The same lines as one entry of a check file, and as one question of an experiment.
class BothFiles : public testing::Test {
 protected:
  Words check(const std::string& lines) const {
    return {"check", folder_.write("c.toml", "[[check]]\nmax_ulp = 1e9\n" + lines)};
  }
  Words experiment(const std::string& lines) const {
    return {"report", folder_.write("e.toml", "[[question]]\nask = 'a'\n" + lines), "--out",
            folder_.path("out")};
  }
  std::array<json, 2> results(const std::string& lines) const {
    const Outcome outcome = run_ulplab(experiment(lines));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return {json_from(check(lines))["results"][0],
            json::parse(contents_of(folder_.path("out/e.json")))["questions"][0]["results"][0]};
  }

  Folder folder_;
};

// From 0 to 1, fp16 has a zero, 1,023 subnormals, 14 binades of 1,024 values, and 1.
TEST_F(BothFiles, AKeyMayHaveDashes) {
  for (const std::string key : {"ignore_subnormals", "ignore-subnormals"}) {
    for (const json& result :
         results("kernel = 'sqrt'\ndtype = 'fp16'\nrange = '1e-9:1'\n" + key + " = true"))
      EXPECT_EQ(result["inputs"], 14 * 1024 + 1) << key;
  }
  const std::string twice = "kernel = 'sqrt'\nat_bounds = true\nat-bounds = false";
  EXPECT_TRUE(is_refused(check(twice), "at_bounds is given twice"));
  EXPECT_TRUE(is_refused(experiment(twice), "at_bounds is given twice"));
}

// The independent model gives this kernel 1.6675 ULP.
TEST_F(BothFiles, TakeAnOracleInAnyCase) {
  const std::string kernel =
      "kernel = 'recip:compute=fp16,steps=1,form=classic,guard=off'\ndtype = 'fp16'\nrange = '1:2'\n";
  for (const json& result : results(kernel + "oracle = 'MPFR'\nthreads = 1"))
    EXPECT_NEAR(result["ulp"]["max"].get<double>(), 1.6675, 5e-5);
  EXPECT_TRUE(read_request(request::kExperimentFile, {{"oracle", {"MPFR"}}}).coverage.mpfr_only);
  EXPECT_TRUE(is_refused(check(kernel + "oracle = 'libm'"), "'oracle': unknown value 'libm'"));
  EXPECT_TRUE(is_refused(experiment(kernel + "oracle = 'libm'"), "'oracle': unknown value 'libm'"));
}

TEST_F(BothFiles, ASampleOfZeroIsTheEdgesAndInCppItIsEveryInput) {
  const json edges = json_from({"measure", "exp", "--dtype", "fp16", "--sample", "0"});
  EXPECT_LT(edges["inputs"], 65536 / 10);
  for (const json& result : results("kernel = 'exp'\ndtype = 'fp16'\nsample = 0")) {
    EXPECT_EQ(result["inputs"], edges["inputs"]);
    EXPECT_EQ(result["exhaustive"], false);
  }
  const Measurement all = ulplab::measure("exp", {.dtype = "fp16", .sample = 0});
  EXPECT_EQ(all.inputs, 65536);
  EXPECT_TRUE(all.exhaustive);
}

TEST_F(BothFiles, AMessageNamesTheKeyThereAndInCppAndTheFlagOnTheCommandLine) {
  const std::string file = folder_.write("k.ulp", "kernel k(x)\nreturn x\n");
  const std::string sinh = source_path("examples/ascendc/SinhCustom").string();
  struct Mistake {
    std::string key;
    std::string kernel;
    std::string lines;
    Words flags;
    Sweep members;
  };
  for (const Mistake& mistake : std::initializer_list<Mistake>{
           {"function", file, "", {}, {}},
           {"function", "libm.so.6#expf", "", {}, {}},
           {"exhaustive",
            "exp",
            "sample = 9\nexhaustive = true",
            {"--sample", "9", "--exhaustive"},
            {.sample = 9, .exhaustive = true}},
           {"tiling_key", "exp", "tiling_key = 1", {"--tiling-key", "1"}, {.launch = {.tiling_key = 1}}},
           {"tiling",
            sinh,
            "function = 'sinh'\ntiling = 'nothing=1'",
            {"--function", "sinh", "--tiling", "nothing=1"},
            {.function = "sinh", .launch = {.tiling = {"nothing=1"}}}},
       }) {
    const std::string lines = fmt::format("kernel = '{}'\n{}", mistake.kernel, mistake.lines);
    for (const std::string& message :
         {run_ulplab(check(lines)).err, run_ulplab(experiment(lines)).err,
          error_from([&] { ulplab::measure(mistake.kernel, mistake.members); })}) {
      EXPECT_THAT(message, HasSubstr(mistake.key));
      EXPECT_THAT(message, Not(HasSubstr("--")));
    }
    Words command = {"measure", mistake.kernel};
    command.insert(command.end(), mistake.flags.begin(), mistake.flags.end());
    EXPECT_TRUE(is_refused(command, flag_of(mistake.key)));
  }
}

// A message that spells a flag out would name it to the user of a file too. A whole command may be quoted.
TEST(OptionTable, NoMessageBelowTheReportsSpellsOutTheFlagOfAFilesKey) {
  Words flags;
  for (const request::Option& option : request::options_of(request::kCheckFile | request::kExperimentFile))
    flags.push_back(flag_of(option.name));
  const std::regex spelled("(" + join(flags, "|") + R"()\b)");
  size_t files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("lib/ulplab"))) {
    const std::filesystem::path& path = entry.path();
    if (path.extension() != ".cpp" || path.parent_path().filename() == "report" ||
        path.stem() == "option_table")
      continue;
    ++files;
    for (const std::string& line : split(contents_of(path), "\n")) {
      if (line.find("--") == std::string::npos || line.find("ulplab ") != std::string::npos) continue;
      EXPECT_FALSE(std::regex_search(line, spelled)) << path << line;
    }
  }
  EXPECT_GT(files, 100);
}

// A value that is not the default. An option of a new kind, or with few valid texts, needs an entry.
std::string other_value(const request::Option& option) {
  const std::map<std::string_view, std::string> special = {
      {"dtype", "bf16"}, {"target", "textbook"}, {"standard", "torch"},   {"oracle", "mpfr"},
      {"allow", "nan"},  {"out_dtype", "bf16"},  {"values", "normal:0,1"}};
  if (special.contains(option.name)) return special.at(option.name);
  return option.kind == request::Option::Kind::flag ? "true" : "7";
}

TEST(OptionTable, EachOptionOfAnExperimentButTheThreadsIsInTheCacheKey) {
  const auto key_with = [](const request::OptionTexts& given) {
    const request::Request request = read_request(request::kExperimentFile, given);
    return experiment::key_of({.kernel = "exp",
                               .options = request.variants()[0],
                               .coverage = request.coverage,
                               .threads = request.threads,
                               .allow = request.allow});
  };
  std::set<std::string> keys = {key_with({})};
  for (const request::Option& option : request::options_of(request::kExperimentFile)) {
    const bool is_new = keys.insert(key_with({{std::string(option.name), {other_value(option)}}})).second;
    EXPECT_EQ(is_new, option.name != "threads") << option.name;
  }
}

TEST(OptionTable, EachOptionOfMeasureComesBackAsItsFlag) {
  for (const request::Option& option : request::options_of(request::kMeasure)) {
    Words want = {option.short_flag.empty() ? flag_of(option.name) : std::string(option.short_flag)};
    if (option.kind != request::Option::Kind::flag) want.push_back(other_value(option));
    EXPECT_EQ(flags_for(read_request(request::kMeasure, {{std::string(option.name), {other_value(option)}}}),
                        request::kMeasure),
              want);
  }
}

}  // namespace
}  // namespace ulplab::test
