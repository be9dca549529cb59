#pragma once

#include "ulplab/search/choose.h"
#include "ulplab/search/space.h"

namespace ulplab::search {

// choose() for a function of rows. A winner has no fault in any family, and the front ends with it.
Choice choose_over_rows(const SearchSpace& space, const meter::KernelOptions& options,
                        const Constraints& constraints, const SearchExecution& execution);

}  // namespace ulplab::search
