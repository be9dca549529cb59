#pragma once

#include <string_view>

namespace ulplab::inline base {

std::string_view version();

}  // namespace ulplab::inline base
