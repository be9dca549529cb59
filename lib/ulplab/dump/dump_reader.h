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

  // Fills `values`, in C order, and comes short only at the end. Some mistakes show only there, so nothing
  // that it gave can be trusted until it has come short.
  virtual size_t read(std::span<Bits> values) = 0;

  // The number of values, where that is known before they are read.
  virtual std::optional<uint64_t> size() const { return std::nullopt; }

  // That of a .npy file.
  virtual std::optional<ArrayShape> shape() const { return std::nullopt; }

  virtual TextCells cells() const { return {}; }

  // Once it is read: what a user should know of how it was taken.
  virtual std::vector<std::string> warnings() const { return {}; }
};

// A file whose format is known, and whose dtype may not be yet.
class DumpFile {
 public:
  explicit DumpFile(DumpName name);

  // The dtype that its header names.
  std::optional<Type> dtype() const { return layout_.dtype; }

  // Throws if it cannot be read without a dtype. Text can, as fp32.
  void check_needs_no_dtype() const;

  // Of a table in which no column was chosen, it reads the one with any of the `usual_columns` names.
  std::unique_ptr<DumpReader> read_as(Type dtype, const std::vector<std::string>& usual_columns = {}) &&;

 private:
  DumpName name_;
  InputFile file_;
  DumpFormat format_;
  ArrayLayout layout_;
};

}  // namespace ulplab
