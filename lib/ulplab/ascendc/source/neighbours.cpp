#include "ulplab/ascendc/source/neighbours.h"

#include <map>
#include <set>

#include "ulplab/base/text.h"
#include "ulplab/host/build_cache.h"
#include "ulplab/host/compiler.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

namespace fs = std::filesystem;

bool is_there(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

// An operator lies at most this far down, as in experimental/activation/NAME.
fs::path library_of(fs::path root) {
  for (int level = 0; level < 4; ++level) {
    root = root.parent_path();
    if (is_there(root / "common/inc")) return root;
  }
  return {};
}

// The file that the vendor's build installs under this name.
fs::path installed_from(const fs::path& root, const fs::path& name) {
  const fs::path first = *name.begin();
  const fs::path rest = name.lexically_relative(first);
  const fs::path owner = first == "inc" ? library_of(root) : neighbour_named(root, first);
  return owner.empty() ? owner : owner / (first == "inc" ? "common/inc/op_kernel" : "op_kernel") / rest;
}

}  // namespace

fs::path neighbour_named(const fs::path& root, const fs::path& name) {
  if (is_there(root.parent_path() / name)) return root.parent_path() / name;
  std::error_code ignored;
  const std::set<fs::path> categories(fs::directory_iterator(library_of(root), ignored), {});
  for (const fs::path& category : categories) {
    if (is_there(category / name / "op_kernel") || is_there(category / name / "op_host"))
      return category / name;
  }
  return {};
}

std::vector<fs::path> shared_folders(const fs::path& root) {
  const fs::path library = library_of(root);
  if (library.empty()) return {};
  return {library / "common/inc", library, root.parent_path()};
}

std::vector<fs::path> installed_layout(const fs::path& root, const fs::path& kernel) {
  std::vector<fs::path> files = {fs::absolute(kernel).lexically_normal()};
  std::map<std::string, std::string> forwarded;
  for (size_t i = 0; i < files.size(); ++i) {
    for (std::string name : host::included_names(host::bytes_of(files[i]).value_or(""))) {
      fs::path found = (files[i].parent_path() / name).lexically_normal();
      if (!is_there(found) && name.starts_with("../")) {
        while (name.starts_with("../")) name.erase(0, 3);
        found = name.empty() ? fs::path() : installed_from(root, name);
        if (is_there(found) && name.find("..") == std::string::npos)
          forwarded[name] = host::include_line(found);
      }
      if (is_there(found) && !has_item(files, found)) files.push_back(found);
    }
  }
  if (forwarded.empty()) return {};
  // The empty file makes the folders that those names go up from.
  std::vector<host::HeaderText> headers = {{"ulplab/arch/empty", ""}};
  for (const auto& [name, line] : forwarded) headers.push_back({name, line});
  const fs::path folder = unpack_headers(headers);
  return {folder / "ulplab", folder / "ulplab/arch"};
}

}  // namespace ulplab::ascendc
