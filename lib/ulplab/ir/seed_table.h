#pragma once

#include "ulplab/ir/program.h"

namespace ulplab::ir {

// A table whose entries lie on a few straight lines, which share its cells equally. Cell j of a line has the
// entry floor((base - slope * j) / 2^shift), in units of the last output bit. The lines of a root's table
// cover [1, 2) and then [2, 4).
struct Segments {
  using Lines = std::vector<std::array<int64_t, 2>>;  // the base and the slope

  Lines lines;
  int shift = 0;
  bool exact_at_powers = false;  // of 2, or for the root of 4

  auto operator<=>(const Segments&) const = default;
};

// The estimate of 1/x (Op::rec) or 1/sqrt(x) (Op::rsq) that a table gives: the function at the middle of
// x's cell, rounded to the table's output bits and then to the format. With segments, the entry is theirs.
// Subnormal inputs are normalised.
Bits estimate(Op op, TableShape shape, Format format, Bits x, const Segments* segments = nullptr);

// The table's worst relative error.
double estimate_error(Op op, TableShape shape, const Segments* segments = nullptr);

}  // namespace ulplab::ir
