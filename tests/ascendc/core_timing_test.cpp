// Cycles, the trace and explain; and the same bits and cycles as a kernel that is no operator.

#include <fmt/core.h>

#include "ascendc/core_rig.h"
#include "support/dumps.h"

namespace ulplab::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;

class CoreTiming : public CoreTest {
 protected:
  Words pipeline(const std::string& command, int key, int tile = 256, int buffers = 2) const {
    return {command,        file,
            "--tiling-key", std::to_string(key),
            "--tiling",     fmt::format("tile={},buffers={}", tile, buffers)};
  }

  // On a 910B whose copies take only the time of their bytes, unless `chip` says more.
  json timing(const Words& launch, const std::string& dtype = "fp16",
              const std::string& chip = "copy_latency_ns = 0\ncopy_in_ns = []\nshared_gb_per_s = 0") const {
    const std::string target = folder.write("chip.toml",
                                            "extends = 'ascend-910b'\n[chip]\ncopy_in_gb_per_s = "
                                            "78\ncopy_out_gb_per_s = 110\ncopy_out_ns = []\n" +
                                                chip);
    return json_from(launch + Words{"--function", "exp", "--range", "1:1", "--dtype", dtype, "--target",
                                    target})["operator"];
  }

  // Each call of explain, with its operands.
  Words calls(int key) const {
    const json result =
        json_from(pipeline("explain", key) + Words{"0.5", "--function", "x", "--dtype", "fp16"});
    Words listed;
    for (const json& call : result["results"][0]["instructions"]) {
      listed.push_back(fmt::format("{}({}) = {}", call["instruction"].get<std::string>(),
                                   join(call["operands"].get<Words>(), ", "),
                                   call["value"].get<std::string>()));
      EXPECT_THAT(split(contents_of(file), "\n").at(call["line"].get<int>() - 1),
                  testing::HasSubstr(call["instruction"].get<std::string>()));
    }
    return listed;
  }

  std::string file = operator_file("pipeline");
};

// 512 bytes at 78 and 110 GB/s and 1850 MHz, and Exp on two repeats.
constexpr int kIn = 13;
constexpr int kOut = 9;
constexpr int kExp = 31 + 2 * 4;

TEST_F(CoreTiming, TwoBuffersHideTheCopies) {
  const json two = timing(pipeline("measure", 0));
  EXPECT_EQ(two["tile_cycles"], json({{"copy_in", kIn}, {"vector", kExp}, {"copy_out", kOut}}));
  EXPECT_EQ(two["busy_cycles"]["vector"], 8 * kExp);
  EXPECT_EQ(two["total_cycles"], kIn + 8 * kExp + kOut);
  EXPECT_EQ(two["bottleneck"], "vector");
  EXPECT_EQ(two["peak_buffer_bytes"], 4 * 512 + 1024 + 32);
  EXPECT_EQ(timing(pipeline("measure", 0, 256, 1))["total_cycles"], 8 * (kIn + kExp) + kOut);
}

TEST_F(CoreTiming, ABarrierUndoesTheOverlap) {
  EXPECT_EQ(timing(pipeline("measure", 10))["total_cycles"], 8 * (kIn + kExp) + kOut);
}

TEST_F(CoreTiming, LargeTilesWaitForTheirCopies) {
  const json result = timing(pipeline("measure", 0, 4096) + Words{"--blocks", "1"}, "fp32");
  EXPECT_EQ(result["bottleneck"], "copy_in");
  EXPECT_EQ(result["total_cycles"], 4 * 389 + (31 + 64 * 2) + 276);
}

TEST_F(CoreTiming, BlocksShareTheCores) {
  const auto total = [&](int blocks) {
    return timing(pipeline("measure", 0) +
                  Words{"--length", "24576", "--blocks", std::to_string(blocks)})["total_cycles"];
  };
  EXPECT_EQ(total(1), kIn + 96 * kExp + kOut);
  EXPECT_EQ(total(48), kIn + 2 * kExp + kOut);
  EXPECT_EQ(total(96), 2 * (kIn + kExp + kOut));
}

