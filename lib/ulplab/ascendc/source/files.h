#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ulplab::ascendc {

// Whether a kernel string names an operator: FOLDER, FILE.cpp or FILE.asc, with or without #ENTRY.
bool names_an_operator(std::string_view text, const std::filesystem::path& folder);

struct OperatorFiles {
  std::filesystem::path kernel;
  std::optional<std::filesystem::path> host_folder;
  std::string entry;  // as given after #, if it was
  // From lines such as "// ulplab: function = sinh" in the kernel file.
  std::map<std::string, std::string> defaults;
  std::vector<std::filesystem::path> include_folders;
};

// Throws if there is no one kernel file.
OperatorFiles find_operator(std::string_view text, const std::filesystem::path& folder);

}  // namespace ulplab::ascendc
