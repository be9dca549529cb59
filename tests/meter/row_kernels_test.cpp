// Built-ins and kernel files over rows, through the commands.

#include <gmock/gmock.h>

#include "support/dumps.h"
#include "support/files.h"
#include "support/json.h"
#include "ulplab/number/rounding.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string row_case(const std::string& entry) {
  return source_path("tests/meter/cases/rows.cc").string() + "#" + entry;
}

std::string fp32_npy(std::string_view shape, const std::vector<double>& values) {
  return npy_bytes("<f4", shape,
                   raw_bytes(mapped(values, [](double value) { return round_to(kFp32, value); }), 4));
}

std::vector<double> fp32_values(const std::string& file) {
  return mapped(read_dump(file, Type::fp32), [](Bits bits) { return kFp32.to_double(bits); });
}

TEST(RowKernels, DefaultsHaveNoFaultInAnyFamily) {
  for (const char* target : {"ascend-910b", "ascend-950", "textbook"}) {
    const json results =
        json_from({"measure", "softmax", "rmsnorm", "log_softmax", "layernorm", "--row", "200", "--sample",
                   "32", "--dtype", "fp16,bf16", "--target", target, "--at-bounds"})["results"];
    for (const json& result : results) {
      const bool in_ulp = result["function"] == "softmax" || result["function"] == "rmsnorm";
      EXPECT_EQ(result["exhaustive"], false);
      EXPECT_EQ(result["ulp"]["max"].is_null(), !in_ulp);
      // Rounding to the dtype is half a ULP, and a step leaves 1.5 (3.3e-3)^2, which is 0.034 ULP of fp16.
      if (in_ulp) {
        EXPECT_LT(result["at_bounds"]["ulp"]["max"], 0.54) << result["kernel"];
      }
      EXPECT_LT(result["max_rel"], result["dtype"] == "fp16" ? 0x1.1p-11 : 0x1.1p-8) << result["kernel"];
      EXPECT_EQ(result["families"].size(),
                result["function"].get<std::string>().ends_with("softmax") ? 7 : 6);
      for (const json& family : result["families"]) {
        for (const json& count : family["at_bounds"]["faults"])
          EXPECT_EQ(count, 0) << result["kernel"] << target;
      }
    }
  }
}

TEST(RowKernels, GiveTheSameFiguresByMpfrAndOnAnyThreads) {
  for (const char* kernel : {"softmax", "log_softmax", "rmsnorm:steps=1", "layernorm", "dot"}) {
    const Words measure = {"measure", kernel,       "--row", "37",       "--sample",
                           "12",      "--families", "all",   "--threads"};
    const auto with = [&](const Words& more) {
      Words words = measure;
      words.insert(words.end(), more.begin(), more.end());
      return json_from(words);
    };
    const json screened = with({"1"});
    const json exact = with({"2", "--oracle", "mpfr"});
    EXPECT_EQ(screened, with({"3"}));
    EXPECT_EQ(screened["undecided"], 0);
    for (const char* key : {"distance", "faults", "inputs"}) EXPECT_EQ(screened[key], exact[key]) << kernel;
    EXPECT_NEAR(screened["max_rel"].get<double>() / exact["max_rel"].get<double>(), 1, 1e-6) << kernel;
  }
}

TEST(RowKernels, DefaultFamiliesFindEachDefect) {
  const json one_pass = json_from({"measure", row_case("layer_norm_one_pass"), "--function", "layernorm",
                                   "--row", "16", "--sample", "64"});
  EXPECT_EQ(one_pass["families"]["plain"]["faults"]["nan"], 0);
  EXPECT_GT(one_pass["faults"]["nan"], 0);
  EXPECT_THAT(one_pass["worst_row"]["row"], testing::StartsWith("large_mean:"));

  const json rms = json_from({"eval", row_case("rms_norm"), "constant:0", "300", "--function", "rmsnorm",
                              "--row", "1024", "--dtype", "fp16"});
  for (const json& row : rms["results"]) {
    EXPECT_EQ(row["got"], "0x0000");
    EXPECT_EQ(row["want"], "0x3c00");
    EXPECT_EQ(row["faults"]["zero"], 1024);
  }
  // 1/2048 for 1/4096 is a whole binade of fp16.
  const json softmax = json_from({"measure", row_case("softmax"), "--function", "softmax", "--row", "4096",
                                  "--dtype", "fp16", "--sample", "1"});
  EXPECT_EQ(softmax["families"]["constant"]["max_ulp"], 1024);
}

