#pragma once

#include <span>

#include "ulplab/base/output_file.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/npy_header.h"

namespace ulplab::dump {

// Writes values in the format that the path's extension names, whole or not at all. Every format keeps every
// bit.
class DumpWriter {
 public:
  // A .npy file gets `shape`, or one axis if none is given.
  DumpWriter(const std::filesystem::path& path, Type dtype, std::optional<ArrayShape> shape = std::nullopt);

  void write(std::span<const Bits> values) { write_encoded(encode(values), values.size()); }

  // The two steps of write(). Any thread may call encode().
  std::string encode(std::span<const Bits> values) const;
  void write_encoded(std::string_view bytes, size_t count);

  uint64_t count() const { return count_; }

  void commit();

 private:
  DumpFormat format_;
  Type dtype_;
  bool shaped_;
  OutputFile file_;
  uint64_t count_ = 0;
};

}  // namespace ulplab::dump
