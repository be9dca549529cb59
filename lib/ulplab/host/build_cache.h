#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ulplab::host {

// The cache of what the compiler has made. A file enters it whole, by a rename, and is checked before each
// use. So concurrent runs need no lock, and a damaged file is simply made again.

struct HeaderText {
  std::string name;  // as it is included
  std::string_view text;
};

// A folder in the cache that holds these headers. Its name is a hash of them.
std::filesystem::path unpack_headers(const std::vector<HeaderText>& headers);

// The names that follow #include and __has_include, even in a comment.
std::vector<std::string> included_names(std::string_view text);

// A temporary folder in the cache. The destructor removes it and its contents.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path folder_;
};

struct BuildResult {
  std::filesystem::path product;  // in a ScratchFolder
  std::chrono::system_clock::time_point started;
  std::vector<std::filesystem::path> included;
  std::vector<std::filesystem::path> include_folders;
};

// Moves the product into the cache. `key` is a hash of all that it depends on, except the included files.
std::filesystem::path keep_product(const std::string& key, const BuildResult& built);

// The product, unless an included file has changed or a new file would now be included in its place.
std::optional<std::filesystem::path> find_product(const std::string& key);

}  // namespace ulplab::host
