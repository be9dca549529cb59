#pragma once

#include <vector>

#include "ulplab/fit/real.h"

namespace ulplab::fit {

struct LowestMaximum {
  Real height;
  Reals weights;                // one for each direction
  std::vector<size_t> binding;  // the entries that hold the maximum up
  bool optimal = false;         // false if the method ran out of steps
};

// Finds the weights for which the largest entry of start + sum(weight * direction) is least. This is a linear
// program, and the simplex method solves it.
LowestMaximum lowest_maximum(const Reals& start, const std::vector<Reals>& directions);

}  // namespace ulplab::fit
