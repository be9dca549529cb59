#include <gmock/gmock.h>

#include <cmath>

#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

// The definition, an element at a time in double. `bump` is added to the first output of each row.
constexpr std::string_view kInDouble = R"(
#include "kernel_operator.h"
extern "C" __global__ __aicore__ void in_double(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y, GM_ADDR mean,
                                                uint32_t m, uint32_t n, double eps, float bump) {
  AscendC::GlobalTensor<float> in, scale, shift, out;
  in.SetGlobalBuffer((float*)x);
  scale.SetGlobalBuffer((float*)gamma);
  shift.SetGlobalBuffer((float*)beta);
  out.SetGlobalBuffer((float*)y);
  for (uint32_t row = AscendC::GetBlockIdx(); row < m; row += AscendC::GetBlockNum()) {
    double sum = 0, squares = 0;
    for (uint32_t i = 0; i < n; ++i) sum += in.GetValue(row * n + i);
    ((float*)mean)[row] = sum / n;
    for (uint32_t i = 0; i < n; ++i) squares += (in.GetValue(row * n + i) - sum / n) * (in.GetValue(row * n + i) - sum / n);
    for (uint32_t i = 0; i < n; ++i) {
      const double normal = (in.GetValue(row * n + i) - sum / n) / sqrt(squares / n + eps);
      out.SetValue(row * n + i, normal * scale.GetValue(i) + shift.GetValue(i) + (i == 0 ? bump : 0));
    }
  }
}
)";

