#pragma once

#include <span>

#include "ulplab/ascendc/core/outcome.h"
#include "ulplab/ascendc/core/plan.h"

namespace ulplab::ascendc {

// The calls that make one output, as a program whose steps have their call's position as their origin.
// `history` is of a launch in which every element has this input. The program is empty if the output cannot
// be followed, as when it passes through a reduction or through the operator's own scalar arithmetic.
lower::Lowered element_program(const Plan& plan, ir::AssumedRounding rounding, std::span<const Event> history,
                               std::span<const Bits> input, Bits output);

}  // namespace ulplab::ascendc
