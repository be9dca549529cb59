#pragma once

#include <string>
#include <string_view>

#include "ulplab/base/text.h"
#include "ulplab/dump/dump_name.h"

namespace ulplab::dump {

// Where the values of a text file are.
struct TextLayout {
  size_t offset = 0;  // of the first line of values, in bytes
  uint64_t line = 1;  // the number of that line
  // See CellScanner.
  std::string delimiters{};
  bool spaces_separate = true;
  // Which cells of a line are read: `first_cell`, counted from 0, and unless `one_cell`, all that follow.
  size_t first_cell = 0;
  bool one_cell = false;
  size_t cells = 0;         // in a table, the most cells that a line may have
  bool whole_rows = false;  // the first line has several values
  bool bare_hex = false;
  uint64_t doubtful_title = 0;  // the line just above the values, if it was skipped but holds a value
  // The first line of values, if no title is above it and it holds only counts, or is 0, 1, 2 and so on.
  Words first_integers{};
};

// Finds the layout from the `start` of a file, which must end with a whole cell. Throws if it is ambiguous.
TextLayout find_text_layout(std::string_view start, const DumpName& name, const Words& usual_columns);

}  // namespace ulplab::dump