TEST_F(CoreTiming, ACopyTakesItsLatencyItsListedTimeOrItsShareOfTheBandwidth) {
  const auto copy_in = [&](const std::string& chip) {
    return timing(pipeline("measure", 0, 256, 1), "fp16", chip)["tile_cycles"]["copy_in"];
  };
  // 100 ns and 512 bytes at 78 GB/s; half way from 100 to 300 ns; and 512 bytes for each of 8 cores at 4
  // GB/s.
  EXPECT_EQ(copy_in("copy_latency_ns = 100\ncopy_in_ns = []\nshared_gb_per_s = 0"), 198);
  EXPECT_EQ(copy_in("copy_latency_ns = 100\ncopy_in_ns = [[4096, 999], [1024, 300]]\nshared_gb_per_s = 0"),
            370);
  EXPECT_GE(copy_in("copy_latency_ns = 0\ncopy_in_ns = []\nshared_gb_per_s = 4"), 1024 * 1.85);
}

TEST_F(CoreTiming, FlagsOverlapAsQueuesDo) {
  const auto total = [&](const char* key) {
    return timing(
        {"measure", operator_file("correct"), "--tiling-key", key, "--length", "512", "--blocks", "1"},
        "fp32")["total_cycles"];
  };
  // Of the two buffers, each is free again before the vector pipeline needs it.
  EXPECT_EQ(total("2"), kIn + 4 * (24 + 2 * 2) + kOut);
  EXPECT_EQ(total("0"), total("2"));
}

TEST_F(CoreTiming, TheTraceHasEachCallOnItsPipeline) {
  const json launch = timing(pipeline("measure", 0) + Words{"--trace", folder.path("trace.json")});
  const json trace = json::parse(contents_of(folder.path("trace.json")));
  std::map<std::pair<int, int>, std::string> threads;
  std::map<std::pair<int, int>, double> ends;
  std::map<std::string, int> counts;
  double last = 0;
  for (const json& event : trace["traceEvents"]) {
    if (event["name"] == "process_name") {
      // Perfetto writes the process's id after its name, which would make "core 0" read "core 0 1".
      EXPECT_EQ(event["args"]["name"], fmt::format("core {} (estimated)", event["pid"].get<int>() - 1));
      continue;
    }
    const std::pair<int, int> thread{event["pid"], event["tid"]};
    if (event["ph"] == "M") {
      threads[thread] = event["args"]["name"];
      continue;
    }
    EXPECT_EQ(event["ph"], "X");
    EXPECT_GE(event["ts"].get<double>() + 1e-9, ends[thread]);
    last = std::max(last, ends[thread] = event["ts"].get<double>() + event["dur"].get<double>());
    ++counts[threads.at(thread) + " " + event["name"].get<std::string>()];
  }
  EXPECT_EQ(threads.size(), 8 * 3);
  EXPECT_EQ(counts, (std::map<std::string, int>{
                        {"copy-in DataCopy", 64}, {"vector Exp", 64}, {"copy-out DataCopy", 64}}));
  EXPECT_NEAR(last, launch["total_us"].get<double>(), 1e-3);
}

TEST_F(CoreTiming, TheTraceTakesNoOtherOptionsFile) {
  const Words measure = pipeline("measure", 0) + Words{"--function", "exp", "--dtype", "fp16"};
  const std::string plot = folder.path("plot.svg");
  EXPECT_TRUE(
      is_refused(measure + Words{"--trace", plot, "--plot", plot}, "would overwrite the file of --plot"));
  const std::string text = "schema = 1\nextends = 'ascend-910b'\n";
  const std::string target = folder.write("mine.toml", text);
  EXPECT_TRUE(is_refused(measure + Words{"--trace", target, "--target", target},
                         "would overwrite the file of --target"));
  EXPECT_EQ(contents_of(target), text);
}

