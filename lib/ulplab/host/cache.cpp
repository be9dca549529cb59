#include "ulplab/host/cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/uuid/name_generator_sha1.hpp>
#include <cstdlib>

#include "ulplab/base/error.h"

namespace ulplab::host {
namespace {

namespace fs = std::filesystem;

fs::path path_in(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing here sets one
  return value == nullptr || *value == '\0' ? fs::path() : fs::absolute(value);
}

bool make_writable(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return fs::is_directory(folder, ignored) && access(folder.c_str(), W_OK | X_OK) == 0;
}

// A file system that does not tell its size counts as having room.
bool has_room(const fs::path& folder) {
  constexpr uintmax_t kRoomForABuild = uintmax_t{16} << 20U;
  std::error_code ignored;
  const fs::space_info space = fs::space(folder, ignored);
  return space.capacity == 0 || space.available >= kRoomForABuild;
}

// Compiled code is loaded from the cache, so in a shared folder it must be this user's alone.
bool make_private(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

fs::path cache_folder(std::string_view kind) {
  if (const fs::path chosen = path_in("ULPLAB_CACHE"); !chosen.empty()) {
    if (make_writable(chosen / kind)) return chosen / kind;
    fail("cannot write to {}, which ULPLAB_CACHE names; set it to a folder that can be written",
         in_quotes(chosen.string()));
  }
  fs::path base = path_in("XDG_CACHE_HOME");
  if (base.empty() && !path_in("HOME").empty()) base = path_in("HOME") / ".cache";
  fs::path usual = base / "ulplab" / kind;
  const bool writable = !base.empty() && make_writable(usual);
  if (writable && has_room(usual)) return usual;
  std::error_code ignored;
  const fs::path spare = fs::temp_directory_path(ignored) / fmt::format("ulplab-{}", geteuid());
  if (spare.is_absolute() && make_private(spare) && make_writable(spare / kind) &&
      (!writable || has_room(spare)))
    return spare / kind;
  if (writable) return usual;
  fail("found no folder for the cache; set ULPLAB_CACHE to one that can be written");
}

std::string content_hash(std::string_view bytes) {
  const boost::uuids::uuid id = boost::uuids::name_generator_sha1({})(bytes.data(), bytes.size());
  return fmt::format("{:02x}", fmt::join(id.begin(), id.end(), ""));
}

}  // namespace ulplab::host
