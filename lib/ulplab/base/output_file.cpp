#include "ulplab/base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "ulplab/base/error.h"

namespace ulplab::inline base {

namespace fs = std::filesystem;

namespace {

// Opens a file, but not in the place of a closed stdin, stdout or stderr, where it would get what the program
// that uses this library prints.
int open_above_streams(const fs::path& path, int flags, mode_t mode = 0) {
  const int descriptor = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, mode);
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : shown_(path), path_(path) {
  constexpr mode_t kEveryone = 0666;  // less the umask
  struct stat existing {};
  const bool exists = stat(path.c_str(), &existing) == 0;
  if (path.empty() || (exists && (!S_ISREG(existing.st_mode) || access(path.c_str(), W_OK) != 0))) {
    descriptor_ = open_above_streams(path, 0);
    if (descriptor_ < 0) fail_with_errno();
    return;
  }
  std::error_code error;
  if (const fs::path resolved = fs::canonical(path, error); !error) path_ = resolved;
  const fs::path folder = path_.has_parent_path() ? path_.parent_path() : ".";
  temporary_ = folder / fmt::format(".ulplab-{}-{}.tmp", getpid(), static_cast<const void*>(this));
  // An unnamed file needs support from the file system, and /proc to name it later. Without those it gets a
  // temporary name at once.
  if (access("/proc/self/fd", X_OK) == 0) descriptor_ = open_above_streams(folder, O_TMPFILE, kEveryone);
  if (descriptor_ < 0) {
    descriptor_ = open_above_streams(temporary_, O_CREAT | O_EXCL, kEveryone);
    if (descriptor_ < 0) fail_with_errno();
    named_ = true;
  }
  if (exists) fchmod(descriptor_, existing.st_mode & ALLPERMS);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (named_) unlink(temporary_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_with_errno();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::overwrite(size_t offset, std::string_view bytes) {
  if (pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) != std::ssize(bytes))
    fail_with_errno();
}

void OutputFile::commit() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0) fail_with_errno();
  const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
  if (!named_ && linkat(AT_FDCWD, self.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail_with_errno();
  named_ = true;
  if (rename(temporary_.c_str(), path_.c_str()) != 0) fail_with_errno();
  named_ = false;
}

void OutputFile::fail_with_errno() const {
  const std::string cause = std::generic_category().message(errno);
  fail("cannot write {}: {}", in_quotes(shown_.string()), cause);
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace ulplab::inline base
