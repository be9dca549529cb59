#pragma once

#include <optional>

#include "ulplab/exec/machine.h"

namespace ulplab::exec {

// Runs a program with reductions on whole rows, one step at a time. It holds scratch space: copy it for each
// thread.
class RowMachine {
 public:
  explicit RowMachine(lower::Lowered program, bool mpfr_only = false);

  // The inputs are whole rows. `result` is as long, or has one value a row if the program's result has.
  void run(const Columns& inputs, std::span<Bits> result);

 private:
  using Column = AlignedVector<Bits>;

  void run_step(size_t index, const Columns& inputs);
  // A step's values, repeated if it has fewer than `count`.
  std::span<const Bits> values_of(int index, size_t count, Column& scratch) const;

  lower::Lowered program_;
  std::vector<std::optional<Machine>> machines_;  // for each step that is neither a leaf nor a reduction
  std::vector<size_t> last_use_;
  std::vector<Column> values_;
  std::vector<Column> spare_;
  std::array<Column, 3> repeated_;
};

}  // namespace ulplab::exec
