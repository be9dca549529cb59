#pragma once

#include "ulplab/experiment/answered.h"
#include "ulplab/render/grid.h"

namespace ulplab::experiment {

// The answer of each group that is in focus, by function, dtype and target. Nothing where there is just one.
std::optional<render::Grid> verdict_grid(const Answered& question, const std::vector<Condition>& focus = {});

// One grid for all the questions, where they ask for the least of the same field, each of other functions,
// dtypes or targets.
std::optional<render::Grid> overview_grid(const std::vector<Answered>& questions);

}  // namespace ulplab::experiment
