#include "ulplab/ascendc/source/files.h"

#include <algorithm>
#include <set>

#include "ulplab/ascendc/source/neighbours.h"
#include "ulplab/base/error.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

namespace fs = std::filesystem;

constexpr uintmax_t kLargestSource = uintmax_t{4} << 20U;
constexpr int kDeepestFolder = 3;
constexpr size_t kMostFiles = 5000;

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool exists(const std::string& path, const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / path, ignored);
}

bool is_header(const fs::path& path) { return path.extension() == ".h" || path.extension() == ".hpp"; }

bool is_source(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  return extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".cce" ||
         is_asc(path) || is_header(path);
}

// A path that exists may itself hold a #.
std::pair<std::string, std::string> path_and_entry(std::string_view text, const fs::path& folder) {
  const std::string whole(trim(text));
  const size_t hash = whole.rfind('#');
  if (hash == std::string::npos || exists(whole, folder) || whole.find('/', hash) != std::string::npos)
    return {whole, ""};
  return {whole.substr(0, hash), std::string(trim(whole.substr(hash + 1)))};
}

std::string source_of(const fs::path& file) {
  std::error_code error;
  if (const uintmax_t size = fs::file_size(file, error); !error && size > kLargestSource)
    fail("{} has {} bytes, and a kernel file may have {}", in_quotes(file.string()), with_commas(size),
         with_commas(kLargestSource));
  const std::optional<std::string> text = host::bytes_of(file);
  if (!text)
    fail("cannot read kernel file {}: {}", in_quotes(file.string()),
         error ? error.message() : "it is not readable");
  return *text;
}

// The sources under a folder, but for those of a build and of the host.
std::vector<fs::path> sources_in(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  size_t seen = 0;
  for (fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied, error), end;
       !error && at != end; at.increment(error)) {
    if (++seen > kMostFiles)
      fail("{} holds over {} files; name the operator's own folder", in_quotes(folder.string()),
           with_commas(kMostFiles));
    const std::string name = at->path().filename().string();
    if (at.depth() >= kDeepestFolder || name.starts_with('.') || name.starts_with("build") ||
        name == "op_host")
      at.disable_recursion_pending();
    if (!name.starts_with('.') && is_source(at->path()) && !is_folder(at->path()))
      found.push_back(at->path());
  }
  std::ranges::sort(found);
  return found;
}

// Outside the definition of a macro.
bool has_entry(const fs::path& file) {
  return std::ranges::any_of(split(source_of(file), "\n"), [](const std::string& line) {
    return line.find("__global__") != std::string::npos && !line.starts_with('#');
  });
}

// Where some of them pass the test, only those stay.
template <class Test>
void prefer(std::vector<fs::path>& files, Test test) {
  if (std::ranges::any_of(files, test))
    std::erase_if(files, [&](const fs::path& file) { return !test(file); });
}

fs::path kernel_in(const fs::path& folder, const std::string& entry, bool for_950) {
  std::vector<fs::path> files = sources_in(folder);
  const auto holds = [](const fs::path& file, std::string_view word) {
    return source_of(file).find(word) != std::string::npos;
  };
  const auto in_op_kernel = [](const fs::path& file) { return file.parent_path().filename() == "op_kernel"; };
  // A macro from a header may hide __global__.
  std::erase_if(files, [&](const fs::path& file) {
    if (is_header(file)) return !has_entry(file);
    return !in_op_kernel(file) && !holds(file, "__global__") && !holds(file, "GM_ADDR");
  });
  // A header counts only where no source could be the kernel.
  prefer(files, [](const fs::path& file) { return !is_header(file); });
  // The vendor's libraries keep tests and examples beside op_kernel, and kernels for one chip in folders of
  // it.
  const auto top = [&](const fs::path& file) { return *file.lexically_relative(folder).begin(); };
  prefer(files, [&](const fs::path& file) { return top(file) != "tests" && top(file) != "examples"; });
  prefer(files, [&](const fs::path& file) { return top(file) == "op_kernel"; });
  prefer(files, [&](const fs::path& file) { return in_op_kernel(file) || in_op_kernel(file.parent_path()); });
  prefer(files, [&](const fs::path& file) { return holds(file, "__global__"); });
  if (!entry.empty())
    prefer(files, [&](const fs::path& file) { return holds(file, entry.substr(0, entry.find('<'))); });
  prefer(files, [](const fs::path& file) { return !is_asc(file); });
  // A test's main.cpp may declare the entry point too.
  prefer(files, [&](const fs::path& file) { return !holds(file, "main("); });
  prefer(files, [&](const fs::path& file) { return is_for_950(file) == for_950; });
  prefer(files, in_op_kernel);
  prefer(files, [](const fs::path& file) { return file.stem().native().find("_arch") == std::string::npos; });
  if (files.empty())
    fail("{} holds no Ascend C kernel: no op_kernel/*.cpp, and no other source with a __global__ function",
         in_quotes(folder.string()));
  if (files.size() == 1) return files[0];
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min<size_t>(files.size(), 6); ++i)
    names.push_back(printable(files[i].string()));
  fail("{} holds {} kernel files; name one of them: {}{}", in_quotes(folder.string()), files.size(),
       join(names, ", "), names.size() < files.size() ? ", ..." : "");
}

