#pragma once

#include "ulplab/explain/explain.h"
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

// A float that integer arithmetic builds with an exponent field outside that of the normal numbers.
struct Wrap {
  int step = -1;              // the integer instruction
  int reinterpretation = -1;  // the step that reads it as a float
  double field = 0;
  BigFloat meant;  // the float, had the field no bounds
};

// Some are on purpose, such as a field of 0 for a zero.
std::vector<Wrap> wraps_in(const lower::Lowered& program, const Run& run);

// Finds the step to blame for a wrong result, if there is a single one. `turning_point` is the step after
// whose rounding the result stays a fault, or -1.
std::optional<Loss> find_loss(const Runs& runs, std::span<const TracedStep> steps, int turning_point);

}  // namespace ulplab::explain
