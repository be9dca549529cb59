#pragma once

#include "ulplab/dump/dump_reader.h"

namespace ulplab {

// An array in Fortran order is turned into C order this many bytes at a time.
inline constexpr size_t kSlabBytes = size_t{32} << 20U;

// Reads the elements of a raw or .npy file. `layout.dtype` must be set.
std::unique_ptr<DumpReader> read_array(InputFile file, ArrayLayout layout, size_t slab_bytes = kSlabBytes);

}  // namespace ulplab
