#pragma once

#include <span>
#include <string>
#include "ulplab/ir/program.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/language/source.h"

namespace ulplab::language {

// The kernel as a .ulp file that, in this dtype on this target, lowers to the same instructions in the same
// order. `names` gives the inputs' names, and may give those of instructions. The places of the result are
// lines, with no column.
Source print_kernel(const kernels::Kernel& kernel, const Source& names, const target::Target& target,
                    Type dtype);

// What a person might call an instruction's value, from the idiom that it ends. `names` holds those of
// earlier instructions, and is empty for the ones that have none.
std::string suggest_name(const ir::Program& program, int index, std::span<const std::string> names);

}  // namespace ulplab::language
