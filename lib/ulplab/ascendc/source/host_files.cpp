#include "ulplab/ascendc/source/host_files.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "ulplab/ascendc/source/files.h"
#include "ulplab/ascendc/source/neighbours.h"
#include "ulplab/ascendc/source/tokens.h"
#include "ulplab/ascendc/source/toolchain.h"
#include "ulplab/base/file.h"
#include "ulplab/base/text.h"
#include "ulplab/host/source_file.h"

namespace ulplab::ascendc {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostBytes = size_t{2} << 20;
constexpr size_t kNotFound = std::string::npos;

bool is_word(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::string without_comments(std::string_view text) {
  std::string code;
  for (size_t i = 0; i < text.size();) {
    size_t end = i + 1;
    if (text.substr(i, 2) == "//") {
      i = text.find_first_of("\r\n", i);
    } else if (text.substr(i, 2) == "/*") {
      i = std::min(text.find("*/", i + 2), text.size()) + 2;
      code += ' ';
    } else {
      if (text[i] == '"') {
        while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
        ++end;
      }
      code += text.substr(i, end - i);
      i = end;
    }
  }
  return code;
}

// The first argument of each use of a macro.
std::vector<std::string> arguments_of(std::string_view macro, std::string_view code) {
  std::vector<std::string> names;
  for (size_t at = code.find(macro); at != kNotFound; at = code.find(macro, at + 1)) {
    const std::string_view rest = trim(code.substr(at + macro.size()));
    if ((at > 0 && is_word(code[at - 1])) || !rest.starts_with('(')) continue;
    const std::string_view name = trim(rest.substr(1, rest.find_first_of(",)") - 1));
    if (!name.empty() && std::ranges::all_of(name, is_word)) names.emplace_back(name);
  }
  return names;
}

struct Source {
  fs::path path;
  std::string code;
  std::vector<std::string> defined;
  std::vector<std::string> tiled;

  bool mentions(std::string_view text) const { return code.find(text) != kNotFound; }
};

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
  std::erase_if(entries, [](const fs::path& entry) { return entry.filename().native().starts_with('.'); });
  std::ranges::sort(entries);
  return entries;
}

void add_sources(const fs::path& folder, std::vector<Source>& sources) {
  for (const fs::path& path : entries_of(folder)) {
    const bool is_cpp = path.extension() == ".cpp" || path.extension() == ".cc" || path.extension() == ".cxx";
    if (std::error_code ignored; !is_cpp || !fs::is_regular_file(path, ignored)) continue;
    Source source{path, without_comments(read_text_file(path, "host file", kMostBytes)), {}, {}};
    source.defined = arguments_of("OP_ADD", source.code);
    source.tiled = arguments_of("IMPL_OP_OPTILING", source.code);
    if (source.tiled.empty() && source.mentions(".Tiling"))
      source.tiled = arguments_of("IMPL_OP", source.code);
    sources.push_back(std::move(source));
  }
}

std::vector<Source> sources_of_host(const fs::path& folder) {
  std::vector<Source> sources;
  add_sources(folder, sources);
  for (const fs::path& entry : entries_of(folder)) {
    if (entry.filename().native().starts_with("arch")) add_sources(entry, sources);
  }
  return sources;
}

// The host files of the operators that CMakeLists.txt lists, but for their definitions.
std::vector<Source> dependencies_of(const fs::path& folder) {
  std::vector<Source> files;
  std::string text = host::bytes_of(folder / "CMakeLists.txt").value_or("") +
                     host::bytes_of(folder.parent_path() / "CMakeLists.txt").value_or("");
  text.erase(0, text.find("DEPENDENCIES"));
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::isspace(c) != 0; }, ' ');
  for (const std::string& name : split(text.substr(0, text.find(')')), " ")) {
    const fs::path other = name.empty() ? fs::path() : neighbour_named(folder.parent_path(), name);
    if (other.empty()) continue;
    for (const Source& source : sources_of_host(other / "op_host")) {
      if (source.defined.empty() && !source.mentions("aclnn")) files.push_back(source);
    }
  }
  return files;
}

