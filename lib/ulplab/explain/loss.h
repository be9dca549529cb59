#pragma once

#include <optional>
#include <span>

#include "ulplab/explain/explain.h"
#include "ulplab/explain/runs.h"

namespace ulplab::explain {

// The step that loses a result which is lost, if one step does. `turning_point` is the step whose rounding
// makes the result a fault for good, or -1.
std::optional<Loss> find_loss(const Runs& runs, std::span<const TracedStep> steps, int turning_point);

}  // namespace ulplab::explain
