// Kernels of three and four inputs, and results of another type, through the commands and from C++.

#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/lab.h"
#include "ulplab/matchers.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class KernelShapes : public testing::Test {
 protected:
  std::string kernel(const std::string& header, const std::string& result) const {
    return folder_.write("k.ulp", "kernel k" + header + "\nreturn " + result + "\n");
  }
  std::string gradient() const { return kernel("(g, a, b) ~ -g * a / b^2", "-g * a / (b * b)"); }
  std::string checks(const std::string& lines) const {
    return folder_.write("c.toml", "[[check]]\nkernel = 'k.ulp'\n" + lines);
  }

  Folder folder_;
};

TEST_F(KernelShapes, ThreeInputsAreEvaluatedAndExplained) {
  const json point = json_from({"eval", gradient(), "1,3,2"})["results"][0];
  EXPECT_EQ(point["got"], "0xbf400000");
  EXPECT_EQ(point["want"], "0xbf400000");
  EXPECT_EQ(point["input"].size(), 3);
  EXPECT_THAT(run_ulplab({"explain", gradient(), "1,3,1e20"}).out, HasSubstr("overflow"));
  EXPECT_TRUE(is_refused({"eval", gradient(), "1,3"}, "three inputs, written A,B,C"));
  EXPECT_TRUE(is_refused({"measure", gradient(), "--range", "1:2"}, "once for each"));
  EXPECT_TRUE(is_refused({"measure", gradient(), "--exhaustive"}, "combinations"));
  EXPECT_TRUE(is_refused({"optimize", gradient(), "--max-ulp", "1"}, "one or two inputs"));
}

TEST_F(KernelShapes, FaultsOfSeveralInputsAreExamplesThatEvalConfirms) {
  const Words command = {"measure", gradient(), "--dtype", "fp16", "--sample", "5000"};
  const std::string text = run_ulplab(command).out;
  EXPECT_THAT(text, HasSubstr("sampled"));
  EXPECT_THAT(text, HasSubstr("for example at"));
  EXPECT_THAT(text, Not(HasSubstr(") to ")));
  const json result = json_from(command);
  EXPECT_EQ(result["exhaustive"], false);
  ASSERT_FALSE(result["fault_examples"].empty());
  for (const json& run : result["fault_intervals"]) EXPECT_EQ(run["first"], run["last"]);
  for (const json& example : result["fault_examples"]) {
    const std::string input = "bits:" + join(example["input"].get<Words>(), ",bits:");
    const json point = json_from({"eval", gradient(), input, "--dtype", "fp16"})["results"][0];
    for (const char* key : {"fault", "got", "want"}) EXPECT_EQ(point[key], example[key]);
  }
}

TEST_F(KernelShapes, SmallRangesOfFourInputsAreSweptWhole) {
  // bf16 has 9 values from 1 to 1.0625, and fp32 sums their products exactly.
  Words command = {"measure",     kernel("(a, b, c, d) ~ a * b + c * d", "a * b + c * d"),
                   "--dtype",     "bf16",
                   "--out-dtype", "fp32",
                   "--exhaustive"};
  for (int i = 0; i < 4; ++i) command.insert(command.end(), {"--range", "1:1.0625"});
  const json result = json_from(command);
  EXPECT_EQ(result["inputs"], 9 * 9 * 9 * 9);
  EXPECT_EQ(result["exhaustive"], true);
  EXPECT_EQ(result["ulp"]["max"], 0);
}

TEST_F(KernelShapes, FilesOfThreeInputsAndAnIntegerResultGoThroughRunAndCompare) {
  const std::string file = kernel("(x, y, z) ~ x * y + z", "x * y + z");
  const Words inputs = {folder_.path("x.npy"), folder_.path("y.npy"), folder_.path("z.npy")};
  const json written = json_from(
      {"inputs", "--dtype", "fp16", "--sample", "999", "--output", inputs[0], inputs[1], inputs[2]});
  const auto with_files = [&](Words command) {
    command.insert(command.end(), {"--input", inputs[0], inputs[1], inputs[2], "--out-dtype", "int8"});
    return json_from(command);
  };
  EXPECT_EQ(with_files({"run", file, "--output", folder_.path("got.npy")})["out_dtype"], "int8");
  const json compared = with_files({"compare", "--kernel", file, "--got", folder_.path("got.npy")});
  EXPECT_EQ(compared["model_mismatches"], 0);
  EXPECT_EQ(compared["elements"], written["elements"]);
  EXPECT_GT(compared["skipped"], 0);
}

