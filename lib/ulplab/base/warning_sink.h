#pragma once

#include <functional>
#include <string>

namespace ulplab {

// Receives a line for the user, such as a warning, while the work goes on. The function may be empty.
using WarningSink = std::function<void(const std::string&)>;

}  // namespace ulplab
