#include "ulplab/dump/input_file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "ulplab/base/error.h"
#include "ulplab/base/file.h"

namespace ulplab::dump {
namespace {

[[noreturn]] void fail_to_read(const std::string& name) {
  fail("cannot read {}: {}", name, std::generic_category().message(errno));
}

std::string take_piece(InputFile& file, uint64_t most = InputFile::kPiece) {
  std::string piece(file.peek(std::min<uint64_t>(most, InputFile::kPiece)));
  file.skip(piece.size());
  return piece;
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : InputFile(in_quotes(path.string()), std::fopen(path.c_str(), "rbe")) {}

InputFile::InputFile(std::string name, std::optional<uint64_t> size, Source source)
    : name_(std::move(name)), size_(size), source_(std::move(source)) {}

InputFile::InputFile(std::string name, std::FILE* file) : name_(std::move(name)) {
  if (file == nullptr) fail_to_read(name_);
  const std::shared_ptr<std::FILE> owned(file, std::fclose);
  if (struct stat status{}; fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
    size_ = status.st_size;
    regular_ = owned;
  }
  source_ = [owned, shown = name_, size = std::min<uint64_t>(kPiece, size_.value_or(kPiece) + 1)] {
    std::string piece(size, '\0');
    piece.resize(std::fread(piece.data(), 1, piece.size(), owned.get()));
    if (std::ferror(owned.get()) != 0) fail_to_read(shown);
    return piece;
  };
}

std::optional<uint64_t> InputFile::left() const {
  return size_ ? std::optional(*size_ - std::min(*size_, position_)) : std::nullopt;
}

std::string_view InputFile::peek(size_t count) {
  while (buffer_.size() - consumed_ < count) {
    const std::string piece = source_();
    if (piece.empty()) break;
    buffer_.erase(0, std::exchange(consumed_, 0));
    buffer_ += piece;
  }
  return std::string_view(buffer_).substr(consumed_, count);
}

size_t InputFile::read(std::span<char> bytes) {
  const size_t count = peek(bytes.size()).copy(bytes.data(), bytes.size());
  skip(count);
  return count;
}

void InputFile::skip(uint64_t count) {
  position_ += count;
  while (count > buffer_.size() - consumed_) {
    count -= buffer_.size() - std::exchange(consumed_, 0);
    if (regular_ && fseeko(regular_.get(), static_cast<off_t>(std::exchange(count, 0)), SEEK_CUR) != 0)
      fail_to_read(name_);
    buffer_ = source_();
    if (buffer_.empty()) return;
  }
  consumed_ += count;
}

size_t InputFile::read_at(uint64_t offset, std::span<char> bytes) const {
  const ssize_t count =
      pread(fileno(regular_.get()), bytes.data(), bytes.size(), static_cast<off_t>(position_ + offset));
  if (count < 0) fail_to_read(name_);
  return count;
}

InputFile InputFile::on_disk() && {
  if (regular_) return std::move(*this);
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> copy(std::tmpfile(), std::fclose);
  bool written = copy != nullptr;
  for (std::string piece; written && !(piece = take_piece(*this)).empty();)
    written = std::fwrite(piece.data(), 1, piece.size(), copy.get()) == piece.size();
  if (!written || std::fseek(copy.get(), 0, SEEK_SET) != 0)
    fail("cannot make a temporary copy of {}: {}", name_, std::generic_category().message(errno));
  return {name_, copy.release()};
}

InputFile InputFile::part(std::string name, uint64_t size) && {
  return {std::move(name), size, [whole = std::move(*this), size]() mutable {
            std::string piece = take_piece(whole, size);
            size -= piece.size();
            return piece;
          }};
}

InputFile InputFile::as_text() && {
  const std::optional<std::endian> order = utf16_order(peek(2));
  skip(order ? 2 : peek(3) == "\xef\xbb\xbf" ? 3 : 0);
  if (!order) return std::move(*this);
  std::string name = name_;
  return {std::move(name), std::nullopt, [wide = std::move(*this), order]() mutable {
            const std::string piece = take_piece(wide);
            if (piece.size() % 2 != 0)
              fail("{} is truncated within a UTF-16 character; copy it again", wide.name());
            std::string text = utf8_of_utf16(piece, *order);
            if (text.empty() && !piece.empty()) fail("{} is not valid UTF-16; save it as UTF-8", wide.name());
            return text;
          }};
}

}  // namespace ulplab::dump
