#pragma once

#include "ulplab/kernels/kernel.h"
#include "ulplab/language/source.h"

namespace ulplab {

// The kernel as a .ulp file that, in this dtype on this target, lowers to the same instructions in the same
// order. `names` gives the inputs' names, and may give those of instructions. The places of the result are
// lines, with no column.
Source print_kernel(const Kernel& kernel, const Source& names, const Target& target, Type dtype);

}  // namespace ulplab
