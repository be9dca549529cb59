// The passes that only a program with reductions needs.

#include <algorithm>

#include "ulplab/base/text.h"
#include "ulplab/lower/passes.h"

namespace ulplab::lower {
namespace {

// Beside its reduction, Welford's method takes a Sub, a Muls, an Add, a Sub, a Mul and an Add an element.
constexpr int kWelfordInstructions = 6;

// A matrix unit reads narrow operands as they are, so casts that only widened them are passed over.
void read_narrow_operands(const Program& program, const Target& target, ir::Instruction& dot) {
  const ir::Instruction& a = program.instructions[dot.operands[0]];
  const ir::Instruction& b = program.instructions[dot.operands[1]];
  const Type narrow = a.operand_type;
  if (a.op != Op::cast || b.op != Op::cast || b.operand_type != narrow || !target.has(Op::dot, narrow) ||
      !holds_all(format_of(dot.operand_type), format_of(narrow)))
    return;
  dot.operands = {a.operands[0], b.operands[0], -1};
  dot.operand_type = narrow;
}

// Passes an operand as a scalar, if the instruction has such a form with the same bits. The scalar unit
// negates what is subtracted.
bool take_as_scalar(Step& step, int operand, const Target& target, Modes modes) {
  const std::string_view name =
      info(step.op == Op::sub && operand == 1 ? Op::add : step.op).scalar_instruction;
  const target::InstructionSpec* spec = target.find(name, step.operand_type);
  if (spec == nullptr || step.scalar_operand >= 0 || step.op == Op::mad) return false;
  Step scalar = step_on(target, name, *spec, step, step.operand_type, modes);
  if (scalar.flush != step.flush) return false;
  scalar.operands = step.operands;
  scalar.origin = step.origin;
  scalar.scalar_operand = operand;
  step = scalar;
  return true;
}

Step duplicate_of(const Step& value, int position, int origin, const Target& target, Modes modes) {
  const target::InstructionSpec& spec = *target.any(target.any("Duplicate") != nullptr ? "Duplicate" : "Add");
  Step step = step_on(target, "Duplicate", spec, {Op::bitcast, value.type, value.type}, value.type, modes);
  step.mnemonic = "";
  step.operands[0] = position;
  step.origin = origin;
  return step;
}

}  // namespace

void set_grouping(Step& step, const Target& target, int64_t row) {
  if (step.op == Op::dot) {
    const target::InstructionSpec& unit = *target.find(step.instruction, step.operand_type);
    step.group = static_cast<int64_t>(unit.block.value);
    step.alignment_bits = static_cast<int>(unit.alignment_bits.value);
    step.mode = unit.rounding.value;
    return;
  }
  const bool sums = step.op != Op::row_max;
  // The reference gives the order of a sum, and no device has confirmed it.
  // A unit with a schedule has no such instruction, and the sum is a tree of Adds.
  step.assumed = sums && step.order == ir::SumOrder::target && !target.is_scheduled();
  step.group = step.order == ir::SumOrder::serial                   ? 1
               : step.assumed && target.sums_repeats_in_order.value ? elements_in_repeat(target, step.type)
                                                                    : row;
  if (step.assumed && target.reduces_in_registers.value) step.lanes = elements_in_repeat(target, step.type);
  if (step.op != Op::row_variance) return;
  const target::InstructionSpec& add = *target.any("Add");
  step.fixed += kWelfordInstructions * add.fixed.value;
  step.per_repeat += kWelfordInstructions * add.per_repeat.value.at(static_cast<size_t>(step.type));
  step.cost_provenance = std::max(step.cost_provenance, target::Provenance::inferred);
}

Program with_row_length(const Program& program, const Target& target, int64_t row) {
  Program result;
  std::vector<int> moved;
  for (ir::Instruction instruction : program.instructions) {
    for (int& operand : instruction.operands) operand = operand >= 0 ? moved[operand] : -1;
    if (is_reduction(instruction.op) && row < 1)
      throw Unsupported(fmt::format("a {} needs the length of a row, as in {}",
                                    info(instruction.op).description, option_text("row", "1024")),
                        instruction.origin);
    if (instruction.op == Op::dot) read_narrow_operands(result, target, instruction);
    if (instruction.op == Op::row_mean) {
      const Type type = instruction.type;
      const int sum = static_cast<int>(result.instructions.size());
      instruction.op = Op::row_sum;
      result.instructions.push_back(instruction);
      const Bits share = round_to(format_of(type), 1 / static_cast<double>(row));
      result.instructions.push_back({{Op::constant, type, type, share}, {-1, -1, -1}, instruction.origin});
      instruction = {{Op::mul, type, type}, {sum, sum + 1, -1}, instruction.origin};
    }
    moved.push_back(static_cast<int>(result.instructions.size()));
    result.instructions.push_back(std::move(instruction));
  }
  result.result = moved[program.result];
  return result;
}

Lowered onto_rows(const Lowered& program, const Target& target, Modes modes) {
  Lowered result{.steps = {}, .row = modes.row};
  std::vector<int> moved;
  std::map<int, int> duplicates;
  for (Step step : program.steps) {
    step.per_row = step.op != Op::input;
    for (int& operand : step.operands) {
      if (operand < 0) continue;
      operand = moved[operand];
      step.per_row = step.per_row && (is_reduction(step.op) || result.steps[operand].per_row);
    }
    if (is_reduction(step.op)) set_grouping(step, target, modes.row);
    // In a schedule, such a value stays in a register.
    for (int k = 2; k >= 0 && (!step.per_row || is_reduction(step.op)) && !target.is_scheduled(); --k) {
      const int operand = step.operands.at(k);
      if (operand < 0 || !result.steps[operand].per_row || result.steps[operand].op == Op::constant ||
          take_as_scalar(step, k, target, modes))
        continue;
      const auto [entry, is_new] = duplicates.try_emplace(operand, result.steps.size());
      if (is_new)
        result.steps.push_back(duplicate_of(result.steps[operand], operand, step.origin, target, modes));
      step.operands.at(k) = entry->second;
    }
    moved.push_back(static_cast<int>(result.steps.size()));
    result.steps.push_back(std::move(step));
  }
  result.result = moved[program.result];
  return result;
}

}  // namespace ulplab::lower
