#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/dump/dump_file.h"

namespace ulplab::test {

// A path to these bytes, good until the next call.
inline std::string file_holding(std::string_view bytes) {
  static const int kDescriptor = memfd_create("dump", 0);
  if (ftruncate(kDescriptor, 0) != 0 ||
      pwrite(kDescriptor, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    std::abort();
  return "/proc/self/fd/" + std::to_string(kDescriptor);
}

// A reader must give patterns of its dtype, as many as it promised, or else refuse in one printable line.
template <class Open>
void read_or_refuse(Type dtype, Open open) {
  try {
    const std::unique_ptr<dump::DumpReader> reader = open();
    std::vector<Bits> piece(5);
    uint64_t total = 0;
    while (piece.size() == 5) {
      piece.resize(reader->read(piece));
      total += piece.size();
      for (const uint64_t bits : piece) {
        if (bits >> width_of(dtype) != 0) std::abort();
      }
    }
    if (reader->size().value_or(total) != total) std::abort();
    for (const std::string& warning : reader->doubts().warnings) {
      if (printable(warning) != warning) std::abort();
    }
  } catch (const Error& error) {
    if (printable(error.what()) != error.what()) std::abort();
  }
}

// Reads a file whole, and by the name of a part, in each dtype. One that lacks the `mark` of the format under
// test is skipped.
inline void read_or_refuse_parts(std::string_view bytes, std::string_view mark, const char* name) {
  if (bytes.find(mark) == std::string_view::npos) return;
  const std::string path = file_holding(bytes);
  for (const char* part : {"", name}) {
    for (const Type dtype : float_types())
      read_or_refuse(dtype, [&] { return dump::DumpFile({path, part}).read_as(dtype); });
  }
}

}  // namespace ulplab::test
