#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

TEST(Measure, PrintsTheDocumentedJson) {
  const json result = json_from(
      {"measure", "recip:compute=fp16,steps=1,form=classic,guard=off", "--dtype", "half", "--range", "1:2"});
  const json expected = json::parse(R"({
    "schema": 1, "kernel": "recip:compute=fp16,method=newton,seed=table,steps=1,form=classic,domain=all,guard=off",
    "dtype": "fp16", "target": "ascend-910b", "range": ["1:2"], "inputs": 1025, "skipped": 0, "exhaustive": true,
    "misrounded": 346, "faults": {"nan": 0, "inf": 0, "zero": 0, "zero_sign": 0}, "fault_intervals": [], "assumed": [],
    "at_bounds": null})");
  for (const auto& entry : expected.items()) EXPECT_EQ(result.at(entry.key()), entry.value()) << entry.key();
  EXPECT_EQ(result["params"]["steps"], 1);
  EXPECT_NEAR(result["ulp"]["max"].get<double>(), 1.6675, 5e-5);
  EXPECT_EQ(result["ulp"]["worst"]["input"], json({"0x3c89"}));
  EXPECT_EQ(result["distance"]["0"], 1025 - 346);
  // Reciprocal, Mul, Sub and Mul, over 32 repeats.
  EXPECT_EQ(result["cycles"]["tile"], (24 + 32) + (25 + 64) + (24 + 64) + (25 + 64));
}

TEST(Measure, TheKernelStringReproducesTheFigures) {
  for (const char* kernel : {"exp", "sqrt:seed=magic", "log:domain=0.75..1.25e+0", "sinh:method=native"}) {
    const json first = json_from({"measure", kernel, "--dtype", "fp16"});
    EXPECT_EQ(json_from({"measure", first["kernel"], "--dtype", "fp16"}), first);
  }
}

TEST(Measure, TakesEveryCombinationOnce) {
  const json results =
      json_from({"measure", "recip:method=newton+native,steps=0..2,form=classic+residual", "exp", "--dtype",
                 "fp16,bf16", "--target", "ascend-910b,textbook", "--range", "1:2"})["results"];
  EXPECT_EQ(results.size(), (3 * 2 + 1 + 1) * 2 * 2);
}

TEST(Measure, ListsFaultsAsIntervals) {
  // exp overflows fp16 from 11.09375, and sinh from 11.7890625: 89 inputs of each sign.
  const json result =
      json_from({"measure", "sinh:method=native,compute=fp16", "--dtype", "fp16", "--range", "-20:-1"});
  EXPECT_EQ(result["fault_intervals"],
            json::parse(R"([{"fault": "inf", "first": ["0xc98c"], "last": ["0xc9e4"], "count": 89}])"));
  EXPECT_EQ(result["assumed"], json({"Exp"}));
}

TEST(Measure, SkipsSubnormalInputsAndResults) {
  // 2,046 subnormal inputs, and the 2,047 finite ones of each sign above 2^14.
  const json result = json_from({"measure", "recip", "--dtype", "fp16", "--ignore-subnormals"});
  EXPECT_EQ(result["skipped"], 2046 + 2 * 2047);
  EXPECT_EQ(result["inputs"], 65536 - 2046 - 2 * 2047);
}

TEST(Measure, FlushingAndSaturationShowAsFaults) {
  const std::vector<std::string> plain = {
      "measure", "recip:method=native,compute=fp16", "--dtype", "fp16", "--range", "0:inf"};
  const auto faults = [&](const char* option) {
    std::vector<std::string> arguments = plain;
    arguments.emplace_back(option);
    return json_from(arguments)["faults"];
  };
  // 1/x is finite for the 767 subnormals above 2^-16, and infinite for 256 and both zeros.
  EXPECT_EQ(faults("--ftz"), json({{"nan", 0}, {"inf", 767}, {"zero", 2047}, {"zero_sign", 0}}));
  EXPECT_EQ(faults("--saturate")["inf"], 258);
  EXPECT_EQ(json_from({"measure", "recip:method=native,compute=fp16", "--dtype", "fp16", "--range", "1:inf",
                       "--target", "ascend-950"})["faults"]["zero"],
            2047);
}

TEST(Measure, AtBoundsAnAssumedInstructionIsAStepOut) {
  const Folder folder;
  const auto bound = [](const std::string& kernel, const std::string& target) {
    const json result =
        json_from({"measure", kernel, "--range", "1.25:2", "--at-bounds", "--target", target});
    EXPECT_LT(result["ulp"]["max"].get<double>(), 0.51);
    return result["at_bounds"]["ulp"]["max"].get<double>();
  };
  EXPECT_NEAR(bound("exp:method=native", "ascend-910b"), 1, 1e-4);
  EXPECT_NEAR(
      bound("recip:method=native", folder.write("t.toml", "extends='ascend-910b'\ninstructions.Div.slack=2")),
      3, 1e-4);
  EXPECT_NEAR(bound("recip", "textbook"), 0.5, 1e-3);
}

TEST(Measure, MarkdownIsReadyForAPullRequest) {
  const std::string out = run_ulplab({"measure", "recip:steps=1..2,guard=off", "recip:method=native",
                                      "--range", "1:2", "--format", "md"})
                              .out;
  // A step is two Mul, a Sub and an Add. The independent model has 128.4883 and 1.2466 ULP.
  for (const char* part : {"| -127.2417 |", "+610 (+87.4%)", "against the first row", "tile of 4096",
                           "bits of Div are not known"}) {
    EXPECT_THAT(out, HasSubstr(part));
  }
  EXPECT_THAT(out, HasSubstr("`ulplab measure recip:steps=1..2,guard=off recip:method=native --range 1:2 "
                             "--format md`, ulplab 0."));
}

