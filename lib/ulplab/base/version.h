#pragma once

#include <string_view>

namespace ulplab {

std::string_view version();

}  // namespace ulplab
