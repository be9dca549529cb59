#include "support/dumps.h"

#include <fmt/core.h>

#include <array>
#include <numeric>

#include "ulplab/dump/dump_set.h"

namespace ulplab::test {

std::string raw_bytes(const Patterns& patterns, size_t width, bool big_endian) {
  std::string bytes;
  for (const Bits pattern : patterns) {
    for (size_t k = 0; k < width; ++k)
      bytes += static_cast<char>(pattern >> (8 * (big_endian ? width - 1 - k : k)));
  }
  return bytes;
}

std::string npy_bytes(std::string_view descr, std::string_view shape, std::string_view data,
                      bool fortran_order, int version) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", descr,
                                   fortran_order ? "True" : "False", shape);
  const size_t length_bytes = version == 1 ? 2 : 4;
  while ((8 + length_bytes + header.size() + 1) % 64 != 0) header += ' ';
  header += '\n';
  return "\x93NUMPY" + raw_bytes({static_cast<Bits>(version)}) +
         raw_bytes({static_cast<Bits>(header.size())}, length_bytes) + header + std::string(data);
}

Patterns every_16_bit_pattern() {
  Patterns patterns(size_t{1} << 16U);
  std::iota(patterns.begin(), patterns.end(), 0);
  return patterns;
}

Patterns read_dump(std::string_view name, std::optional<Type> dtype, std::vector<std::string>* warnings) {
  dump::DumpSet dumps({}, dump::parse_dump_name(name), dtype);
  Patterns all;
  std::array<Bits, 7> piece{};
  for (size_t count = piece.size(); count == piece.size();) {
    count = dumps.read(0, piece);
    all.insert(all.end(), piece.begin(), piece.begin() + count);
  }
  dumps.finish();
  if (warnings != nullptr) *warnings = dumps.warnings();
  return all;
}

}  // namespace ulplab::test
