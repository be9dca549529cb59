#pragma once

#include "ulplab/meter/result.h"

namespace ulplab::gate {

// One line for each instruction, as in "Mul fp32 (145 cycles)". Operands are left out, because one new
// instruction would rename all the later ones. An operator gives the calls behind one of its outputs.
Words instructions_of(const meter::Result& result);

// The lines that were removed ("- ") or added ("+ "), among a few that stayed ("  "). A line "..." stands for
// the others. It is empty if the two lists are the same.
Words diff_of(const Words& before, const Words& after);

}  // namespace ulplab::gate