TEST(RowKernels, AFileGivesTheBitsOfTheOperatorThatItDescribes) {
  const Folder folder;
  const std::string kernel =
      folder.write("k.ulp", "kernel k(x) ~ rmsnorm(x)\nreturn x / sqrt(row_mean(x * x) + 1e-5)\n");
  const std::string x = folder.path("x.npy");
  ASSERT_EQ(
      run_ulplab({"inputs", "--values", "normal:0,1", "--sample", "9000", "--dtype", "fp16", "--output", x})
          .status,
      0);
  for (const char* target : {"ascend-910b", "ascend-310b"}) {
    const std::string y = folder.path("y.npy");
    ASSERT_EQ(run_ulplab({"run", row_case("rms_norm"), "--row", "900", "--input", x, "--output", y,
                          "--target", target})
                  .status,
              0);
    const json result = json_from(
        {"compare", "--kernel", kernel, "--row", "900", "--input", x, "--got", y, "--target", target});
    EXPECT_EQ(result["model_mismatches"], 0);
    EXPECT_EQ(result["families"]["values"]["rows"], 10);
    EXPECT_GT(result["misrounded"], 0);
  }
}

TEST(RowKernels, TheWorstRowRunsAgain) {
  const json result = json_from({"measure", "softmax:steps=0", "--row", "50", "--sample", "20"});
  for (const std::string& name : {result["worst_row"]["row"].get<std::string>(), std::string("worst")}) {
    const json row =
        json_from({"eval", "softmax:steps=0", name, "--row", "50", "--sample", "20"})["results"][0];
    EXPECT_EQ(row["ulp"], result["ulp"]["max"]);
    EXPECT_EQ(row["element"], result["worst_row"]["element"]);
    EXPECT_EQ(row["outputs"]["got"].size(), 50);
  }
}

TEST(RowKernels, TakeTheLengthOfARowFromTheirInput) {
  const Folder folder;
  const std::string x = folder.write("x.npy", fp32_npy("(2, 4)", {1, 2, 3, 4, 8, 6, 4, 2}));
  const std::string y = folder.path("y.npy");
  ASSERT_EQ(run_ulplab({"run", "layernorm", "--input", x, "--output", y}).status, 0);
  EXPECT_THAT(fp32_values(y),
              testing::Pointwise(testing::DoubleNear(1e-4),
                                 {-1.3416, -0.4472, 0.4472, 1.3416, 1.3416, 0.4472, -0.4472, -1.3416}));
  EXPECT_LT(json_from({"compare", "--function", "layernorm", "--input", x, "--got", y})["max_abs"], 3e-7);
  EXPECT_EQ(json_from({"eval", "layernorm", x})["results"].size(), 2);
  EXPECT_EQ(json_from({"eval", "dot", "1,2,3;4,5,6"})["results"][0]["got"], "0x42000000");  // 32

  ASSERT_EQ(run_ulplab({"run", "dot", "--input", x, x, "--output", y}).status, 0);
  EXPECT_THAT(fp32_values(y), testing::ElementsAre(30, 120));
  EXPECT_THAT(contents_of(y), HasSubstr("(2,)"));
  const std::string off = folder.write("off.txt", "30\n121\n");
  const json result = json_from({"compare", "--kernel", "dot", "--input", x, x, "--got", off});
  EXPECT_EQ(result["max_abs"], 1);
  EXPECT_EQ(result["worst_row"]["row"], "values:1");
  EXPECT_EQ(result["first_mismatches"][0]["index"], 1);
  EXPECT_TRUE(
      is_refused({"compare", "--function", "dot", "--input", x, x, "--got", x}, "not one for each row"));
}

TEST(RowKernels, EpsReachesTheKernelAndTheReference) {
  const Folder folder;
  const std::string file =
      folder.write("k.ulp", "kernel k(x) ~ rmsnorm\nparam eps = 5\nreturn x / sqrt(row_mean(x * x) + eps)\n");
  // 3 / sqrt(9 + 7)
  for (const Words& words :
       {Words{"rmsnorm:method=native", "--eps", "7"}, Words{"rmsnorm:method=native,eps=7"},
        Words{file + ":eps=7"}, Words{file, "--eps", "7"}}) {
    Words eval = {"eval", words[0], "3,3"};
    eval.insert(eval.end(), words.begin() + 1, words.end());
    const json row = json_from(eval)["results"][0];
    EXPECT_EQ(row["got"], "0x3f400000") << words[0];
    EXPECT_EQ(row["want"], "0x3f400000") << words[0];
  }
  EXPECT_TRUE(is_refused({"eval", "rmsnorm:eps=1", "3,3", "--eps", "2"}, "differ"));
}

TEST(RowKernels, CostARowAndItsStatisticsApart) {
  // On the 910B, 4096 fp32 elements are 64 repeats: Mul 25 + 2 * 64, ReduceSum 46 + 3 * 64, and Muls 26 + 64.
  // On the one statistic, Muls is 27, Adds 32 and Rsqrt 25.
  const auto cycles = [](const char* kernel, const char* row) {
    return json_from({"show", kernel, "--row", row})["cycles"]["tile"].get<int>();
  };
  EXPECT_EQ(cycles("rmsnorm:steps=0", "4096"), 153 + 238 + 90 + 27 + 32 + 25);
  EXPECT_EQ(cycles("rmsnorm:steps=0", "8192"), 2 * (153 + 238 + 90) + 27 + 32 + 25);
  // Div needs the root in every lane: Sqrt 41, Duplicate 24 + 64, and Div 31 + 4 * 64.
  EXPECT_EQ(cycles("rmsnorm:method=native", "4096"), 153 + 238 + 27 + 32 + 41 + 88 + 287);
  EXPECT_EQ(cycles("rmsnorm:steps=0,sum=tree", "4096") - cycles("rmsnorm:steps=0", "4096"), 49);
}

