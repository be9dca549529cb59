#pragma once

#include "ulplab/experiment/answered.h"
#include "ulplab/render/document.h"

namespace ulplab::experiment {

// Every result of the question, with its part in the answer.
render::Table results_table(const Answered& question);

// One of the plots that a question can name, of the results that are in focus and their baselines.
render::Plot plot_named(const std::string& name, const Answered& question,
                        const std::vector<Condition>& focus = {});

}  // namespace ulplab::experiment
