#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "ulplab/ir/operations.h"
#include "ulplab/number/rounding.h"

namespace ulplab::ir {

// A seed table IxO: 2^I cells to a binade, O fraction bits to an entry. 0x0 stands for the target's own.
struct TableShape {
  static constexpr int kMostIndexBits = 16;
  static constexpr int kMostOutputBits = 23;

  int index_bits = 0;
  int output_bits = 0;

  explicit operator bool() const { return index_bits > 0; }
  auto operator<=>(const TableShape&) const = default;
};

std::string name_of(TableShape shape);
TableShape parse_table_shape(std::string_view text);

// The order in which a row is summed: as the target's ReduceSum does, from left to right, or by neighbours
// in a binary tree.
enum class SumOrder : uint8_t { target, serial, tree };
inline constexpr std::array<std::string_view, 3> kSumOrderNames = {"target", "serial", "tree"};

inline std::string_view name_of(SumOrder order) { return kSumOrderNames.at(static_cast<size_t>(order)); }
SumOrder parse_sum_order(std::string_view name);

// What an instruction computes.
struct Operation {
  Op op = Op::constant;
  Type type = Type::fp32;             // of the result
  Type operand_type = Type::fp32;     // see operand_type_at()
  Bits immediate = 0;                 // a constant's bits, a shift's count or an input's position
  Rounding mode = Rounding::rint;     // cast, integral
  TableShape table{};                 // rec, rsq
  bool negate_product = false;        // mad
  bool negate_addend = false;         // mad
  std::vector<Bits> entries{};        // lookup; the slope and the intercept of each piece of lut8 and lut16
  SumOrder order = SumOrder::target;  // row_sum, row_mean, row_variance

  auto operator<=>(const Operation&) const = default;
};

struct Instruction : Operation {
  std::array<int, 3> operands{-1, -1, -1};  // positions of earlier instructions
  int origin = -1;                          // the position of the instruction that this was lowered from

  bool operator==(const Instruction&) const = default;
};

// A kernel: a typed, straight-line list of vector instructions.
struct Program {
  std::vector<Instruction> instructions;
  int result = -1;

  int arity() const;
  bool over_rows() const;

  // For each instruction, how many operands read it.
  std::vector<int> use_counts() const;

  bool operator==(const Program&) const = default;
};

// The inputs and the instructions that the result needs.
Program without_dead_code(const Program& program);

}  // namespace ulplab::ir
