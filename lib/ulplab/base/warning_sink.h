#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>

namespace ulplab::inline base {

// Receives a line for the user, such as a warning, while the work goes on. The function may be empty.
using WarningSink = std::function<void(const std::string&)>;

// A sink that passes each distinct line on once.
inline WarningSink once_each(WarningSink sink) {
  return [sink = std::move(sink), seen = std::make_shared<std::set<std::string>>()](const std::string& line) {
    if (seen->insert(line).second) sink(line);
  };
}

}  // namespace ulplab::inline base
