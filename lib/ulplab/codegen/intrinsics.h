#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ulplab/lower/lower.h"

namespace ulplab::codegen {

// How an instruction set is spelled in C. In a pattern, {a}, {b} and {c} are the operands, {t} is the suffix
// of their type, {k} is a shift's count or a table's length, {m} is the rounding mode, and {name} is the
// exported function's name.
struct InstructionSet {
  struct TypeSpelling {
    Type type;
    std::string_view vector;
    std::string_view suffix;
    std::string_view constant;  // from {a}, a literal
    std::string_view load;      // from the address {a}
    std::string_view store;     // of {b} to the address {a}
  };

  // The first row that fits a step spells it. A type that is left out fits any.
  struct Spelling {
    ir::Op op;
    std::string_view pattern;
    std::optional<Type> operand_type{};
    std::optional<Type> type{};
    std::string_view helper{};  // a function that the pattern calls
  };

  std::string_view chip;  // the built-in target whose bits these instructions give
  std::string_view header;
  std::string_view flags;
  std::span<const TypeSpelling> types;
  // If a program has values of 32 bits, its 16-bit values are loaded and stored by these rows.
  std::span<const TypeSpelling> widened_types;
  std::span<const Spelling> operations;
  std::array<std::string_view, 4> multiply_adds;  // with a negated product 1 further on, and an addend 2
  std::array<std::string_view, 5> modes;          // by Rounding
  int lanes;                                      // 0 if the chip decides, and a predicate ends the loop
};

const InstructionSet& instruction_set(target::Intrinsics intrinsics);

}  // namespace ulplab::codegen
