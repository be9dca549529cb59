#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/base/error.h"
#include "ulplab/ir/semantics.h"
#include "ulplab/target/target.h"

namespace ulplab::lower {

using ir::Op;
using ir::Program;
using target::Target;

// Switches of the vector unit that hold for a whole kernel.
struct Modes {
  bool ftz = false;
  bool saturate = false;
  int64_t row = 0;  // the elements in a row, for a program with reductions
};

// One of the target's instructions, or something free: an input, a constant or a reinterpretation.
struct Step : ir::Semantics {
  std::array<int, 3> operands{-1, -1, -1};
  int origin = -1;            // in the kernel's program
  std::string instruction{};  // empty if it is free
  int scalar_operand = -1;    // which operand, a constant, is passed as a scalar
  bool assumed = false;
  bool per_row = false;  // it has one value for a whole row
  double fixed = 0;
  double per_repeat = 0;
  target::Provenance cost_provenance =
      target::Provenance::unstated;  // the less sure of the two figures' marks
  std::string mnemonic{};            // the chip's own name for the instruction, if it has one

  // What only a schedule needs.
  int latency = 0;
  int length = 1;
  uint32_t ports = 0;
  target::Overwrites overwrites = target::Overwrites::none;
  bool sets_flags = false;
};

// A program as one target runs it.
struct Lowered {
  std::vector<Step> steps;
  int result = -1;
  int64_t row = 0;  // the elements in a row, or 0 if each output depends on one input alone

  int arity() const;

  // The instructions whose bits are not known, each once.
  std::vector<std::string> assumed() const;

  // The same program, with those instructions rounded this way.
  Lowered with_rounding(ir::AssumedRounding rounding) const;

  // The value of every step at one input, by the scalar semantics.
  std::vector<Bits> trace(std::span<const Bits> inputs) const;
};

// The target lacks what one of a program's instructions needs.
class Unsupported : public Error {
 public:
  Unsupported(const std::string& message, int position) : Error(message), origin(position) {}

  int origin;  // the instruction's position in the program
};

// Builds the program that stands in for a division, a root, Op::exp or Op::ln on a target that has no circuit
// for it. For Op::rec it builds 1/x.
using SoftwareRoutine = Program (*)(const Target& target, Op op, Type type);

// Throws Unsupported, naming the instruction, if the target cannot run the program.
Lowered lower(const Program& program, const Target& target, Modes modes, SoftwareRoutine routine);

}  // namespace ulplab::lower
