#pragma once

#include "ulplab/explain/runs.h"

namespace ulplab::explain {

// How an error that one step makes grows on its way to the result.
struct Growth {
  double gain = 1;        // of the relative error
  int cancellation = -1;  // the sum that does most of that, if a sum does
  double cancelled_bits = 0;
};

// The two runs first differ at `source`, and `clean` is the one without its error.
Growth growth_of(const Runs& runs, const Run& clean, const Run& perturbed, int source);

}  // namespace ulplab::explain
