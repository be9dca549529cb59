#pragma once

#include "ulplab/optimizer/optimize.h"

namespace ulplab::optimizer {

// What the user's subject gives a search.
struct Brief {
  meter::Candidate example;  // has the function, the inputs' names and the options
  std::optional<meter::Candidate> start{};
  std::vector<meter::Candidate> others{};  // the variants of a named built-in that choose() finds good
};

// Throws on every mistake in the arguments.
Brief brief_of(std::string_view subject, const meter::KernelOptions& options,
               const search::Constraints& constraints, const Settings& settings,
               const search::SearchExecution& execution);

}  // namespace ulplab::optimizer
