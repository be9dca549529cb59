#pragma once

#include "ulplab/evolve/palette.h"
#include "ulplab/evolve/points.h"

namespace ulplab::evolve {

// How errors are counted.
struct Standard {
  double limit = 1;       // the share of the budget that passes
  double caution = 0.85;  // the share of their worst case that rounding errors are taken to add up to
  double peak = 0.15;     // the weight of the worst point in the loss
  double cap = 0x1p12;    // what a fault counts as, and the most that any error does
};

// Errors are in units of the limit, so that 1 just passes.
struct Score {
  double loss = 1e9;  // in bits: the mean log of the errors, and a little of the largest
  double worst = 1e9;
  double worst_number = 0;  // among the points that have no fault
  int faults = 0;
};

// The rows of one run of a sketch.
//
// A sample's actual errors say little of the worst among billions of inputs. So a run also goes backward
// through the sketch, for the result's slope in each value. That splits the error into a smooth part, which
// constants can mend, and the most that the roundings could add, with assumed instructions going either way.
struct Run {
  std::vector<Row> values, slips, slopes;  // for each node; a slip is what its rounding added
  Row smooth, noise;                       // the two parts of the error
  Row error, loss;
  uint64_t work = 0;  // the nodes that all runs so far have computed
};

// Computes the values alone. They have the target's bits, unless one lies within 2^-45 of a tie.
void run_forward(const Sketch& sketch, const Palette& palette, const Sample& sample, Run& run);

Score run_and_score(const Sketch& sketch, const Palette& palette, const Sample& sample,
                    const Standard& standard, Run& run);

}  // namespace ulplab::evolve
