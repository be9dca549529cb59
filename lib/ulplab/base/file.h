#pragma once

#include <bit>
#include <filesystem>
#include <optional>
#include <string>

namespace ulplab::inline base {

// What is at a path, with symbolic links followed. Unlike std::filesystem::status(), this never throws.
std::filesystem::file_status status_of(const std::filesystem::path& path);

// The byte order of text that starts with a UTF-16 byte order mark, as Windows editors and PowerShell write.
std::optional<std::endian> utf16_order(std::string_view start);

std::string utf8_of_utf16(std::string_view bytes, std::endian order);

// The whole of a text file, as UTF-8 with no byte order mark. `what` names it in messages: "target file".
std::string read_text_file(const std::filesystem::path& path, std::string_view what, size_t most_bytes);

}  // namespace ulplab::inline base
