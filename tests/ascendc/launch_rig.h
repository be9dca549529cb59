// What the tests of launching share: small operators, written into a folder and run on a few numbers.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/files.h"
#include "support/json.h"
#include "ulplab/base/text.h"

namespace ulplab::test {

using Numbers = std::vector<double>;

// Each block takes its share of `length` elements as one tile, and calls work(out, in, count).
inline constexpr std::string_view kShareHeader = R"(#pragma once
#include "kernel_operator.h"
template <class T, class Work>
__aicore__ inline void share(GM_ADDR x, GM_ADDR y, uint32_t length, Work work) {
  const uint32_t count = length / AscendC::GetBlockNum();
  AscendC::TPipe pipe;
  AscendC::TBuf<> in, out;
  AscendC::GlobalTensor<T> from, to;
  from.SetGlobalBuffer((__gm__ T*)x + count * AscendC::GetBlockIdx(), count);
  to.SetGlobalBuffer((__gm__ T*)y + count * AscendC::GetBlockIdx(), count);
  pipe.InitBuffer(in, count * sizeof(T));
  pipe.InitBuffer(out, count * sizeof(T));
  AscendC::DataCopy(in.Get<T>(), from, count);
  work(out.Get<T>(), in.Get<T>(), count);
  AscendC::DataCopy(to, out.Get<T>(), count);
}
template <class T = float>
__aicore__ inline void scale(GM_ADDR x, GM_ADDR y, uint32_t length, float by) {
  share<T>(x, y, length, [&](auto out, auto in, uint32_t count) { AscendC::Muls(out, in, T(by), count); });
}
#define ENTRY extern "C" __global__ __aicore__ void
)";

class LaunchTest : public testing::Test {
 protected:
  struct Ran {
    Numbers outputs;
    nlohmann::json launch;
    std::string dtype;
  };

  // Writes a kernel file, whose first line includes the header above.
  std::string kernel(std::string_view text, const std::string& name = "op.cpp") const {
    folder.write((std::filesystem::path(name).parent_path() / "share.h").string(), kShareHeader);
    return folder.write(name, "#include \"share.h\"\n" + std::string(text));
  }

  std::string numbers_file(const std::string& name, const Numbers& numbers) const {
    std::string text;
    for (const double number : numbers) text += fmt::format("{}\n", number);
    return folder.write(name, text);
  }

  Words run_command(const std::string& source, const Words& options, const Numbers& inputs = {1}) const {
    Words command = {
        "run", source, "--input", numbers_file("x.txt", inputs), "--output", folder.path("y.txt")};
    command.insert(command.end(), options.begin(), options.end());
    return command;
  }

  // It must have no finding.
  Ran run(const std::string& source, const Words& options = {}, const Numbers& inputs = {1, -2}) const {
    const nlohmann::json result = json_from(run_command(source, options, inputs));
    EXPECT_THAT(result["operator"]["findings"], testing::IsEmpty());
    Ran ran{{}, result["operator"], result["dtype"]};
    for (const std::string& line : split(contents_of(folder.path("y.txt")), "\n")) {
      if (!line.empty()) ran.outputs.push_back(std::stod(line));
    }
    return ran;
  }

  testing::AssertionResult refuses(const std::string& source, const Words& options,
                                   std::string_view cause) const {
    return is_refused(run_command(source, options), cause);
  }

  Folder folder;
};

}  // namespace ulplab::test