TEST_F(KernelShapes, ANarrowedResultIsScoredInItsTypeOrWarnedOf) {
  const std::string file = kernel("(x) ~ exp2(x)", "bf16(lib.exp2(x))");
  const json result = json_from({"measure", file, "--out-dtype", "bf16", "--sample", "50000"});
  EXPECT_EQ(result["dtype"], "fp32");
  EXPECT_EQ(result["out_dtype"], "bf16");
  EXPECT_NEAR(result["ulp"]["max"].get<double>(), 0.5, 0.01);
  EXPECT_THAT(run_ulplab({"eval", file, "1"}).err, HasSubstr("narrowed to bf16, and is scored in fp32"));
  EXPECT_EQ(run_ulplab({"eval", file, "1", "--out-dtype", "fp32"}).err, "");
}

TEST_F(KernelShapes, AnIntegerResultShowsTiesAwayAndSkipsNan) {
  const std::string file = kernel("(x) ~ rint(x)", "rint(x, round)");
  const json points =
      json_from({"eval", file, "2.5", "nan", "--dtype", "fp16", "--out-dtype", "int8"})["results"];
  EXPECT_EQ(points[0]["want"], "0x02");
  EXPECT_EQ(points[0]["got"], "0x03");
  EXPECT_EQ(points[0]["ulp"], 1);
  EXPECT_EQ(points[1]["skipped"], true);
  EXPECT_EQ(points[1]["want"], nullptr);
  // The ties above an even number: 0.5 to 126.5, and their negatives. fp16 has 2,046 NaNs.
  const json result = json_from({"measure", file, "--dtype", "fp16", "--out-dtype", "int8"});
  EXPECT_EQ(result["misrounded"], 128);
  EXPECT_EQ(result["skipped"], 2046);
  EXPECT_EQ(result["monotonic"]["holds"], true);
  EXPECT_TRUE(
      is_refused({"explain", file, "nan", "--dtype", "fp16", "--out-dtype", "int8"}, "int8 has no NaN"));
  EXPECT_TRUE(is_refused({"measure", file, "--dtype", "fp16", "--out-dtype", "int8", "--standard", "torch"},
                         "judges floats"));
}

TEST_F(KernelShapes, ExplainFollowsIntegersBoolsAndE4m3) {
  const auto explained = [&](const std::string& file, const std::string& x, const std::string& type) {
    return run_ulplab({"explain", file, x, "--dtype", "fp16", "--out-dtype", type, "--target", "ascend-950"})
        .out;
  };
  EXPECT_THAT(explained(kernel("(x) ~ 3 * x", "x * 2.5"), "20", "int8"),
              HasSubstr("-10.0000 ULP (in exact arithmetic the program gives 50)"));
  EXPECT_THAT(explained(kernel("(x) ~ x * x", "x * x"), "1e-5", "bool"), HasSubstr("by an underflow"));
  EXPECT_THAT(explained(kernel("(x) ~ x", "x"), "1000", "e4m3"), HasSubstr("between -448 and 448"));
}

