#pragma once

#include "ulplab/meter/measure.h"

namespace ulplab {

// LayerNorm, which is a function of a row: (x - mean) / sqrt(variance + eps) * gamma + beta.
//
// An operator is built for it with the function kRowFunction and with Launch::row. measure() then scores
// seeded rows: Coverage::sample counts them, and the one range holds their values. The Result has no ULP,
// and its relative error is the absolute one over the largest exact output of its row.

inline constexpr std::string_view kRowFunction = "layernorm";

// Under any of its spellings: layer_norm, LayerNorm.
bool is_row_function(std::string_view function);

inline bool scores_rows(const Candidate& candidate) { return candidate.kernel.function.text == kRowFunction; }

// The elements that a coverage comes to. Throws if it does not suit rows.
uint64_t row_inputs(const Candidate& candidate, const Coverage& coverage);

// One pass over the rows. The result has its accuracy and its digest.
Result sweep_rows(const Candidate& candidate, const Coverage& coverage, const Execution& execution,
                  AssumedRounding rounding);

}  // namespace ulplab
