#pragma once

#include <array>
#include <random>
#include <vector>

#include "ulplab/ir/builder.h"
#include "ulplab/lower/lower.h"

namespace ulplab::test {

// Whether the operation's type rule lets its operands, all of this type, decide the result's type. That
// leaves out conversions, reinterpretations, selections and tables, which need tests of their own.
bool takes(const ir::OpInfo& row, Type type);

// A seeded jumble of instructions, from two inputs of `dtype` to one result of it. It draws on each operation
// of the table that the target has a circuit for, and on the idioms that lowering rewrites.
ir::Program random_program(Type dtype, const target::Target& target, std::mt19937& random);

// Runs one instruction of up to three operands on the vector machine. It has two inputs, so the third operand
// is one constant.
std::vector<Bits> run_instruction(const ir::Semantics& semantics, const std::vector<Bits>& a,
                                  const std::vector<Bits>& b, Bits c);

// Every pair of edge operands, then seeded ones, to `count`.
std::array<std::vector<Bits>, 2> operand_pairs(Type type, size_t count, std::mt19937& random);

}  // namespace ulplab::test
