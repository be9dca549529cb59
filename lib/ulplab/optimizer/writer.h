#pragma once

#include "ulplab/evolve/palette.h"
#include "ulplab/optimizer/brief.h"

namespace ulplab::optimizer {

// A sketch as a kernel for the brief's function. A sketch that has the start's instructions keeps their order
// and names. Any other is arranged to be read: each value that is used twice gets a short name, and the rest
// nest.
meter::Candidate candidate_of(const evolve::Sketch& sketch, const evolve::Palette& palette,
                              const Brief& brief);

// The candidate as a .ulp file with no comments.
std::string text_of(const meter::Candidate& candidate);

}  // namespace ulplab::optimizer
