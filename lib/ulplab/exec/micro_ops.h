#pragma once

#include <span>

#include "ulplab/exec/plan.h"

namespace ulplab {

// Runs the moves over at least `lanes` of each slot's kBlockLanes lanes, with the host's best instructions.
void run_micro_ops(std::span<const MicroOp> micro_ops, Bits* const* slots, size_t lanes);

// Whether those have a fused multiply-add.
bool host_fuses();

}  // namespace ulplab
