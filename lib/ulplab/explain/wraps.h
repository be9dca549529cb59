#pragma once

#include <vector>

#include "ulplab/explain/exact_machine.h"

namespace ulplab::explain {

// A float that integer arithmetic builds with an exponent field outside that of the normal numbers.
struct Wrap {
  int step = -1;              // the integer instruction
  int reinterpretation = -1;  // the step that reads it as a float
  double field = 0;
  BigFloat meant;  // the float, had the field no bounds
};

// Some are on purpose, such as a field of 0 for a zero.
std::vector<Wrap> wraps_in(const lower::Lowered& program, const Run& run);

}  // namespace ulplab::explain
