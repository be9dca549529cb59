#pragma once

#include "ulplab/exec/plan.h"

namespace ulplab {

// Runs a call over a multiple of kWidestVector lanes. Its result's slot is none of its operands'.
void run_call(const Call& call, Bits* const* slots, size_t lanes);

}  // namespace ulplab
