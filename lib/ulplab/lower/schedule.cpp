#include "ulplab/lower/schedule.h"

namespace ulplab::lower {

int64_t elements_in_iteration(const Lowered& program, const Target& target) {
  int widest = 8;
  for (const Step& step : program.steps) widest = std::max(widest, width_of(step.type));
  // An in-order unit has lanes of 32 bits, whatever they hold.
  if (target.cost_model.value == target::CostModel::in_order) widest = 32;
  return static_cast<int64_t>(target.repeat_bytes.value) * 8 / widest;
}

double issue_cycles(const Step& step, const Target& target) {
  if (target.cost_model.value != target::CostModel::ports) return step.per_repeat;
  return step.per_repeat * std::popcount(step.ports) / target.vector_ports;
}

double move_cycles(const Target& target, std::string_view instruction) {
  const target::InstructionSpec* spec = target.any(instruction);
  return spec == nullptr ? 1 : spec->per_repeat.value.at(static_cast<size_t>(Type::fp32));
}

int load_cycles(Bits constant) {
  if (constant == 0 || kFp32.magnitude(constant) == kFp32.one()) return 0;
  const Bits half = round_to(kFp16, kFp32.to_double(constant));
  const bool is_half = kFp16.is_normal(half) && kFp16.to_double(half) == kFp32.to_double(constant);
  return constant % 0x10000 == 0 || is_half || constant + 0x8000 < 0x18000 ? 1 : 2;
}

int storage_of(const Lowered& program, int step) {
  const Step& it = program.steps[step];
  return it.op == Op::bitcast && it.instruction.empty() ? storage_of(program, it.operands[0]) : step;
}

std::vector<size_t> overwritable(const Step& step) {
  std::vector<size_t> positions;
  for (size_t k = step.op == Op::select ? 1 : 0; k < step.operands.size() && step.operands.at(k) >= 0; ++k) {
    const bool named = step.overwrites == (k == 0 ? target::Overwrites::first : target::Overwrites::second);
    if (static_cast<int>(k) != step.scalar_operand && (named || step.overwrites >= target::Overwrites::any))
      positions.push_back(k);
  }
  return positions;
}

}  // namespace ulplab::lower
