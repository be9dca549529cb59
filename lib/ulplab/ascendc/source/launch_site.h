#pragma once

#include <string>
#include <vector>

#include "ulplab/ascendc/source/declarations.h"

namespace ulplab::ascendc {

// What a file's own launch, NAME<...><<<BLOCKS, ...>>>(...), says without the host's program being run. Each
// text is a C++ expression, and is empty where that depends on what only a run would show.
struct LaunchSite {
  std::string statements{};  // that declare the local variables which the expressions use
  std::vector<std::string> template_arguments{};
  std::string blocks{};
  std::vector<std::string> arguments{};  // those that are passed by value

  bool gives(size_t argument) const { return argument < arguments.size() && !arguments[argument].empty(); }
};

// The first launch of this entry point. It is empty if there is none.
LaunchSite launch_site(const std::vector<Token>& tokens, const Declarations& found, const EntryPoint& entry);

}  // namespace ulplab::ascendc
