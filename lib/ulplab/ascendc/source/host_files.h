#pragma once

#include <optional>

#include "ulplab/ascendc/source/host_program.h"

namespace ulplab::ascendc {

// The files of a folder that make up one operator's host side.
struct HostFiles {
  std::string name;
  std::vector<std::filesystem::path> sources;  // the tiling function's first
  std::vector<std::filesystem::path> include_folders;
  // These may be for another chip or need the vendor's runtime, so one that does not compile is left out.
  std::vector<std::filesystem::path> helpers{};
  std::vector<std::filesystem::path> of_dependencies{};  // the operators that its CMakeLists.txt lists
};

// Found by the macros that register an operator, as such folders also hold files that need the vendor's
// runtime.
std::optional<HostFiles> find_host_files(const HostSources& host);

}  // namespace ulplab::ascendc