TEST_F(KernelShapes, BuiltInsHaveNoFaultWhereANarrowResultOverflows) {
  const json none = {{"nan", 0}, {"inf", 0}, {"zero", 0}, {"zero_sign", 0}};
  for (const Words& types : {Words{"fp16", "e4m3"}, Words{"fp32", "e5m2"}}) {
    const json all = json_from({"measure", "exp", "log", "recip", "sinh", "tanh", "div", "--dtype", types[0],
                                "--out-dtype", types[1], "--target", "ascend-950", "--sample", "9999"});
    for (const json& result : all["results"]) {
      EXPECT_EQ(result["faults"], none) << result["kernel"];
      EXPECT_LT(result["ulp"]["max"], 0.52) << result["kernel"];
    }
  }
  const auto cycles = [](const std::string& type) {
    return json_from({"measure", "erf", "--out-dtype", type, "--sample", "0"})["cycles"]["tile"];
  };
  EXPECT_LT(cycles("bf16"), cycles("fp32"));
}

TEST_F(KernelShapes, Hif8InputsAreFollowedInTheOrderOfTheirValues) {
  const auto monotonic = [&](const std::string& result) {
    return json_from({"measure", kernel("(x) ~ x", result), "--dtype", "hif8", "--out-dtype", "fp32",
                      "--target", "ascend-950", "--plot", folder_.path("p.svg")})["monotonic"];
  };
  EXPECT_EQ(monotonic("x")["holds"], true);
  // 1 is 0x08, and 2 is 0x10.
  EXPECT_EQ(monotonic("select(x == 2, 1, x)")["first_violation"]["input"][0], "0x10");
}

TEST_F(KernelShapes, ChecksAndBaselinesKeepTheResultType) {
  kernel("(x) ~ x", "x");
  const std::string baseline = folder_.path("base.toml");
  const auto entry = [&](const std::string& type) {
    return checks("dtype = 'fp16'\noutput_range = '-100:100'\nout_dtype = '" + type + "'");
  };
  const json failure =
      json_from({"check", entry("int8"), "--update-baseline", baseline}, 1)["results"][0]["failures"][0];
  EXPECT_THAT(failure["message"].get<std::string>(), HasSubstr("first by 101"));
  EXPECT_THAT(failure["command"].get<std::string>(), HasSubstr("--out-dtype int8"));
  EXPECT_EQ(json_from({"check", entry("int8"), "--baseline", baseline}, 1)["baseline"][0]["change"], "same");
  EXPECT_EQ(json_from({"check", entry("uint8"), "--baseline", baseline}, 1)["baseline"][0]["change"], "new");
}

TEST_F(KernelShapes, ChooseNeedsFewerCyclesForANarrowResult) {
  const auto best = [](const std::string& type) {
    return json_from({"choose", "exp2", "--range", "1:1.01", "--max-ulp", "1", "--out-dtype", type})["best"];
  };
  const json narrow = best("bf16");
  EXPECT_EQ(narrow["out_dtype"], "bf16");
  EXPECT_LT(narrow["cycles"]["tile"], best("fp32")["cycles"]["tile"]);
  EXPECT_TRUE(is_refused({"optimize", "exp2", "--max-ulp", "1", "--out-dtype", "bf16"}, "--out-dtype"));
}

TEST_F(KernelShapes, CompiledFunctionsAndCppTakeMoreInputsAndOtherResults) {
  const json fused = json_from({"measure", "libm.so.6#fmaf", "--function", "x*y+z", "--sample", "20000"});
  EXPECT_EQ(fused["misrounded"], 0);
  EXPECT_THAT([](float x, float y, float z) { return std::fma(x, y, z); },
              within_ulp(0.5, {.function = "x*y+z", .sample = 999}));
  EXPECT_THAT([](float x) { return x; },
              within_ulp(0.5, {.dtype = "bf16", .function = "x", .out_dtype = "e4m3"}));
  const VectorKernel sum("x+y+z+w", [](const Vector& a, const Vector& b, const Vector& c, const Vector& d) {
    return (a + b) + (c + d);
  });
  const Measurement measured = measure(sum, {.range = Words(4, "1:2"), .sample = 9999});
  EXPECT_EQ(measured.worst_input.size(), 4);
  // An inner sum is off by a quarter of the result's ULP at most, and the last by a half. If both inner sums
  // are off, they have rounded to even, and the last is exact.
  EXPECT_EQ(measured.max_ulp, 0.75);
}

}  // namespace
}  // namespace ulplab::test
