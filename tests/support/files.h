#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::test {

// A path in the checkout, or in the build folder.
std::filesystem::path source_path(std::string_view relative);
std::filesystem::path built_path(std::string_view relative);

std::string contents_of(const std::filesystem::path& path);

// The rows of a plain CSV file of the checkout, by the names in its header.
std::vector<std::map<std::string, std::string>> csv_rows(std::string_view relative);

// A new, empty folder that is removed with all in it.
class Folder {
 public:
  Folder();
  ~Folder();
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string path(std::string_view name = "") const { return (root_ / name).string(); }

  // Returns the file's path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

}  // namespace ulplab::test