TEST(RowKernels, PrintAsFilesThatGiveTheSameFigures) {
  const Folder folder;
  for (const char* kernel :
       {"layernorm:variance=welford,sum=tree", "softmax:accumulator=fp16,sum=serial", "dot"}) {
    const Words options = {"--row", "40", "--dtype", "fp16"};
    const auto with_options = [&](Words words) {
      words.insert(words.end(), options.begin(), options.end());
      return words;
    };
    const std::string file =
        folder.write("k.ulp", run_ulplab(with_options({"show", kernel, "--as", "ulp"})).out);
    const json results = json_from(with_options({"measure", kernel, file, "--sample", "8"}))["results"];
    for (const char* key : {"families", "cycles"}) EXPECT_EQ(results[0][key], results[1][key]) << kernel;
  }
}

TEST(RowKernels, ChooseGivesTheStepsAndTheAccumulator) {
  const json choice = json_from(
      {"choose", "rmsnorm", "--row", "4096", "--dtype", "fp16", "--max-ulp", "1", "--sample", "16"});
  EXPECT_EQ(choice["best"]["params"]["steps"], 1);
  EXPECT_EQ(choice["best"]["params"]["accumulator"], "fp32");
  EXPECT_GT(choice["next_cheaper"]["fails_at"]["ulp"], 1);
  EXPECT_TRUE(
      json_from({"choose", "rmsnorm:steps=0", "--row", "64", "--max-ulp", "1", "--sample", "8"}, 1)["best"]
          .is_null());
  const json within =
      json_from({"choose", "rmsnorm", "--row", "4096", "--max-cycles", "600", "--sample", "8"});
  EXPECT_EQ(within["best"]["params"]["steps"], 0);
}

TEST(RowKernels, ACheckNamesTheRowThatBreaksIt) {
  const Folder folder;
  const auto check = [&](const std::string& kernel) {
    return run_ulplab(
        {"check", folder.write("c.toml", "[[check]]\nkernel = '" + kernel +
                                             "'\ndtype = 'fp16'\nrow = 64\nsample = 16\nmax_ulp = 1\n")});
  };
  EXPECT_EQ(check("rmsnorm").status, 0);
  const Outcome failed = check("rmsnorm:compute=fp16,method=native");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("of the row constant:0"));
}

TEST(RowKernels, RefuseWhatIsNoWholeRowOrPastTheLimit) {
  const Folder folder;
  const std::string x = folder.write("x.npy", fp32_npy("(5,)", {1, 2, 3, 4, 5}));
  const std::string text = folder.write("x.txt", "1\n2\n3\n4\n5\n");
  const std::string y = folder.path("y.npy");
  for (const std::string& file : {x, text}) {
    EXPECT_TRUE(is_refused({"run", "softmax", "--row", "2", "--input", file, "--output", y},
                           "no whole number of rows"));
    EXPECT_TRUE(is_refused({"compare", "--function", "softmax", "--row", "2", "--input", file, "--got", x},
                           "no whole number of rows"));
    EXPECT_TRUE(
        is_refused({"measure", "softmax", "--row", "2", "--values", file}, "no whole number of rows"));
  }
  EXPECT_FALSE(std::filesystem::exists(y));
  EXPECT_TRUE(is_refused({"measure", "softmax", "--row", "1048577"}, "1048576"));
  EXPECT_TRUE(is_refused({"measure", "softmax"}, "--row 1024"));
  EXPECT_TRUE(is_refused({"measure", "exp", "--row", "8"}, "--row is for"));
  EXPECT_TRUE(is_refused({"measure", "softmax", "--row", "8", "--families", "constnat"}, "constant"));
  EXPECT_TRUE(is_refused({"eval", "softmax", "1,2,3", "--row", "8"}, "cannot be repeated"));
  EXPECT_TRUE(is_refused({"optimize", "softmax", "--max-ulp", "1"}, "whole row"));
  EXPECT_TRUE(is_refused({"fit", "x / row_sum(x)", "--range", "1:2", "--degree", "2"}, "whole row"));
  EXPECT_TRUE(is_refused({"show", "softmax", "--row", "8", "--as", "ascendc"}, "whole rows"));
  EXPECT_TRUE(is_refused(
      {"measure", folder.write("k.ulp", "kernel k(x) ~ softmax\nreturn row_sum(x)\n"), "--row", "8"},
      "one value for a row"));
}

}  // namespace
}  // namespace ulplab::test