TEST_F(CoreTiming, ExplainListsOnlyWhatMakesTheElement) {
  EXPECT_THAT(calls(2),
              ElementsAre("DataCopy() = 0.5", "Cast(v1) = 0.5", "Muls(v2, 3) = 1.5", "Cast(v3) = 1.5",
                          "Abs(v1) = 0.5", "CompareScalar(v5, 1) = 1", "Select(v6, v1, v4) = 0.5",
                          "Maxs(v7, -100) = 0.5", "DataCopy(v8) = 0.5"));
  EXPECT_THAT(calls(6), ElementsAre("DataCopy() = 0.5", testing::StartsWith("Sigmoid(v1) = 0.62"),
                                    testing::StartsWith("DataCopy(v2)")));
  EXPECT_THAT(calls(8), ElementsAre("DataCopy() = 0.5", "Muls(v1, 2) = 1", "DataCopy(v2) = 1"));
  EXPECT_THAT(calls(9), ElementsAre("DataCopy() = 0.5", "Abs(v1) = 0.5", "GetValue(v2) = 0.5",
                                    "SetValue(v3, 1) = 1", "DataCopy(v4) = 1"));
}

TEST_F(CoreTiming, ThreadsChangeNothing) {
  const Words sweep =
      pipeline("measure", 1) + Words{"--function", "x", "--dtype", "fp32", "--range", "1:1.03"};
  EXPECT_EQ(json_from(sweep + Words{"--threads", "1"}), json_from(sweep + Words{"--threads", "5"}));
}

class CoreTwins : public CoreTiming, public testing::WithParamInterface<const char*> {};

TEST_P(CoreTwins, GiveTheSameBitsAndCycles) {
  const std::map<int, std::string> twins = {
      {1, folder.write("chain.ulp", "kernel chain(x)\nreturn rec(ln(rsq(sqrt(x))) / x) * x\n")},
      {2, folder.write(
              "pick.ulp",
              "kernel pick(x)\ny = fp16(fp32(x) * 3, trunc)\nreturn max(select(abs(x) < 1, x, y), -100)\n")},
      {3, "sinh:method=vendor"},
      {4, "cosh:method=vendor"},
      {5, "tanh:method=vendor"},
      {6, "sigmoid:method=vendor"},
      {7, "log2:method=vendor"}};
  const Words common = {"--dtype", "fp16", "--function", "x", "--target", GetParam()};
  const std::string inputs = folder.write("x.bin", raw_bytes(every_16_bit_pattern()));
  const auto outputs = [&](const Words& kernel, const Words& modes) {
    const Outcome outcome =
        run_ulplab(kernel + common + modes + Words{"--input", inputs, "--output", folder.path("z.bin")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return contents_of(folder.path("z.bin"));
  };
  for (const auto& [key, twin] : twins) {
    SCOPED_TRACE(twin);
    const Words bounded = common + Words{"--at-bounds", "--range", "0.25:4"};
    const json got = json_from(pipeline("measure", key) + bounded);
    const json want = json_from(Words{"measure", twin, "--tile", "256"} + bounded);
    for (const char* part : {"ulp", "at_bounds", "assumed"}) EXPECT_EQ(got[part], want[part]) << part;
    EXPECT_EQ(got["cycles"]["tile"], want["cycles"]["tile"]);
    for (const Words& modes : {Words{}, Words{"--ftz", "--saturate"}})
      EXPECT_TRUE(outputs(pipeline("run", key), modes) == outputs({"run", twin}, modes)) << join(modes, " ");
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, CoreTwins, testing::Values("ascend-910b", "ascend-950", "textbook"),
                         [](const auto& target) { return split(target.param, "-").back(); });

}  // namespace
}  // namespace ulplab::test
