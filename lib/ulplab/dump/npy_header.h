#pragma once

#include "ulplab/dump/array_layout.h"
#include "ulplab/dump/input_file.h"

namespace ulplab::dump {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Reads the header, and leaves the file at the first element.
ArrayLayout read_npy_header(InputFile& file);

// The header's length is the same for every one-axis shape, so a writer can fill in the count afterwards.
std::string npy_header(Type dtype, const ArrayShape& shape);

}  // namespace ulplab::dump
