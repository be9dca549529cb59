#pragma once

#include <memory>
#include <optional>
#include <span>

#include "ulplab/dump/array_layout.h"
#include "ulplab/dump/doubts.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/input_file.h"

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

  // The shape, if the file's header gives one.
  virtual std::optional<ArrayShape> shape() const { return std::nullopt; }

  // Nothing unless the file is plain text.
  virtual std::optional<TextCells> cells() const { return std::nullopt; }

  // They are complete once the whole file is read.
  virtual Doubts doubts() const { return {}; }
};

// Reads the elements of a binary array, which are of `dtype`, its bit patterns, or its values in another
// type. An array in Fortran order is turned into C order `slab_bytes` at a time.
std::unique_ptr<DumpReader> read_array(InputFile file, ArrayLayout layout, Type dtype,
                                       size_t slab_bytes = 32U << 20U);

// A text file is read this many bytes at a time. The first piece must reach the values, and no cell or
// comment may be longer than a piece.
inline constexpr size_t kTextPiece = size_t{256} * 1024;

// What a file is read for.
struct Purpose {
  Words usual_columns{};  // in a table of which no column was chosen, the one with such a name is read
  bool is_input = false;  // so a few short decimals may be meant as they are written
  bool rounds = false;    // so an array of any float type is rounded to the dtype, and not refused
};

// `file` comes from InputFile::as_text().
std::unique_ptr<DumpReader> read_text(InputFile file, const DumpName& name, Type dtype,
                                      const Purpose& purpose);

}  // namespace ulplab::dump
