#include "ulplab/base/file.h"

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "ulplab/base/error.h"

namespace ulplab::inline base {

std::filesystem::file_status status_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::status(path, ignored);
}

std::optional<std::endian> utf16_order(std::string_view start) {
  if (start.starts_with("\xfe\xff")) return std::endian::big;
  return start.starts_with("\xff\xfe") ? std::optional(std::endian::little) : std::nullopt;
}

std::string utf8_of_utf16(std::string_view bytes, std::endian order) {
  const size_t high = order == std::endian::big ? 0 : 1;
  const auto byte = [&](size_t i) { return static_cast<unsigned char>(bytes[i]); };
  std::u16string units(bytes.size() / 2, u'\0');
  for (size_t i = 0; i < units.size(); ++i)
    units[i] = static_cast<char16_t>(byte(2 * i + high) * 256 + byte(2 * i + 1 - high));
  return boost::locale::conv::utf_to_utf<char>(units);
}

std::string read_text_file(const std::filesystem::path& path, std::string_view what, size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  std::array<char, 16384> piece{};
  while (file && bytes.size() <= most_bytes) {
    file.read(piece.data(), piece.size());
    bytes.append(piece.data(), file.gcount());
  }
  if (!file.is_open() || file.bad())
    fail("cannot read {} {}: {}", what, in_quotes(path.string()), std::generic_category().message(errno));
  if (bytes.size() > most_bytes)
    fail("{} {} is larger than the limit of {} KiB", what, in_quotes(path.string()), most_bytes / 1024);
  if (const auto order = utf16_order(bytes)) return utf8_of_utf16(bytes.substr(2), *order);
  return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace ulplab::inline base
