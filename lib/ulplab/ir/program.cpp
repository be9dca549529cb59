#include "ulplab/ir/program.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"

namespace ulplab {
namespace {

// In the order of Op.
constexpr auto kOps = std::to_array<OpInfo>({
    {"input", "input", 0, false, "", ""},
    {"constant", "constant", 0, false, "", ""},
    {"bitcast", "reinterpretation", 1, false, "", ""},
    {"add", "add", 2, true, "Add", "Adds"},
    {"sub", "subtract", 2, true, "Sub", ""},
    {"mul", "multiply", 2, true, "Mul", "Muls"},
    {"div", "divide", 2, true, "Div", ""},
    {"neg", "negation", 1, true, "", ""},
    {"abs", "absolute value", 1, false, "Abs", ""},
    {"min", "minimum", 2, true, "Min", "Mins"},
    {"max", "maximum", 2, true, "Max", "Maxs"},
    {"mad", "multiply-add", 3, true, "MulAddDst", "Axpy"},
    {"newton", "Newton step", 2, true, "NewtonIter", ""},
    {"rec", "reciprocal", 1, true, "Reciprocal", ""},
    {"rsq", "reciprocal square root", 1, true, "Rsqrt", ""},
    {"sqrt", "square root", 1, true, "Sqrt", ""},
    {"exp", "exponential", 1, true, "Exp", ""},
    {"ln", "logarithm", 1, true, "Ln", ""},
    {"cast", "conversion", 1, true, "Cast", ""},
    {"integral", "rounding to an integer", 1, true, "Cast", ""},
    {"and", "bitwise and", 2, false, "And", ""},
    {"or", "bitwise or", 2, false, "Or", ""},
    {"shl", "left shift", 1, false, "ShiftLeft", ""},
    {"sar", "right shift", 1, false, "ShiftRight", ""},
    {"shr", "right shift", 1, false, "ShiftRight", ""},
    {"lt", "comparison", 2, true, "Compare", "Compares"},
    {"le", "comparison", 2, true, "Compare", "Compares"},
    {"eq", "comparison", 2, true, "Compare", "Compares"},
    {"ne", "comparison", 2, true, "Compare", "Compares"},
    {"select", "selection", 3, false, "Select", ""},
    {"lookup", "table lookup", 1, false, "Gather", ""},
});
static_assert(kOps.size() == static_cast<size_t>(Op::lookup) + 1);

}  // namespace

const OpInfo& info(Op op) { return kOps.at(static_cast<size_t>(op)); }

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

int Program::arity() const {
  return static_cast<int>(std::ranges::count(instructions, Op::input, &Instruction::op));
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

}  // namespace ulplab
