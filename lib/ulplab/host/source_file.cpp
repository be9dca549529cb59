#include "ulplab/host/source_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "ulplab/base/text.h"

namespace ulplab::host {

std::optional<std::string> bytes_of(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return {};
  const std::ifstream stream(file, std::ios::binary);
  if (!stream) return {};
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  return bytes.str();
}

bool is_system_file(std::string_view file) {
  constexpr std::string_view kMarks[] = {"/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/"};
  return std::ranges::any_of(kMarks, [&](std::string_view mark) { return file.find(mark) != file.npos; });
}

std::string shown_path(std::string_view file) {
  std::error_code ignored;
  const std::filesystem::path whole = std::filesystem::path(file).lexically_normal();
  const std::filesystem::path inside = whole.lexically_relative(std::filesystem::current_path(ignored));
  return (inside.empty() || *inside.begin() == ".." ? whole : inside).string();
}

std::string file_and_line(std::string_view file, int64_t line) {
  return fmt::format("{}:{}", printable(shown_path(file)), line);
}

}  // namespace ulplab::host
