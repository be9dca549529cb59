#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace ulplab::host {

// The cache's folder for one kind of file, created if need be. It is under $ULPLAB_CACHE,
// $XDG_CACHE_HOME/ulplab or ~/.cache/ulplab. If the last two cannot be written or their disk is full, it is
// under a private temporary folder.
std::filesystem::path cache_folder(std::string_view kind);

// A hash of these bytes, as 32 hex digits.
std::string content_hash(std::string_view bytes);

}  // namespace ulplab::host
