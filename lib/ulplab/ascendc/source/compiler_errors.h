#pragma once

#include <filesystem>

namespace ulplab::ascendc {

// Throws a SourceError that sums up what GCC or Clang printed. It starts with the user's file and line, or
// else with `subject`. `headers` is the folder of ulplab's own headers.
[[noreturn]] void throw_source_error(std::string_view output, const std::filesystem::path& headers,
                                     std::string_view subject);

}  // namespace ulplab::ascendc
