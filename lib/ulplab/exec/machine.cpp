#include "ulplab/exec/machine.h"

#include "ulplab/base/simd.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::exec {

Machine::Machine(const lower::Lowered& program, bool mpfr_only) : may_fold_(!mpfr_only) {
  const DefaultFloatEnvironment environment;
  graph_ = to_lanes(program, {host_fuses(), mpfr_only});
  load({});
}

void Machine::load(std::vector<Fold> folds) {
  folds_ = std::move(folds);
  code_ = machine_code_of(folds_.empty() ? graph_ : folded(graph_, folds_));
  storage_.resize(std::max(storage_.size(), code_.slots * kBlockLanes));
  slots_.resize(code_.slots);
  for (const auto& [slot, bits] : code_.filled) std::fill_n(own(slot), kBlockLanes, bits);
}

// Folding pays for a long run in which some input keeps its binade.
void Machine::fold_for(const Columns& inputs) {
  constexpr size_t kShortestFolded = 4096;
  InputRanges ranges;
  for (size_t k = 0; k < inputs.size() && may_fold_; ++k) {
    const std::span<const Bits> input = inputs[k];
    if (input.size() < kShortestFolded || (input.front() ^ input.back()) >= kFp32.min_normal()) continue;
    ranges[k] = k == 0 && inputs.consecutive ? PatternRange{input.front(), input.back()} : range_of(input);
  }
  std::vector<Fold> folds = ranges != InputRanges{} ? find_folds(graph_, ranges) : std::vector<Fold>();
  if (folds != folds_) load(std::move(folds));
}

void Machine::run(const Columns& inputs, std::span<Bits> result) {
  const DefaultFloatEnvironment environment;
  fold_for(inputs);
  use_own_slots();
  for (size_t at = 0; at < result.size(); at += kBlockLanes) {
    // A whole block runs where it is. The inputs' slots are only read.
    const size_t count = std::min(kBlockLanes, result.size() - at);
    const bool whole = count == kBlockLanes;
    for (int slot = 0; slot < kMostOperands; ++slot) {
      const std::span<const Bits> input = inputs[slot];
      if (input.empty()) continue;
      slots_[slot] = whole ? const_cast<Bits*>(&input[at]) : own(slot);
      if (!whole) std::fill(std::copy_n(&input[at], count, own(slot)), own(slot) + kBlockLanes, input[at]);
    }
    slots_[MachineCode::kResultSlot] = whole ? &result[at] : own(MachineCode::kResultSlot);
    run_stages(kBlockLanes);
    if (!whole) std::copy_n(own(MachineCode::kResultSlot), count, &result[at]);
  }
}

const Bits* Machine::run_lanes(size_t lanes) {
  if (!folds_.empty()) load({});
  use_own_slots();
  run_stages((lanes + kWidestVector - 1) / kWidestVector * kWidestVector);
  return own(MachineCode::kResultSlot);
}

void Machine::use_own_slots() {
  for (int slot = 0; slot < code_.slots; ++slot) slots_[slot] = own(slot);
}

void Machine::run_stages(size_t lanes) {
  for (const Stage& stage : code_.stages) {
    if (!stage.micro_ops.empty()) run_micro_ops(stage.micro_ops, slots_.data(), lanes);
    if (!stage.block_op) continue;
    const auto operand = [&](size_t k) { return slots_[stage.operands[stage.operands[k] >= 0 ? k : 0]]; };
    run_block_op(*stage.block_op, {operand(0), operand(1), operand(2)}, slots_[stage.result], lanes);
  }
}

}  // namespace ulplab::exec
