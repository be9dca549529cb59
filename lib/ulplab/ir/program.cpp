#include "ulplab/ir/program.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::ir {

std::string name_of(TableShape shape) { return fmt::format("{}x{}", shape.index_bits, shape.output_bits); }

TableShape parse_table_shape(std::string_view text) {
  const std::vector<std::string> parts = split(lower_case(text), "x");
  const int64_t index_bits = parse_integer(parts.front()).value_or(0);
  const int64_t output_bits = parse_integer(parts.back()).value_or(0);
  if (parts.size() != 2 || index_bits < 1 || index_bits > TableShape::kMostIndexBits || output_bits < 1 ||
      output_bits > TableShape::kMostOutputBits) {
    fail(
        "table {} is out of range: a table is IxO, with 1 to {} index bits and 1 to {} output bits, as in "
        "8x8",
        in_quotes(text), TableShape::kMostIndexBits, TableShape::kMostOutputBits);
  }
  return {static_cast<int>(index_bits), static_cast<int>(output_bits)};
}

SumOrder parse_sum_order(std::string_view name) {
  const auto* const found = std::ranges::find(kSumOrderNames, name);
  if (found == kSumOrderNames.end())
    throw Error(unknown_name("order of a sum", name, {kSumOrderNames.begin(), kSumOrderNames.end()}));
  return static_cast<SumOrder>(found - kSumOrderNames.begin());
}

bool Program::over_rows() const {
  return std::ranges::any_of(instructions, [](const Instruction& one) { return is_reduction(one.op); });
}

int Program::arity() const {
  return static_cast<int>(std::ranges::count(instructions, Op::input, &Instruction::op));
}

std::vector<int> Program::use_counts() const {
  std::vector<int> uses(instructions.size());
  for (const Instruction& instruction : instructions) {
    for (const int operand : instruction.operands) {
      if (operand >= 0) ++uses[operand];
    }
  }
  return uses;
}

Program without_dead_code(const Program& program) {
  const size_t size = program.instructions.size();
  std::vector<bool> live(size);
  live[program.result] = true;
  for (size_t i = size; i-- > 0;) {
    for (const int operand : program.instructions[i].operands) {
      if (live[i] && operand >= 0) live[operand] = true;
    }
  }
  Program kept;
  std::vector<int> moved(size);
  for (size_t i = 0; i < size; ++i) {
    Instruction instruction = program.instructions[i];
    if (!live[i] && instruction.op != Op::input) continue;
    for (int& operand : instruction.operands) operand = operand >= 0 ? moved[operand] : -1;
    moved[i] = static_cast<int>(kept.instructions.size());
    kept.instructions.push_back(std::move(instruction));
  }
  kept.result = moved[program.result];
  return kept;
}

}  // namespace ulplab::ir
