#pragma once

#include "ulplab/meter/candidate.h"

namespace ulplab::meter {

// What `run` computes outputs with, on one thread. With the coverage's `at_bounds`, each output is the worst
// of the three that assumed instructions give when they round to nearest, toward zero and away from zero. A
// fault is worse than any error, and a tie goes to the earliest of the three, as in `explain`.
score::Runner output_runner(const Candidate& candidate, const Coverage& coverage);

}  // namespace ulplab::meter
