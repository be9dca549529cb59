#pragma once

#include <vector>

#include "ulplab/score/axis.h"
#include "ulplab/score/verdict.h"

namespace ulplab::score {

// The inputs that a sample always includes. Some may be off the axes, and some repeat.
//
// For one input: zeros, infinities, NaNs, every power of two, the ends of the range, each point where the
// function overflows, turns subnormal or underflows, and the neighbours of all those. For two: a grid of
// such values, and equal and adjacent significands wherever a quotient is about to overflow or underflow.
// For more: a coarser grid. `format` is that of the inputs.
std::vector<Input> edge_inputs(Format format, const std::vector<Axis>& axes,
                               const exact::Expression& function, std::optional<Format> result = {});

}  // namespace ulplab::score
