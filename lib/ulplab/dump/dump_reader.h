#pragma once

#include <memory>
#include <optional>
#include <span>

#include "ulplab/base/text.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/npy_header.h"

namespace ulplab::dump {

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
  virtual Words warnings() const { return {}; }
};

// Reads the elements of a raw or .npy file. `layout.dtype` must be set. An array in Fortran order is turned
// into C order `slab_bytes` at a time.
std::unique_ptr<DumpReader> read_array(InputFile file, ArrayLayout layout, size_t slab_bytes = 32U << 20U);

// A text file is read this many bytes at a time. The first piece must reach the values, and no cell or
// comment may be longer than a piece.
inline constexpr size_t kTextPiece = size_t{256} * 1024;

std::unique_ptr<DumpReader> read_text(InputFile file, const DumpName& name, Type dtype,
                                      const Words& usual_columns);

// A file whose format is known, and whose dtype may not be yet.
class DumpFile {
 public:
  explicit DumpFile(DumpName name);

  // The dtype that its header names.
  std::optional<Type> dtype() const { return layout_.dtype; }

  // Throws if the file cannot be read without a given dtype. Text can be, as fp32.
  void check_needs_no_dtype() const;

  // If the file is a table and no column was chosen, this reads the column with a name in `usual_columns`.
  std::unique_ptr<DumpReader> read_as(Type dtype, const Words& usual_columns = {}) &&;

 private:
  DumpName name_;
  InputFile file_;
  DumpFormat format_;
  ArrayLayout layout_;
};

}  // namespace ulplab::dump
