#pragma once

#include <filesystem>
#include <string_view>

namespace ulplab::inline base {

// A file that is written whole or not at all. Until commit(), the bytes go to a file with no name, so an
// error or a signal leaves nothing behind and does not harm an existing file. A device or a pipe, such as
// /dev/stdout, is written directly.
class OutputFile {
 public:
  // Throws at once if the path cannot be written.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  // Unbuffered: pass large pieces.
  void write(std::string_view bytes);

  // Replaces bytes that are already written, such as a header that holds a count.
  void overwrite(size_t offset, std::string_view bytes);

  void commit();

 private:
  [[noreturn]] void fail_with_errno() const;

  std::filesystem::path shown_;
  std::filesystem::path path_;       // with symbolic links resolved
  std::filesystem::path temporary_;  // empty where the path is written directly
  bool named_ = false;               // whether the temporary path exists
  int descriptor_ = -1;
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace ulplab::inline base
