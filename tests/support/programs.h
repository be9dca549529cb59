#pragma once

#include <array>
#include <random>
#include <vector>

#include "ulplab/ir/builder.h"
#include "ulplab/lower/lower.h"

namespace ulplab::test {

// A seeded jumble of every kind of instruction, from two inputs of `dtype` to one result of it.
Program random_program(Type dtype, std::mt19937& random);

// Runs one instruction of up to three operands on the vector machine. It has two inputs, so the third operand
// is one constant.
std::vector<Bits> run_instruction(const Semantics& semantics, const std::vector<Bits>& a,
                                  const std::vector<Bits>& b, Bits c);

// Every pair of edge operands, then seeded ones, to `count`.
std::array<std::vector<Bits>, 2> operand_pairs(Type type, size_t count, std::mt19937& random);

}  // namespace ulplab::test
