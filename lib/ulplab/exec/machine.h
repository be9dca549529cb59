#pragma once

#include <span>

#include "ulplab/base/aligned.h"
#include "ulplab/exec/folding.h"

namespace ulplab::exec {

// Runs a lowered program on blocks of inputs, with the bits of the scalar semantics. A machine holds scratch
// space: copy it for each thread.
class Machine {
 public:
  // With `mpfr_only`, Exp and Ln come from MPFR in every lane, and nothing is folded.
  explicit Machine(const lower::Lowered& program, bool mpfr_only = false);

  // `result` is as long as the inputs, and overlaps none.
  void run(const Columns& inputs, std::span<Bits> result);

  // For short runs: fill each input's first `lanes` (at most kBlockLanes), then run
  // them and read the result. The caller holds a DefaultFloatEnvironment.
  Bits* input(int index) { return own(index); }
  const Bits* run_lanes(size_t lanes);

 private:
  Bits* own(int slot) { return storage_.data() + slot * kBlockLanes; }
  void fold_for(const Columns& inputs);
  void load(std::vector<Fold> folds);
  void use_own_slots();
  void run_stages(size_t lanes);

  bool may_fold_;
  LaneGraph graph_;
  std::vector<Fold> folds_;  // that `code_` has; none if it serves every input
  MachineCode code_;
  AlignedVector<Bits> storage_;
  std::vector<Bits*> slots_;
};

}  // namespace ulplab::exec