Words with(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

std::string example_entry(const std::string& entry) {
  return source_path("examples/ascendc/layer_norm.cpp").string() + "#layer_norm_" + entry;
}

TEST(Rows, AreScoredAgainstTheDefinition) {
  const Folder folder;
  const Words measure = {"measure", folder.write("op.cpp", kInDouble), "--function", "layernorm", "--sample",
                         "100"};
  const std::string gamma = folder.write("gamma.txt", "1\n-2\n0.5\n3\n0.25\n");
  const json exact = json_from(with(measure, {"--row", "5", "--eps", "0.25", "--tiling", "bump=0", "--bind",
                                              "gamma=" + gamma, "--bind", "beta=0.75"}));
  EXPECT_EQ(exact["inputs"], 500);
  EXPECT_EQ(exact["exhaustive"], false);
  EXPECT_EQ(exact["misrounded"], 0);
  EXPECT_GT(exact["max_rel"].get<double>(), 0x1p-26);
  EXPECT_LE(exact["max_rel"].get<double>(), 0x1p-24);
  EXPECT_TRUE(exact["ulp"]["max"].is_null());
  EXPECT_EQ(exact["operator"]["eps"], 0.25);

  // With no eps a row of two is -1 and 1, so here its largest output is 4.
  const json bumped =
      json_from(with(measure, {"--row", "2", "--eps", "0", "--tiling", "bump=0.125", "--bind", "gamma=4"}));
  EXPECT_EQ(bumped["max_abs"], 0.125);
  EXPECT_EQ(bumped["max_rel"], 0.03125);
  EXPECT_EQ(bumped["misrounded"], 100);

  const json broken = json_from(with(measure, {"--row", "2", "--tiling", "bump=nan"}));
  EXPECT_EQ(broken["faults"]["nan"], 100);

  // The reference keeps --eps where the operator is given another.
  const json other = json_from(with(measure, {"--row", "5", "--eps", "0.25", "--tiling", "bump=0,eps=0"}));
  EXPECT_GT(other["max_rel"].get<double>(), 0.1);
}

TEST(Rows, EpsReachesTilingDataThatNoFileDeclares) {
  std::string text(kInDouble);
  constexpr std::string_view kByValue = "uint32_t m, uint32_t n, double eps, float bump) {";
  text.replace(text.find(kByValue), kByValue.size(),
               "GM_ADDR tiling) { GET_TILING_DATA(t, tiling); "
               "uint32_t m = t.rows, n = t.cols; double eps = t.eps, bump = 0;");
  const Folder folder;
  const json result = json_from({"measure", folder.write("op.cpp", text), "--function", "layernorm",
                                 "--sample", "20", "--row", "5", "--eps", "0.25"});
  EXPECT_EQ(result["inputs"], 100);
  EXPECT_EQ(result["misrounded"], 0);
}

TEST(Rows, GammaEndsWithTheRow) {
  std::string text(kInDouble);
  text.replace(text.find("scale.GetValue(i)"), std::string_view("scale.GetValue(i").size(),
               "scale.GetValue(i + 8");
  const Folder folder;
  const json result = json_from({"measure", folder.write("op.cpp", text), "--function", "layernorm",
                                 "--sample", "4", "--row", "16", "--tiling", "bump=0"});
  EXPECT_EQ(result["operator"]["findings"][0]["class"], "out_of_bounds");
}

TEST(Rows, ThatAreNoWholeBlocksShowTheirDroppedTail) {
  const Folder folder;
  const std::string file = folder.write("op.cpp", R"(#include "kernel_operator.h"
extern "C" __global__ __aicore__ void copy_rows(GM_ADDR x, GM_ADDR y, uint32_t rows, uint32_t cols) {
  AscendC::GlobalTensor<float> in, out;
  in.SetGlobalBuffer((float*)x);
  out.SetGlobalBuffer((float*)y);
  const AscendC::LocalTensor<float> row(AscendC::TPosition::VECCALC, 0, 128);
  for (uint32_t i = AscendC::GetBlockIdx(); i < rows; i += AscendC::GetBlockNum()) {
    AscendC::DataCopy(row, in[i * cols], cols);
    AscendC::DataCopy(out[i * cols], row, cols);
  }
})");
  const json result =
      json_from({"measure", file, "--function", "layernorm", "--sample", "64", "--row", "100"});
  EXPECT_EQ(result["operator"]["findings"][0]["class"], "dropped_tail");
  EXPECT_EQ(result["faults"]["nan"], 64 * 4);
}

TEST(Rows, NewtonStepsSquareTheSeedsError) {
  const json results = json_from({"measure", example_entry("rsqrt0"), example_entry("rsqrt1"),
                                  example_entry("rsqrt2"), example_entry("div"), "--function", "layernorm",
                                  "--row", "100", "--sample", "1000", "--dtype", "fp32,fp16"})["results"];
  const auto error = [&](int kernel, int dtype) {
    return results[2 * kernel + dtype]["max_rel"].get<double>();
  };
  // The table's worst relative error is 3.277e-3, and a step turns e into 1.5 e^2.
  constexpr double kSeed = 3.277e-3;
  EXPECT_NEAR(error(0, 0), 0.92 * kSeed, 0.08 * kSeed);
  EXPECT_NEAR(error(1, 0), 1.5 * error(0, 0) * error(0, 0), 1e-6);
  for (const int kernel : {2, 3}) {
    EXPECT_LT(error(kernel, 0), 8 * 0x1p-24);
    EXPECT_LT(error(kernel, 1), 8 * 0x1p-11);
  }
  // A step is three Muls of one repeat at 27 cycles, a Muls at 27 and an Adds at 32.
  EXPECT_EQ(results[2]["cycles"]["tile"].get<int>() - results[0]["cycles"]["tile"].get<int>(),
            3 * 27 + 27 + 32);
  EXPECT_EQ(results[0]["assumed"], json({"ReduceSum"}));
  EXPECT_EQ(results[6]["assumed"], json({"Div", "ReduceSum", "Sqrt"}));
  for (const json& result : results) EXPECT_EQ(result["operator"]["findings"], json::array());
}

TEST(Rows, SayWhatIsAssumedAndSampled) {
  const Outcome outcome = run_ulplab({"measure", example_entry("div"), "--function", "LayerNorm", "--row",
                                      "64", "--sample", "8", "--at-bounds"});
  EXPECT_THAT(outcome.out, HasSubstr("23 seeded rows of 64"));
  EXPECT_THAT(outcome.out, HasSubstr("Assumed: ReduceSum adds in the order"));
  EXPECT_THAT(outcome.out, HasSubstr("relative at bounds"));
}

TEST(Rows, AreGatedByCheck) {
  const Folder folder;
  const auto check = [&](const std::string& entry, const std::string& limit) {
    const std::string text = "[[check]]\nkernel = '" + example_entry(entry) +
                             "'\nfunction = 'layernorm'\nrow = 64\neps = 1e-6\nsample = 64\n" + limit;
    return run_ulplab({"check", folder.write("rows.toml", text)});
  };
  EXPECT_EQ(check("rsqrt2", "max_rel = 1e-6").status, 0);
  const Outcome failed = check("rsqrt0", "max_rel = 1e-6");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.out, HasSubstr("--row 64 --eps"));
  EXPECT_THAT(check("rsqrt2", "max_ulp = 2").err, HasSubstr("not scored in ULP"));
}

TEST(Rows, RefuseWhatDoesNotApply) {
  const Words measure = {"measure", example_entry("div"), "--function", "layernorm"};
  EXPECT_TRUE(is_refused(measure, "--row 1024"));
  EXPECT_TRUE(is_refused(with(measure, {"--row", "64", "--eps", "-1"}), "--eps takes"));
  EXPECT_TRUE(is_refused(with(measure, {"--row", "64", "--length", "100"}), "no whole number of rows"));
  EXPECT_TRUE(is_refused(with(measure, {"--row", "64", "--range", "0:inf"}), "finite range"));
  EXPECT_TRUE(is_refused(with(measure, {"--row", "64", "--exhaustive"}), "seeded rows"));
  EXPECT_TRUE(is_refused(with(measure, {"--row", "64", "--sample", "1e9"}), "counts rows"));
  EXPECT_TRUE(
      is_refused({"measure", example_entry("div"), "--function", "x", "--row", "64"}, "--row is for"));
}

}  // namespace
}  // namespace ulplab::test