std::optional<std::string> pick_operator(const std::vector<Source>& sources, const HostSources& host) {
  std::set<std::string> names;
  std::optional<std::string> by_file;
  for (const Source& source : sources) {
    names.insert(source.defined.begin(), source.defined.end());
    names.insert(source.tiled.begin(), source.tiled.end());
    if (source.defined.size() == 1 && source.path.stem() == host.stem) by_file = source.defined.front();
  }
  for (const std::string& name : names) {
    if (letters_of(name) == letters_of(host.stem)) return name;
  }
  if (by_file || names.empty()) return by_file;
  if (names.size() == 1) return *names.begin();
  throw SourceError(fmt::format(
      "{} has the operators {}, and none is named as the kernel file {} is; rename that file after its "
      "operator",
      printable(host.folder.string()), join({names.begin(), names.end()}, ", "), in_quotes(host.stem)));
}

// A file that registers nothing belongs if it takes a host context, has a tiling template, or a chosen file
// includes its header.
bool is_helper(const Source& source, const std::vector<const Source*>& chosen) {
  if (!source.defined.empty() || source.mentions("IMPL_OP") || source.mentions("int main(") ||
      source.mentions("aclnn"))
    return false;
  return source.mentions("gert::") || source.mentions("ge::graphStatus") ||
         source.mentions("TILING_TEMPLATE") || std::ranges::any_of(chosen, [&](const Source* user) {
           return user->mentions(source.path.stem().string() + ".h");
         });
}

// The vendor's libraries include an operator's files by their paths from the root of the repository.
void add_roots(const Source& source, std::vector<fs::path>& folders) {
  for (const std::string& piece : split(source.code, "\"")) {
    if (piece.find('\n') != kNotFound || piece.find("/op_") == kNotFound || piece.starts_with('.')) continue;
    for (fs::path root = source.path.parent_path(); root.has_relative_path(); root = root.parent_path()) {
      if (std::error_code ignored; !fs::is_regular_file(root / piece, ignored)) continue;
      if (!has_item(folders, root)) folders.push_back(root);
      break;
    }
  }
}

}  // namespace

std::optional<HostFiles> find_host_files(const HostSources& host) {
  const fs::path folder = fs::absolute(host.folder / "").lexically_normal().parent_path();
  std::vector<Source> sources = sources_of_host(folder);
  const std::optional<std::string> name = pick_operator(sources, host);
  if (!name) return {};

  // An operator may be tiled by a function of one that it depends on.
  std::vector<Source> others = dependencies_of(folder);
  if (std::ranges::none_of(sources, [&](const Source& source) { return has_item(source.tiled, *name); }))
    std::ranges::copy(std::exchange(others, {}), std::back_inserter(sources));
  std::vector<const Source*> chosen;
  for (const auto names : {&Source::tiled, &Source::defined}) {
    // Of copies such as sinh_custom_old.cpp, the one that is for this chip and is named as the kernel is.
    const auto rank = [&](const Source& source) {
      return std::pair(is_for_950(source.path) == host.for_950, source.path.stem() == host.stem);
    };
    const Source* best = nullptr;
    for (const Source& source : sources) {
      if (has_item(source.*names, *name) && (best == nullptr || rank(source) > rank(*best))) best = &source;
    }
    if (best != nullptr && !has_item(chosen, best)) chosen.push_back(best);
  }
  HostFiles files{*name, {}, host.include_folders};
  files.include_folders.insert(files.include_folders.end(),
                               {folder, folder.parent_path() / "op_kernel", folder.parent_path()});
  for (const Source* source : chosen) {
    files.sources.push_back(source->path);
    add_roots(*source, files.include_folders);
  }
  for (const Source& source : sources) {
    const bool infers = source.tiled.empty() && source.defined.empty() &&
                        (has_item(arguments_of("IMPL_OP_INFERSHAPE", source.code), *name) ||
                         has_item(arguments_of("IMPL_OP", source.code), *name));
    if (infers || is_helper(source, chosen)) files.helpers.push_back(source.path);
  }
  files.of_dependencies = mapped(others, [](const Source& source) { return source.path; });
  return files;
}

}  // namespace ulplab::ascendc
