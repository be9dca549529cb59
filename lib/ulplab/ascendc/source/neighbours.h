#pragma once

#include <filesystem>
#include <vector>

namespace ulplab::ascendc {

// An operator of the vendor's libraries uses files of the others. `root` is its own folder, which has
// op_kernel.

// The folder of the operator of this name, beside `root` or in another category. It is empty if there is
// none.
std::filesystem::path neighbour_named(const std::filesystem::path& root, const std::filesystem::path& name);

// The folders of the library's shared headers.
std::vector<std::filesystem::path> shared_folders(const std::filesystem::path& root);

// The vendor's build puts each op_kernel side by side under its operator's name, so a kernel includes
// "../rms_norm/base.h". This gives include folders, in the cache, from which such names lead to the real
// files.
std::vector<std::filesystem::path> installed_layout(const std::filesystem::path& root,
                                                    const std::filesystem::path& kernel);

}  // namespace ulplab::ascendc
