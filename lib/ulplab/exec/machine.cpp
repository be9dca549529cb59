#include "ulplab/exec/machine.h"

#include "ulplab/base/simd.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::exec {

Machine::Machine(const lower::Lowered& program, bool mpfr_only) {
  const DefaultFloatEnvironment environment;
  code_ = machine_code_of(program, {host_fuses(), mpfr_only});
  storage_.resize(code_.slots * kBlockLanes);
  slots_.resize(code_.slots);
  for (const auto& [slot, bits] : code_.filled) std::fill_n(own(slot), kBlockLanes, bits);
}

void Machine::run(const Columns& inputs, std::span<Bits> result) {
  const DefaultFloatEnvironment environment;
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
    if (stage.block_op) run_block_op(*stage.block_op, slots_.data(), lanes);
  }
}

}  // namespace ulplab::exec