TEST(Measure, ASampleSaysSoInEveryFormat) {
  const auto printed = [](const char* format) {
    return run_ulplab({"measure", "exp", "--sample", "1e3", "--format", format}).out;
  };
  EXPECT_THAT(printed("text"), HasSubstr("sampled"));
  EXPECT_THAT(printed("md"), HasSubstr("sampled"));
  EXPECT_THAT(printed("csv"), HasSubstr(",false,"));
  EXPECT_THAT(printed("json"), HasSubstr("\"exhaustive\": false"));
}

TEST(Measure, WarnsWhenTheTileDoesNotFit) {
  const Outcome outcome = run_ulplab({"measure", "exp", "--dtype", "fp16", "--tile", "65536"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("does not fit"));
  EXPECT_EQ(run_ulplab({"measure", "exp", "--dtype", "fp16"}).err, "");
}

TEST(Measure, AUsersTextStaysText) {
  const Folder folder;
  const std::string target =
      folder.write("t.toml", "extends='textbook'\nname=\"=a|<b>,\\\"c\\\"\\n\\u001b[1m\"");
  const auto printed = [&](const char* format) {
    return run_ulplab({"measure", "exp", "--dtype", "fp16", "--target", target, "--format", format}).out;
  };
  EXPECT_THAT(printed("md"), HasSubstr(R"(=a\|&lt;b>,"c")"));
  EXPECT_THAT(printed("csv"), HasSubstr(R"(,"'=a|<b>,""c""\x0a\x1b[1m",)"));
  EXPECT_THAT(printed("text"), Not(HasSubstr("\x1b")));
  EXPECT_EQ(json::parse(printed("json"))["target"], "=a|<b>,\"c\"\n\x1b[1m");
}

TEST(Eval, TakesNegativeValuesAsTheyAre) {
  const json results =
      json_from({"eval", "sinh", "-0", "-inf", "89", "-0x1p-149", "bits:0x7fc00001"})["results"];
  ASSERT_EQ(results.size(), 5);
  EXPECT_EQ(results[0]["got"], "0x80000000");
  EXPECT_EQ(results[1]["got"], "0xff800000");
  EXPECT_TRUE(results[1]["ulp"].is_null());
  EXPECT_EQ(results[2]["want"], "0x7f28e166");  // 2.2448e38
  EXPECT_EQ(results[3]["got"], "0x80000001");
  for (const json& result : results) EXPECT_TRUE(result["fault"].is_null());
  EXPECT_EQ(json_from({"eval", "sinh:method=native", "89"})["results"][0]["fault"], "inf");
  const json third = json_from({"eval", "div:method=native", "-1,3", "--dtype", "fp16"})["results"][0];
  EXPECT_EQ(third["input"], json({"0xbc00", "0x4200"}));
  EXPECT_DOUBLE_EQ(third["ulp"].get<double>(), 1.0 / 3);
}

TEST(Show, TheListingAddsUpToTheMeasuredCost) {
  for (const char* target : {"ascend-910b", "ascend-950"}) {
    const json listing = json_from({"show", "sinh", "--as", "asm", "--target", target, "--tile", "1000"});
    int64_t cycles = listing["kernel_cycles"];
    for (const json& line : listing["instructions"]) cycles += line["cycles"].get<int64_t>();
    EXPECT_EQ(cycles, json_from({"measure", "sinh", "--range", "1:1", "--target", target, "--tile",
                                 "1000"})["cycles"]["tile"]);
  }
}

TEST(Table, MarksTheFewestStepsAndWhatIsSampled) {
  const json rows = json_from({"table", "--target", "textbook"})["results"];
  ASSERT_EQ(rows.size(), 2 * 4 * 4 + 6 * 3 * 2);
  std::vector<std::string> marks;
  for (const json& row : rows) {
    EXPECT_EQ(row["exhaustive"], row["dtype"] != "fp32");
    if (row["function"] != "recip" || row["params"]["compute"] != row["dtype"] ||
        row["fewest_steps_for_ulp"].empty())
      continue;
    marks.push_back(row["dtype"].get<std::string>() + " " + row["params"]["steps"].dump() + " " +
                    row["fewest_steps_for_ulp"].dump());
  }
  EXPECT_THAT(marks, testing::ElementsAre("fp16 1 [1,2]", "fp32 2 [1,2]"));
}

TEST(Table, TakesOptionsWithNoCommandAndLeavesOutWhatATargetCannotRun) {
  const Outcome outcome = run_ulplab({"--target", "ascend-310p"});
  EXPECT_EQ(outcome.status, 0);
  for (const char* part :
       {"Newton steps against dtype", "Accuracy and cost by dtype", "borrowed", "no Cast from bf16"}) {
    EXPECT_THAT(outcome.out, HasSubstr(part));
  }
}

TEST(List, NamesKernelsLimitsAndTargetsInEveryFormat) {
  for (const char* format : {"text", "json", "csv", "md"}) {
    const std::string out = run_ulplab({"list", "--format", format}).out;
    for (const char* part : {"rsqrt", "0..8", "ascend-910b-peak", "gelu_tanh"})
      EXPECT_THAT(out, HasSubstr(part)) << format;
    EXPECT_THAT(run_ulplab({"list", "--target", "ascend-910b", "--format", format}).out, HasSubstr("KPP"))
        << format;
  }
}

}  // namespace
}  // namespace ulplab::test
