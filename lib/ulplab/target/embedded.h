#pragma once

#include <span>
#include <string_view>

namespace ulplab::target {

struct EmbeddedTarget {
  std::string_view name;
  std::string_view text;
};

// The files of data/targets, which the build turns into a source file.
std::span<const EmbeddedTarget> embedded_targets();

}  // namespace ulplab::target
