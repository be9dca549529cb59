#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/dump/dump_name.h"

namespace ulplab {

// Where the values of a text file are.
struct TextLayout {
  size_t offset = 0;  // of the first line of values, in bytes
  uint64_t line = 1;  // and its number
  // See CellScanner.
  std::string delimiters{};
  bool spaces_separate = true;
  // The cells of each line that are read, from 0: one, or all from `first_cell` on.
  size_t first_cell = 0;
  bool one_cell = false;
  size_t cells = 0;         // in a table: how many a line has at most
  bool whole_rows = false;  // the first line has several values
  bool bare_hex = false;
  uint64_t doubtful_title = 0;  // the number of a skipped line, just above the values, that holds one
};

// From the start of a file, cut after a whole cell. Throws where there is more than one way to read it.
TextLayout find_text_layout(std::string_view start, const DumpName& name,
                            const std::vector<std::string>& usual_columns);

}  // namespace ulplab
