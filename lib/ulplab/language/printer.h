#pragma once

#include "ulplab/kernels/kernel.h"
#include "ulplab/language/source.h"

namespace ulplab::language {

// The kernel as a .ulp file that, in this dtype on this target, lowers to the same instructions in the same
// order. `names` gives the inputs' names, and may give those of instructions. The places of the result are
// lines, with no column.
Source print_kernel(const kernels::Kernel& kernel, const Source& names, const target::Target& target,
                    Type dtype);

}  // namespace ulplab::language
