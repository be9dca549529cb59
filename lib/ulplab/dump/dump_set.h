#pragma once

#include "ulplab/dump/dump_reader.h"

namespace ulplab {

// Files that hold one value each of the same elements: one or two inputs, and perhaps what a device gave.
class DumpSet {
 public:
  // Without a `dtype` it takes that of a .npy header, and fp32 if all are text. Throws on what shows before
  // the values are read.
  DumpSet(const std::vector<DumpName>& inputs, const std::optional<DumpName>& got, std::optional<Type> dtype);

  Type dtype() const { return dtype_; }
  size_t files() const { return readers_.size(); }

  // The number of elements, and their shape, if a file gives it.
  std::optional<uint64_t> size() const;
  std::optional<ArrayShape> shape() const;

  // As DumpReader::read(). The inputs are first. Different files may be read at once.
  size_t read(size_t file, std::span<Bits> values);

  // Reads what is left, and throws unless all had as many values, and some. Returns that number.
  uint64_t finish();

  std::vector<std::string> warnings() const;

 private:
  void check_sizes_agree(const std::vector<std::optional<uint64_t>>& sizes) const;
  void check_not_transposed() const;
  void check_differs_from_output(size_t input);

  std::vector<DumpName> names_;
  Type dtype_ = Type::fp32;
  std::vector<std::unique_ptr<DumpReader>> readers_;
  std::vector<uint64_t> counts_;
  std::vector<std::string> warnings_;
};

}  // namespace ulplab
