#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ulplab::dump {

// A file or a pipe that is read a piece at a time.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  // The path in quotes, for messages.
  const std::string& name() const { return name_; }

  // The size in bytes. A pipe has none.
  std::optional<uint64_t> size() const { return size_; }

  // The next bytes, without consuming them. Like read() and read_at(), it gives fewer only at the end.
  std::string_view peek(size_t count);

  size_t read(std::span<char> bytes);

  // Works only on a file that has a size, and does not change the position of read().
  size_t read_at(uint64_t offset, std::span<char> bytes) const;

 private:
  size_t fetch(std::span<char> bytes);
  [[noreturn]] void fail_with_errno() const;

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<uint64_t> size_;
  std::string peeked_;
};

}  // namespace ulplab::dump
