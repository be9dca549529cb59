#pragma once

#include <functional>
#include <string>

namespace ulplab {

// Takes a line for the user, such as a warning, while the work goes on. It may be empty.
using WarningSink = std::function<void(const std::string&)>;

}  // namespace ulplab
