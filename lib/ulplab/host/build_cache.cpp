#include "ulplab/host/build_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>

#include "ulplab/base/error.h"
#include "ulplab/host/cache.h"
#include "ulplab/host/source_file.h"

namespace ulplab::host {
namespace {

namespace fs = std::filesystem;
using FileClock = std::chrono::system_clock;

fs::path products() { return cache_folder("operators"); }

[[noreturn]] void fail_to_write(const fs::path& path, int error) {
  fail("cannot write {} in the cache: {}; set ULPLAB_CACHE to a folder that can be written",
       printable(path.string()), std::generic_category().message(error));
}

void move_into_place(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::is_directory(to, error)) fs::remove_all(to, error);
  fs::create_directories(to.parent_path(), error);
  fs::rename(from, to, error);
  if (error) fail_to_write(to, error.value());
}

// A file as a compilation found it.
struct Seen {
  fs::path file;
  std::string hash{};   // empty where there was no such file
  std::string stamp{};  // inode, size and time: while these stay, the file need not be read again
};

struct Status {
  std::string stamp;
  FileClock::time_point changed;
};

std::optional<Status> status_of(const fs::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const auto changed =
      std::chrono::seconds(status.st_ctim.tv_sec) + std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return Status{fmt::format("{}-{}-{}", status.st_ino, status.st_size, changed.count()),
                FileClock::time_point(std::chrono::duration_cast<FileClock::duration>(changed))};
}

bool is_unchanged(const Seen& seen) {
  const std::optional<Status> status = status_of(seen.file);
  if (!status || seen.hash.empty()) return !status && seen.hash.empty();
  return status->stamp == seen.stamp || content_hash(bytes_of(seen.file).value_or("")) == seen.hash;
}

// Adds the paths that hold no file, but where the compiler looks for one that `text` includes.
void add_vacancies(const fs::path& file, std::string_view text, std::vector<fs::path> folders,
                   std::set<fs::path>& vacancies) {
  folders.push_back(file.parent_path());
  for (const std::string& name : included_names(text)) {
    for (const fs::path& folder : folders) {
      if (!status_of(folder / name)) vacancies.insert(folder / name);
    }
  }
}

void remove_old_files(const fs::path& folder) {
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator();
       entry.increment(error)) {
    if (const auto written = entry->last_write_time(error); !error && written < oldest)
      fs::remove_all(entry->path(), error);
  }
}

// A record starts with a hash of the rest of it. One line follows for the product, and one for each file that
// the product depends on.
fs::path record_path(const std::string& key) { return products() / (key + ".files"); }

void write_record(const std::string& key, const std::vector<Seen>& files) {
  std::ostringstream lines;
  for (const Seen& seen : files)
    lines << std::quoted(seen.hash) << ' ' << std::quoted(seen.stamp) << ' ' << seen.file << '\n';
  move_into_place(ScratchFolder().write("record", content_hash(lines.str()) + '\n' + lines.str()),
                  record_path(key));
}

std::vector<Seen> read_record(const std::string& key) {
  const std::string record = bytes_of(record_path(key)).value_or("");
  const size_t end = record.find('\n');
  std::istringstream lines(record.substr(end + 1));
  std::vector<Seen> files;
  if (content_hash(lines.str()) != record.substr(0, end)) return files;
  for (Seen seen; lines >> std::quoted(seen.hash) >> std::quoted(seen.stamp) >> seen.file;)
    files.push_back(seen);
  return files;
}

}  // namespace

std::vector<std::string> included_names(std::string_view text) {
  constexpr std::string_view kWord = "include";
  std::vector<std::string> names;
  for (size_t at = text.find(kWord); at != std::string_view::npos; at = text.find(kWord, at + 1)) {
    const size_t open = text.find_first_not_of(" \t(", at + kWord.size());
    if (open == std::string_view::npos || (text[open] != '"' && text[open] != '<')) continue;
    const size_t close = text.find_first_of(text[open] == '"' ? "\"\n" : ">\n", open + 1);
    names.emplace_back(text.substr(open + 1, close - open - 1));
  }
  return names;
}

fs::path unpack_headers(const std::vector<HeaderText>& headers) {
  std::string all;
  for (const HeaderText& header : headers) all += fmt::format("{}\n{}\n", header.name, header.text);
  fs::path folder = cache_folder("headers") / content_hash(all);
  std::optional<ScratchFolder> scratch;
  for (const HeaderText& header : headers) {
    if (bytes_of(folder / header.name) == header.text) continue;
    if (!scratch) scratch.emplace();
    move_into_place(scratch->write("header", header.text), folder / header.name);
  }
  return folder;
}

ScratchFolder::ScratchFolder() {
  std::string name = (products() / "scratch-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) fail_to_write(name, errno);
  folder_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

fs::path ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  std::ofstream file(folder_ / name, std::ios::binary);
  if (!(file << bytes << std::flush)) fail_to_write(folder_ / name, errno);
  return folder_ / name;
}

fs::path keep_product(const std::string& key, const BuildResult& built) {
  // File times are coarse: a file that has only just changed can change again with the same stamp.
  const FileClock::time_point settled = built.started - std::chrono::seconds(3);
  std::vector<Seen> files(1);
  std::set<fs::path> vacancies;
  std::string identity = key;
  bool steady = true;
  for (const fs::path& file : built.included) {
    const std::string text = bytes_of(file).value_or("");
    const std::optional<Status> status = status_of(file);
    steady = steady && status && status->changed <= built.started;
    files.push_back({file, content_hash(text), status && status->changed < settled ? status->stamp : ""});
    identity += file.string() + files.back().hash;
    if (!is_system_file(file.native())) add_vacancies(file, text, built.include_folders, vacancies);
  }
  for (const fs::path& vacancy : vacancies) {
    files.push_back({vacancy});
    identity += vacancy.string();
  }
  const fs::path folder = products();
  remove_old_files(folder);
  const fs::path product = folder / (content_hash(identity) + built.product.extension().string());
  files.front() = {product, content_hash(bytes_of(built.product).value_or(""))};
  move_into_place(built.product, product);
  if (steady) write_record(key, files);
  return files.front().file;
}

std::optional<fs::path> find_product(const std::string& key) {
  const std::vector<Seen> files = read_record(key);
  if (files.empty() || !std::ranges::all_of(files, is_unchanged)) return {};
  return files.front().file;
}

}  // namespace ulplab::host
