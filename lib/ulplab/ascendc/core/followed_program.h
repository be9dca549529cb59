#pragma once

#include <optional>

#include "ulplab/ascendc/core/plan.h"

namespace ulplab::ascendc {

// The one program that gives every output of the operator from its own inputs, if a Follower can prove that
// there is one. What the operator works out from constants alone is a constant in it, so it holds for one
// rounding. It starts a process, as Forked does.
std::optional<lower::Lowered> followed_program(const Plan& plan, ir::AssumedRounding rounding);

}  // namespace ulplab::ascendc
