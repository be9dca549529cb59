#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::dump {

// The bytes of files that are only in memory, by name. Each hides any file of that name on disk.
using HeldFiles = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;

// A file of values, or one part of a file.
struct DumpName {
  std::filesystem::path path;
  // A column of a table, by its name or its number from 1, an array of an archive, or a desc of a log.
  std::string part{};
  std::shared_ptr<const std::string> held{};  // its bytes, if it is only in memory

  // FILE or FILE:PART
  std::string text() const;
};

// FILE or FILE:PART, relative to `folder`. A file that exists may have a colon in its name, and so may a
// part.
DumpName parse_dump_name(std::string_view text, const std::filesystem::path& folder = {},
                         const HeldFiles& held = {});

// A message lists at most this many parts of a file.
inline constexpr size_t kMostNamesShown = 20;

// The position in `parts` of the one that `name` gives, or of the only one. `kind` is their noun in messages.
size_t choose_part(const DumpName& name, std::string_view kind, const std::vector<std::string>& parts);

enum class DumpFormat { raw, npy, npz, safetensors, text, tensor_log };

// The format that the path's extension names, if it names one.
std::optional<DumpFormat> format_by_extension(const std::filesystem::path& path);

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace ulplab::dump
