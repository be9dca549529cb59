#pragma once

#include <span>

#include "ulplab/sim/plan.h"

namespace ulplab {

// Runs the moves over kBlockLanes lanes of each slot, with the best vector instructions that the host has.
void run_moves(std::span<const Move> moves, Bits* const* slots);

// Whether those have a fused multiply-add.
bool host_fuses();

}  // namespace ulplab
