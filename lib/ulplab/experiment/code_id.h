#pragma once

#include <string_view>

namespace ulplab::experiment {

// A digest of the library's sources and of the compiler. The build writes its definition.
std::string_view code_id();

}  // namespace ulplab::experiment
