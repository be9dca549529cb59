#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "ulplab/ir/ideal.h"
#include "ulplab/lower/lower.h"

namespace ulplab::explain {

using ir::Op;

using ir::operator-, ir::operator/;

// The value of each step.
using Run = std::vector<ir::Ideal>;
using IdealOperands = std::array<const ir::Ideal*, 3>;

// Returns a value to use in place of a step's own, or nothing to keep it.
using Patch = std::function<std::optional<ir::Ideal>(int step, const Run&)>;

// A first guess at 1/x or 1/sqrt(x): from a table, or from a constant less the bits of x or half of them.
struct Seed {
  Op op;       // Op::rec or Op::rsq
  int source;  // the step that gives x
  int listed;  // the instruction that stands for it
};

std::optional<Seed> seed_at(const lower::Lowered& program, int step);

// The seed y after exact Newton steps. With no steps, this is the function that the seed estimates.
BigFloat refined_seed(Op op, const BigFloat& x, BigFloat y, int newton_steps);

// Runs a lowered program with no rounding, no limits to the range and no flushing. What a method does on
// purpose stays: its constants, its tables, its integer arithmetic and its rounding to integers.
class ExactMachine {
 public:
  explicit ExactMachine(const lower::Lowered& program);

  const lower::Lowered& program() const { return program_; }

  IdealOperands operands(int step, const Run& run) const;
  ir::Ideal value(int step, const IdealOperands& operands) const;

  // Works out the steps from `first` on, but for the inputs.
  void finish(Run& run, int first, const Patch& patch = {}) const;

  // Whether it is a conversion, or the addition of a constant such as 1.5 * 2^23, that rounds to an integer.
  bool rounds_to_integer(int step) const;
  // That constant, or 0 if the step is no such addition.
  double rounding_constant(int step) const { return rounding_constants_[step]; }

 private:
  const lower::Lowered& program_;
  std::vector<double> rounding_constants_;
};

// The constant that is this operand of a step, or that the operand is a copy of. Null if there is none.
const lower::Step* constant_operand(const lower::Lowered& program, const lower::Step& step, size_t operand);

// The first instruction after `step` that reads it, or reads a reinterpretation of it, and passes the test.
// Gives -1 if there is none.
int first_reader(const lower::Lowered& program, int step,
                 const std::function<bool(const lower::Step&)>& test);

constexpr bool is_sum(Op op) { return op == Op::add || op == Op::sub || op == Op::mad || op == Op::newton; }

// |a - b| / max(|a|, |b|), or 1 if they differ and one is not finite.
double relative_difference(const BigFloat& a, const BigFloat& b);

}  // namespace ulplab::explain