// op_host stands beside op_kernel, or beside the kernel file itself.
std::optional<fs::path> root_of(const fs::path& kernel) {
  const fs::path own = fs::absolute(kernel).lexically_normal().parent_path();
  if (is_folder(own / "op_host")) return own;
  for (const fs::path& folder : {own, own.parent_path()}) {
    if (folder.filename() == "op_kernel") return folder.parent_path();
  }
  return std::nullopt;
}

std::map<std::string, std::string> defaults_in(const fs::path& kernel) {
  constexpr std::string_view kMark = "// ulplab:";
  const std::vector<std::string> known = {"function", "dtype", "out_dtype", "target"};
  std::map<std::string, std::string> defaults;
  int number = 0;
  for (const std::string& line : split(source_of(kernel), "\n")) {
    const size_t mark = line.find(kMark);
    ++number;
    // Only a byte order mark may come before it.
    if (mark != 0 && (mark != 3 || number != 1)) continue;
    const size_t equals = line.find('=');
    if (equals == std::string::npos) continue;
    const std::string key(trim(line.substr(mark + kMark.size(), equals - mark - kMark.size())));
    if (!has_item(known, key))
      fail("{}:{}: {}", printable(kernel.string()), number, unknown_name("default", key, known));
    defaults[key] = trim(line.substr(equals + 1));
  }
  return defaults;
}

// Whether the definition lists the 950 and no other chip. With no host, a kernel is the 950's if it uses
// registers and never asks which chip it is on.
bool is_for_950_alone(const OperatorFiles& files) {
  if (!files.host_folder) {
    const std::string text = source_of(files.kernel);
    return text.find("RegTensor") != std::string::npos && text.find("__NPU_ARCH__") == std::string::npos &&
           text.find("__CCE_AICORE__") == std::string::npos;
  }
  std::set<bool> is_950;
  for (const fs::path& file : sources_in(*files.host_folder)) {
    const Words pieces = split(host::bytes_of(file).value_or(""), "AddConfig(\"ascend");
    for (size_t i = 1; i < pieces.size(); ++i)
      is_950.insert(pieces[i].starts_with("950") || pieces[i].starts_with("910_95"));
  }
  return is_950 == std::set{true};
}

}  // namespace

bool is_asc(const fs::path& path) { return lower_case(path.extension().string()) == ".asc"; }

bool is_for_950(const fs::path& file) {
  return file.stem().native().ends_with("_apt") || file.stem().native().ends_with("_arch35") ||
         file.parent_path().filename() == "arch35";
}

bool names_an_operator(std::string_view text, const fs::path& folder) {
  const std::string path = path_and_entry(text, folder).first;
  return !path.empty() && (is_source(path) || path.ends_with('/') || is_folder(folder / path));
}

OperatorFiles find_operator(std::string_view text, const fs::path& folder, bool for_950) {
  const auto [name, entry] = path_and_entry(text, folder);
  const fs::path path = folder / name;
  if (!exists(name, folder))
    fail("cannot find the Ascend C operator {}: no such file or folder", in_quotes(path.string()));
  OperatorFiles files{is_folder(path) ? kernel_in(path, entry, for_950) : path, {}, {}, entry, {}, {}};
  files.defaults = defaults_in(files.kernel);
  files.include_folders = {fs::absolute(files.kernel).parent_path()};
  if (const auto root = files.root = root_of(files.kernel)) {
    if (is_folder(*root / "op_host")) files.host_folder = *root / "op_host";
    if (files.host_folder) files.include_folders.push_back(*files.host_folder);
    files.include_folders.push_back(*root);
    files.include_folders.push_back(*root / "op_kernel");
    std::ranges::copy(shared_folders(*root), std::back_inserter(files.include_folders));
  }
  if (is_for_950_alone(files)) files.defaults.try_emplace("target", "ascend-950");
  return files;
}

}  // namespace ulplab::ascendc
