#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ulplab::dump {

// A file of values, or one column of a text file.
struct DumpName {
  std::filesystem::path path;
  std::string column{};  // a name in the header, or a number from 1

  // FILE or FILE:COLUMN
  std::string text() const;
};

// FILE or FILE:COLUMN, relative to `folder`. A file that exists may have a colon in its name.
DumpName parse_dump_name(std::string_view text, const std::filesystem::path& folder = {});

enum class DumpFormat { raw, npy, text };

// The format that the path's extension names, if it names one.
std::optional<DumpFormat> format_by_extension(const std::filesystem::path& path);

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace ulplab::dump
