#include "ulplab/dump/dump_name.h"

#include <sys/stat.h>

#include "ulplab/base/file.h"
#include "ulplab/base/text.h"

namespace ulplab::dump {

namespace fs = std::filesystem;

std::string DumpName::text() const { return path.string() + (column.empty() ? "" : ":" + column); }

DumpName parse_dump_name(std::string_view text, const fs::path& folder) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || colon == 0 || exists(status_of(folder / text)) ||
      !exists(status_of(folder / text.substr(0, colon)))) {
    return {folder / text};
  }
  return {folder / text.substr(0, colon), std::string(trim(text.substr(colon + 1)))};
}

std::optional<DumpFormat> format_by_extension(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".bin" || extension == ".raw") return DumpFormat::raw;
  if (extension == ".npy") return DumpFormat::npy;
  if (extension == ".txt" || extension == ".csv" || extension == ".tsv") return DumpFormat::text;
  return std::nullopt;
}

// std::filesystem::equivalent() refuses pipes and devices.
bool same_file(const fs::path& a, const fs::path& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

}  // namespace ulplab::dump
