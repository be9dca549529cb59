// What the tests of single calls share: one operator holds the bodies of all the cases, and an argument picks
// one.
#pragma once

#include <cmath>

#include "ascendc/launch_rig.h"

namespace ulplab::test {

struct BodyCase {
  // x, y and t are 256 floats, and y starts as 7s. m is 4 KiB of bytes, and i and n are int32. A body that
  // mentions g works in half, from h to g.
  std::string body;
  Numbers inputs;         // zeros follow them
  Numbers outputs{};      // the first ones
  std::string finding{};  // its class, and perhaps ": " and a part of its message
  double tolerance = 0;   // relative
};

inline BodyCase mistake(const std::string& body, const std::string& finding) {
  return {body, {1}, {}, finding};
}

inline Numbers counting(int count, double first = 0, double step = 1) {
  Numbers numbers(count);
  for (int i = 0; i < count; ++i) numbers[i] = first + step * i;
  return numbers;
}

class CallTest : public LaunchTest {
 protected:
  // Returns each case's result as JSON.
  std::vector<nlohmann::json> check(const std::string& target, const std::vector<BodyCase>& cases) const {
    std::string bodies;
    for (const BodyCase& one : cases) {
      const bool in_half = one.body.find("(g,") != std::string::npos;
      bodies += fmt::format("case {}: {{ {}; {} }} break;\n", &one - cases.data(), one.body,
                            in_half ? "Cast(y, g, RoundMode::CAST_NONE, 256);" : "");
    }
    const std::string file = kernel(R"(using namespace AscendC;
      ENTRY cases(GM_ADDR from, GM_ADDR to, uint32_t which) {
        GlobalTensor<float> in, out;
        in.SetGlobalBuffer((float*)from, 256);
        out.SetGlobalBuffer((float*)to, 256);
        TPipe pipe;
        TBuf<> held[8];
        for (auto& one : held) pipe.InitBuffer(one, &one == held + 3 ? 4096 : 1024);
        auto x = held[0].Get<float>(), y = held[1].Get<float>(), t = held[2].Get<float>();
        auto m = held[3].Get<uint8_t>();
        auto h = held[4].Get<half>(), g = held[5].Get<half>();
        auto i = held[6].Get<int32_t>(), n = held[7].Get<int32_t>();
        DataCopy(x, in, 256);
        Cast(h, x, RoundMode::CAST_NONE, 256);
        Duplicate(y, 7.0f, 256);
        Duplicate(g, half(7), 256);
        switch (which) {
)" + bodies + "} DataCopy(out, y, 256); }");
    return mapped(cases, [&](const BodyCase& one) {
      SCOPED_TRACE(target + ": " + one.body);
      Numbers inputs = one.inputs;
      inputs.resize(256);
      const Outcome outcome =
          run_ulplab(run_command(file,
                                 {"--target", target, "--blocks", "1", "--dtype", "fp32", "--length", "256",
                                  "--format", "json", "--args", fmt::format("which={}", &one - cases.data())},
                                 inputs));
      if (one.finding.empty()) {
        EXPECT_EQ(outcome.err, "");
      }
      for (const std::string& part : one.finding.empty() ? Words() : split(one.finding, ": "))
        EXPECT_THAT(outcome.err, testing::HasSubstr(part));
      const Words lines = split(outcome.status == 0 ? contents_of(folder.path("y.txt")) : "", "\n");
      for (size_t i = 0; i < one.outputs.size() && outcome.status == 0; ++i) {
        const float got = std::strtof(lines.at(i).c_str(), nullptr);
        const auto want = static_cast<float>(one.outputs[i]);
        EXPECT_TRUE(std::isnan(want) ? std::isnan(got)
                                     : (got == want && std::signbit(got) == std::signbit(want)) ||
                                           std::abs(got - want) < one.tolerance * std::abs(want))
            << "output " << i << " is " << lines[i] << ", not " << one.outputs[i];
      }
      return nlohmann::json::parse(outcome.out, nullptr, false);
    });
  }
};

}  // namespace ulplab::test
