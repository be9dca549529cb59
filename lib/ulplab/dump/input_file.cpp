#include "ulplab/dump/input_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "ulplab/base/error.h"

namespace ulplab::dump {

InputFile::InputFile(const std::filesystem::path& path)
    : name_(in_quotes(path.string())), file_(std::fopen(path.c_str(), "rbe"), std::fclose) {
  struct stat status {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) fail_with_errno();
  if (S_ISREG(status.st_mode)) size_ = status.st_size;
}

std::string_view InputFile::peek(size_t count) {
  if (const size_t held = peeked_.size(); held < count) {
    peeked_.resize(count);
    peeked_.resize(held + fetch(std::span(peeked_).subspan(held)));
  }
  return std::string_view(peeked_).substr(0, count);
}

size_t InputFile::read(std::span<char> bytes) {
  const size_t held = peeked_.copy(bytes.data(), bytes.size());
  peeked_.erase(0, held);
  return held + fetch(bytes.subspan(held));
}

size_t InputFile::read_at(uint64_t offset, std::span<char> bytes) const {
  const ssize_t count = pread(fileno(file_.get()), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count < 0) fail_with_errno();
  return count;
}

size_t InputFile::fetch(std::span<char> bytes) {
  const size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_with_errno();
  return count;
}

void InputFile::fail_with_errno() const {
  fail("cannot read {}: {}", name_, std::generic_category().message(errno));
}

}  // namespace ulplab::dump
