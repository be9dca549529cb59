#include "ulplab/lab.h"

#include <gmock/gmock.h>

#include <cmath>

#include <nlohmann/json.hpp>
#include "support/files.h"
#include "support/lab.h"
#include "support/process.h"

namespace ulplab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PublicMeasure, AgreesWithTheIndependentModel) {
  const Measurement measured =
      measure("recip:compute=fp16,steps=1,form=classic", {.dtype = "fp16", .range = {"1:2"}});
  EXPECT_EQ(measured.inputs, 1025);
  EXPECT_TRUE(measured.exhaustive);
  EXPECT_EQ(measured.misrounded, 346);
  EXPECT_NEAR(measured.max_ulp.value(), 1.6675, 1e-4);
  EXPECT_THAT(measured.worst_input, ElementsAre(1 + 0x89 / 1024.0));
}

TEST(PublicMeasure, HasTheFiguresOfTheCommand) {
  const Measurement measured = measure("sinh:method=native", {.dtype = "fp16", .tile = 256});
  const std::string printed = run_ulplab({"measure", "sinh:method=native", "--dtype", "fp16", "--tile", "256",
                                          "--at-bounds", "--format", "json"})
                                  .out;
  EXPECT_EQ(measured.json, printed);
  const auto json = nlohmann::json::parse(printed);
  EXPECT_EQ(measured.kernel, json["kernel"]);
  EXPECT_EQ(measured.cycles.value(), json["cycles"]["tile"]);
  EXPECT_EQ(measured.max_rel.value(), json["max_rel"]);
  EXPECT_EQ(measured.max_abs.value(), json["max_abs"]);
  EXPECT_EQ(measured.max_ulp_at_bounds.value(), json["at_bounds"]["ulp"]["max"]);
  EXPECT_EQ(measured.faults.zero, json["faults"]["zero"]);
  EXPECT_EQ(measured.faults.zero_sign, json["faults"]["zero_sign"]);
  EXPECT_THAT(measured.assumed, ElementsAre("Exp"));
}

TEST(PublicMeasure, AFigureWithNoValueIsEmpty) {
  const Measurement measured = measure([](float, float) { return NAN; },
                                       {.dtype = "bf16", .function = "div", .range = {"1:2", "1:1"}});
  EXPECT_EQ(measured.faults.nan, 129);
  EXPECT_EQ(measured.faults.total(), 129);
  EXPECT_FALSE(measured.max_ulp || measured.mean_ulp || measured.cycles);
  EXPECT_TRUE(measured.worst_input.empty());
}

TEST(PublicMeasure, LaunchesAnOperatorAndGivesItsMistakes) {
  const std::string folder = source_path("examples/ascendc/SinhCustom").string();
  Sweep sweep{.function = "sinh", .range = {"1:10"}};
  // What a 310B returned has this error.
  EXPECT_NEAR(measure(folder, sweep).max_ulp.value(), 1.4343, 1e-4);

  // 24 halves are 48 bytes, of which DataCopy moves 32.
  sweep.launch = {.length = "3072", .blocks = 2, .tiling = {"blockLength=1536", "tileLength=24"}};
  EXPECT_THAT(measure(folder, sweep).mistakes, testing::Contains(HasSubstr(": dropped_tail: ")));
  EXPECT_THAT(check_bound(folder, 2, sweep).explanation, HasSubstr("dropped_tail"));
  EXPECT_THAT(error_from([&] { measure("sinh", sweep); }), HasSubstr("'length' is for an Ascend C operator"));
}

TEST(PublicMeasure, ALayerNormHasNoUlpToBound) {
  const std::string kernel = source_path("examples/ascendc/layer_norm.cpp#layer_norm_div").string();
  const Sweep sweep{.dtype = "fp32", .function = "layernorm", .sample = 8, .launch = {.row = 64, .eps = 0.5}};
  const Measurement measured = measure(kernel, sweep);
  EXPECT_LT(measured.max_abs.value(), 1e-5);
  EXPECT_FALSE(measured.max_ulp);
  EXPECT_THAT(error_from([&] { check_bound(kernel, 1, sweep); }), HasSubstr("ULP"));
}

TEST(PublicChoose, FindsTheLeastNumberOfSteps) {
  // The independent model has 5.49 ULP with no step, and 0.5018 with one.
  const Sweep sweep{.dtype = "fp16", .target = "textbook", .range = {"1:2"}};
  const Selection met = choose("recip:seed=table,form=residual", {.max_ulp = 1}, sweep);
  EXPECT_THAT(met.best.value().kernel, HasSubstr("steps=1"));
  EXPECT_NEAR(met.front.at(0).max_ulp.value(), 5.4905, 1e-4);
  EXPECT_EQ(nlohmann::json::parse(met.json)["best"]["kernel"], met.best->kernel);

  const Selection unmet = choose("recip:seed=table,form=residual", {.max_ulp = 1, .max_cycles = 40}, sweep);
  EXPECT_FALSE(unmet.best);
  EXPECT_TRUE(unmet.closest);
}

TEST(PublicApi, RefusesBadInput) {
  EXPECT_THAT(error_from([] { measure("recip:steps=0..2"); }), HasSubstr("names 3 variants"));
  EXPECT_THAT(error_from([] { measure("recip", {.tile = 0}); }),
              HasSubstr("'tile' takes a whole number from 1"));
  EXPECT_THAT(error_from([] { measure("recip", {.threads = -1}); }),
              HasSubstr("'threads' takes a whole number"));
  EXPECT_THAT(error_from([] { choose("recip", Limits{}); }), HasSubstr("needs a budget"));
  EXPECT_THAT(error_from([] { choose("recip", {.max_rel = -1}); }),
              HasSubstr("'max_rel' takes a number from 0"));
  EXPECT_THAT(error_from([] { choose("recip", {.max_ulp = 1}, {.allow = {"nam"}}); }),
              HasSubstr("unknown fault class"));
}

}  // namespace
}  // namespace ulplab::test
