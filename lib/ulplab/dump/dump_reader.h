#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/npy_header.h"

namespace ulplab {

// Which cells of a line of text are read.
struct TextCells {
  size_t first = 0;
  bool several = false;
};

// The values of one file, as bit patterns, a piece at a time. docs/dumps.md gives the formats.
class DumpReader {
 public:
  virtual ~DumpReader() = default;

  // Fills `values` in C order and returns the count, which is short only at the end of the file. Some errors
  // are found only at the end, so no value can be trusted until a short count has been returned.
  virtual size_t read(std::span<Bits> values) = 0;

  // The number of values, where that is known before they are read.
  virtual std::optional<uint64_t> size() const { return std::nullopt; }

  // The shape, if the file is a .npy file.
  virtual std::optional<ArrayShape> shape() const { return std::nullopt; }

  virtual TextCells cells() const { return {}; }

  // Warnings about how the file was interpreted. They are complete once the whole file is read.
  virtual std::vector<std::string> warnings() const { return {}; }
};

// A file whose format is known, and whose dtype may not be yet.
class DumpFile {
 public:
  explicit DumpFile(DumpName name);

  // The dtype that its header names.
  std::optional<Type> dtype() const { return layout_.dtype; }

  // Throws if the file cannot be read without a given dtype. Text can be, as fp32.
  void check_needs_no_dtype() const;

  // If the file is a table and no column was chosen, this reads the column with a name in `usual_columns`.
  std::unique_ptr<DumpReader> read_as(Type dtype, const std::vector<std::string>& usual_columns = {}) &&;

 private:
  DumpName name_;
  InputFile file_;
  DumpFormat format_;
  ArrayLayout layout_;
};

}  // namespace ulplab
