#include "ulplab/dump/dump_writer.h"

#include <algorithm>
#include <charconv>

#include "ulplab/base/error.h"
#include "ulplab/number/value_text.h"

namespace ulplab::dump {
namespace {

DumpFormat format_to_write(const std::filesystem::path& path) {
  const auto format = path.has_extension() ? format_by_extension(path) : DumpFormat::raw;
  if (format == DumpFormat::raw || format == DumpFormat::npy || format == DumpFormat::text) return *format;
  fail("{} names no format that can be written; end it in .bin, .npy, .txt or .csv",
       in_quotes(path.string()));
}

// Appends the shortest decimal that identifies the value as an fp32. A whole float gets a decimal point, so
// that it is never read as a bit pattern.
void append_line(Type dtype, Bits bits, std::string& text) {
  const Format format = format_of(dtype);
  if (format.is_whole()) {
    text += value_text(format, bits) + "\n";
    return;
  }
  if (format.is_nan(bits) && bits != format.quiet_nan()) {
    text += "bits:" + bits_text(dtype, bits) + "\n";
    return;
  }
  std::array<char, 32> digits{};
  char* end = std::to_chars(digits.begin(), digits.end(), static_cast<float>(format.to_double(bits))).ptr;
  text.append(digits.begin(), end);
  const bool integer =
      std::all_of(digits.begin(), end, [](char c) { return c == '-' || is_decimal_digit(c); });
  text += integer ? ".0\n" : "\n";
}

template <size_t kBytes>
std::string little_endian(std::span<const Bits> values) {
  std::string bytes(values.size() * kBytes, '\0');
  char* out = bytes.data();
  for (const Bits value : values) {
    for (size_t k = 0; k < kBytes; ++k) *out++ = static_cast<char>(value >> (8 * k));
  }
  return bytes;
}

}  // namespace

DumpWriter::DumpWriter(const std::filesystem::path& path, Type dtype, std::optional<ArrayShape> shape)
    : format_(format_to_write(path)), dtype_(dtype), shaped_(shape.has_value()), file_(path) {
  if (format_ == DumpFormat::npy) file_.write(npy_header(dtype, std::move(shape).value_or(ArrayShape{0})));
}

std::string DumpWriter::encode(std::span<const Bits> values) const {
  if (format_ != DumpFormat::text)
    return (width_of(dtype_) == 32   ? little_endian<4>
            : width_of(dtype_) == 16 ? little_endian<2>
                                     : little_endian<1>)(values);
  std::string text;
  for (const Bits value : values) append_line(dtype_, value, text);
  return text;
}

void DumpWriter::write_encoded(std::string_view bytes, size_t count) {
  file_.write(bytes);
  count_ += count;
}

void DumpWriter::commit() {
  if (format_ == DumpFormat::npy && !shaped_) file_.overwrite(0, npy_header(dtype_, {count_}));
  file_.commit();
}

}  // namespace ulplab::dump
