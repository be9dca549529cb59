#pragma once

#include "ulplab/ir/program.h"

namespace ulplab::ir {

// The estimate of 1/x (Op::rec) or 1/sqrt(x) (Op::rsq) that a table gives: the function at the middle of
// x's cell, rounded to the table's output bits and then to the format. Subnormal inputs are normalised.
Bits estimate(Op op, TableShape shape, Format format, Bits x);

// The table's worst relative error.
double estimate_error(Op op, TableShape shape);

}  // namespace ulplab::ir
