#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ulplab::dump {

// A file, a pipe or a part of a file that is read a piece at a time.
class InputFile {
 public:
  // Returns the next bytes, which are empty only at the end.
  using Source = std::function<std::string()>;
  static constexpr size_t kPiece = size_t{64} * 1024;

  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::string name, std::optional<uint64_t> size, Source source);

  // The name in quotes, for messages.
  const std::string& name() const { return name_; }

  // The number of bytes that are still to be read. A pipe does not know it.
  std::optional<uint64_t> left() const;

  // The next bytes, without consuming them. They are valid until the next peek() or read(). Like read() and
  // read_at(), it gives fewer only at the end.
  std::string_view peek(size_t count);

  size_t read(std::span<char> bytes);
  void skip(uint64_t count);

  // Reads from `offset` bytes further on, and consumes nothing. The file must come from on_disk().
  size_t read_at(uint64_t offset, std::span<char> bytes) const;

  // The rest as a regular file, which is a temporary copy if need be. left() must be known.
  InputFile on_disk() &&;

  // The next `size` bytes, under another name.
  InputFile part(std::string name, uint64_t size) &&;

  // The rest as UTF-8 with no byte order mark. Text that starts with the mark of UTF-16 is converted.
  InputFile as_text() &&;

 private:
  InputFile(std::string name, std::FILE* file);

  std::string name_;
  std::optional<uint64_t> size_;
  Source source_;
  std::shared_ptr<std::FILE> regular_;  // null unless it is a regular file
  uint64_t position_ = 0;
  std::string buffer_;
  size_t consumed_ = 0;  // of the buffer
};

}  // namespace ulplab::dump
