#pragma once

#include <span>
#include <vector>

#include "ulplab/ascendc/core/action.h"
#include "ulplab/ascendc/core/outcome.h"

namespace ulplab::ascendc {

Event event_of(const Action& action);

// The actions that these bytes come from, in order.
std::vector<Event> history_of(const Range& bytes, std::span<const Action> actions);

}  // namespace ulplab::ascendc
