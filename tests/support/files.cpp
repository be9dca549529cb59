#include "support/files.h"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "ulplab/base/text.h"

namespace ulplab::test {

namespace fs = std::filesystem;

fs::path source_path(std::string_view relative) { return fs::path(ULPLAB_SOURCE_DIR) / relative; }
fs::path built_path(std::string_view relative) { return fs::path(ULPLAB_BINARY_DIR) / relative; }

std::string contents_of(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::vector<std::map<std::string, std::string>> csv_rows(std::string_view relative) {
  const std::vector<std::string> lines = split(trim(contents_of(source_path(relative))), "\n");
  const std::vector<std::string> names = split(lines[0], ",");
  std::vector<std::map<std::string, std::string>> rows(lines.size() - 1);
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> cells = split(lines[i], ",");
    for (size_t c = 0; c < names.size(); ++c) rows[i - 1][names[c]] = cells.at(c);
  }
  return rows;
}

Folder::Folder() {
  std::string pattern = (fs::temp_directory_path() / "ulplab-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a folder in " + pattern);
  root_ = pattern;
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Folder::write(std::string_view name, std::string_view bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return path(name);
}

}  // namespace ulplab::test
