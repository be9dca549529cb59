#pragma once

#include <optional>
#include <span>

#include "ulplab/explain/explain.h"
#include "ulplab/explain/runs.h"

namespace ulplab::explain {

// Finds the step to blame for a wrong result, if there is a single one. `turning_point` is the step after
// whose rounding the result stays a fault, or -1.
std::optional<Loss> find_loss(const Runs& runs, std::span<const TracedStep> steps, int turning_point);

}  // namespace ulplab::explain
