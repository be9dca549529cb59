#pragma once

#include <filesystem>
#include <string>

namespace ulplab {

// The whole of a text file, as UTF-8 with no byte order mark. `what` names it in messages: "target file".
std::string read_text_file(const std::filesystem::path& path, std::string_view what, size_t most_bytes);

}  // namespace ulplab
