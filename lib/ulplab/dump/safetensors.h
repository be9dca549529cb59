#pragma once

#include "ulplab/dump/array_layout.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/dump/input_file.h"

namespace ulplab::dump {

// Whether a file starts with the length of a header, and then a JSON object with the keys of that format.
bool starts_as_safetensors(std::string_view start);

// Reads the header, and replaces `file` by the elements of the tensor that `name` chooses.
ArrayLayout open_safetensor(InputFile& file, const DumpName& name);

}  // namespace ulplab::dump
