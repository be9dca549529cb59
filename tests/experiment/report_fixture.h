#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "support/files.h"
#include "support/json.h"

namespace ulplab::test {

// data/expected/newton.csv has these kernels' errors, from an independent model.
inline constexpr std::string_view kNewton = R"(
[[question]]
ask = "Steps?"
kernel = "recip:compute=fp16,form=classic+residual,steps=0..2,guard=off"
dtype = "fp16"
target = ["textbook", "ascend-910b"]
range = "1:2"
)";

inline std::string newton(std::string_view more) { return fmt::format("{}{}\n", kNewton, more); }

// Each test has a cache of its own.
class Report : public testing::Test {
 protected:
  // NOLINTBEGIN(concurrency-mt-unsafe): tests run one at a time
  void SetUp() override {
    if (const char* before = std::getenv("ULPLAB_CACHE")) before_ = before;
    setenv("ULPLAB_CACHE", folder_.path("cache").c_str(), 1);
  }
  void TearDown() override { setenv("ULPLAB_CACHE", before_.c_str(), 1); }
  // NOLINTEND(concurrency-mt-unsafe)

  std::vector<std::string> command(std::string_view text, const std::string& name = "e.toml") const {
    return {"report", folder_.write(name, text), "--out", folder_.path("out")};
  }

  // Returns what it says on stderr.
  std::string run(std::string_view text, const std::string& name = "e.toml") const {
    const Outcome outcome = run_ulplab(command(text, name));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.err;
  }

  nlohmann::json ask(std::string_view text) const {
    run(text);
    return nlohmann::json::parse(output("e.json"))["questions"][0];
  }

  std::string output(const std::string& name) const { return contents_of(folder_.path("out/" + name)); }

  std::map<std::string, std::string> outputs() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path("out")))
      files[entry.path().filename()] = contents_of(entry.path());
    return files;
  }

  Folder folder_;

 private:
  std::string before_;
};

}  // namespace ulplab::test
