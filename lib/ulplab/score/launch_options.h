#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ulplab::score {

// What a user says about an operator's launch, as typed. Each overrides what ulplab would find.
struct LaunchOptions {
  std::vector<std::string> tiling{};      // each NAME=VALUE, or several with commas between
  std::vector<std::string> attributes{};  // the same
  std::vector<std::string> bindings{};    // NAME=VALUE or NAME=FILE
  std::vector<std::string> arguments{};   // a role for each, or NAME=ROLE and NAME=VALUE
  std::vector<std::string> definitions{};
  std::vector<std::string> include_folders{};
  std::optional<std::string> length{};  // 16384, or a shape: 8x2048
  std::optional<int64_t> blocks{};
  std::optional<uint64_t> tiling_key{};
  std::optional<int64_t> row{};  // the length of each, for an operator over rows
  std::optional<std::string> eps{};

  bool operator==(const LaunchOptions&) const = default;
};

}  // namespace ulplab::score
