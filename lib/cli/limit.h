#pragma once

#include <string>
#include <string_view>

namespace ulplab::cli {

// A bound on an error: a finite number that is not negative, as a decimal or a hex float.
double error_limit(std::string_view option, const std::string& text);

}  // namespace ulplab::cli
