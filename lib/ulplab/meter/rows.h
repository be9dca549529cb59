#pragma once

#include "ulplab/meter/result.h"
#include "ulplab/score/execution.h"

// A candidate with a function of rows is scored on seeded rows. Coverage::sample counts them, and the one
// range holds their values. The result has no ULP, and its relative error is the absolute error over the
// largest exact output of the row.

namespace ulplab::meter {

// The number of elements that a coverage comes to. Throws if the coverage does not suit rows.
uint64_t row_inputs(const Candidate& candidate, const Coverage& coverage);

// One pass over the rows. The result has its accuracy and its digest.
Result sweep_rows(const Candidate& candidate, const Coverage& coverage, const score::Execution& execution,
                  ir::AssumedRounding rounding);

// Throws if the candidate's function is one of rows.
void refuse_rows(const Candidate& candidate);

}  // namespace ulplab::meter
