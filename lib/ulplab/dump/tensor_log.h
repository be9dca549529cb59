#pragma once

#include "ulplab/dump/dump_reader.h"

namespace ulplab::dump {

// Ascend C's DumpTensor prints a line that holds this, and then the values of one block.
inline constexpr std::string_view kLogHeading = "DumpTensor: desc=";

// Reads the blocks of one desc in a program's output, and sets `type` to theirs. `name` chooses the desc
// where there are several.
std::unique_ptr<DumpReader> read_tensor_log(InputFile file, const DumpName& name, StoredType& type);

}  // namespace ulplab::dump
