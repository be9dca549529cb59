#pragma once

#include "ulplab/optimizer/optimize.h"
#include "ulplab/optimizer/verifier.h"

namespace ulplab::optimizer {

// Sets the outcome's front, and its closest kernel if it has no best, from kernels that the search met.
// `as_file` reads a kernel's text.
void draw_front(Outcome& outcome, std::vector<meter::Candidate> candidates, const Verifier& verifier,
                const std::function<meter::Candidate(const std::string&)>& as_file);

}  // namespace ulplab::optimizer
