#pragma once

#include "ulplab/dump/dump_reader.h"

namespace ulplab {

// A text file is read this many bytes at a time. The first piece must reach the values, and no cell or
// comment may be longer than a piece.
inline constexpr size_t kTextPiece = size_t{256} * 1024;

std::unique_ptr<DumpReader> read_text(InputFile file, const DumpName& name, Type dtype,
                                      const std::vector<std::string>& usual_columns);

}  // namespace ulplab
