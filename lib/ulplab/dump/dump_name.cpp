#include "ulplab/dump/dump_name.h"

#include <sys/stat.h>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"

namespace ulplab::dump {

namespace fs = std::filesystem;

std::string DumpName::text() const { return path.string() + (part.empty() ? "" : ":" + part); }

DumpName parse_dump_name(std::string_view text, const fs::path& folder, const HeldFiles& held) {
  if (const auto found = held.find(text); found != held.end()) return {text, "", found->second};
  for (size_t end = text.size(); end > 0 && end != std::string_view::npos; end = text.rfind(':', end - 1)) {
    if (exists(status_of(folder / text.substr(0, end))))
      return {folder / text.substr(0, end), std::string(trim(text.substr(std::min(end + 1, text.size()))))};
  }
  return {folder / text};
}

size_t choose_part(const DumpName& name, std::string_view kind, const Words& parts) {
  if (name.part.empty() && parts.size() == 1) return 0;
  const std::string file = printable(name.path.string());
  const auto matches = name.part.empty() ? 0 : std::ranges::count(parts, name.part);
  if (matches == 1) return std::ranges::find(parts, name.part) - parts.begin();
  if (matches > 1)
    fail("'{}' has {} named {}; save it again", file, count_text(matches, kind), in_quotes(name.part));
  Words shown = mapped(parts, [](const std::string& part) { return printable(part.substr(0, 100)); });
  if (!name.part.empty()) fail("'{}': {}", file, unknown_name(kind, name.part, shown));
  shown.resize(std::min(shown.size(), kMostNamesShown));
  fail("'{}' holds {} ({}{}); choose one, as in {}:{}", file, count_text(parts.size(), kind),
       join(shown, ", "), shown.size() < parts.size() ? ", ..." : "", file, shown.at(0));
}

std::optional<DumpFormat> format_by_extension(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".bin" || extension == ".raw") return DumpFormat::raw;
  if (extension == ".npy") return DumpFormat::npy;
  if (extension == ".npz") return DumpFormat::npz;
  if (extension == ".safetensors") return DumpFormat::safetensors;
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
