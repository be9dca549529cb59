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
  std::optional<std::filesystem::path> root;  // the folder that has op_kernel or op_host
  std::optional<std::filesystem::path> host_folder;
  std::string entry;  // as given after #, if it was
  // From lines such as "// ulplab: function = sinh" in the kernel file.
  std::map<std::string, std::string> defaults;
  std::vector<std::filesystem::path> include_folders;
};

// Throws if there is no one kernel file. A folder may have a second kernel for the 950, which `for_950`
// takes.
OperatorFiles find_operator(std::string_view text, const std::filesystem::path& folder, bool for_950 = false);

bool is_asc(const std::filesystem::path& path);

// Whether the file is in arch35 or is named NAME_apt, as the vendor's libraries keep what is for the 950.
bool is_for_950(const std::filesystem::path& file);

}  // namespace ulplab::ascendc
