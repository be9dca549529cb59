#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace ulplab::host {

// All the bytes of a regular file, or nothing if it cannot be read.
std::optional<std::string> bytes_of(const std::filesystem::path& file);

// Whether the file belongs to the compiler or the C library.
bool is_system_file(std::string_view file);

// A file's path as messages give it: relative to the working folder, if the file is inside that.
std::string shown_path(std::string_view file);

// "FILE:LINE", with the file as shown_path gives it.
std::string file_and_line(std::string_view file, int64_t line);

}  // namespace ulplab::host
