#pragma once

#include "ulplab/lower/lower.h"

namespace ulplab::lower {

// One iteration of the loop that runs a program on a vector of elements.
struct Iteration {
  // Cycles that are not those of a listed instruction.
  struct Overhead {
    std::string_view name;
    double cycles;
  };

  int64_t elements = 0;
  double cycles = 0;
  int registers = 0;  // the most that are in use at once
  bool spills = false;
  std::vector<Overhead> overheads{};
};

// As many as a vector holds of the program's widest type.
int64_t elements_in_iteration(const Lowered& program, const Target& target);

// The cycles for which a step takes up the whole vector unit.
double issue_cycles(const Step& step, const Target& target);

// The cycles of a Load, a Store or a Copy on an in-order unit. They are 1 if the target does not list it.
double move_cycles(const Target& target, std::string_view instruction);

// The instructions that put a constant into a register of an in-order unit. Those of 0, 1 and -1 are its own.
int load_cycles(Bits constant);

// The schedule on a unit that issues one instruction a cycle, and on a core that reorders them.
Iteration schedule_in_order(const Lowered& program, const Target& target);
Iteration schedule_on_ports(const Lowered& program, const Target& target);

// The step that makes the value of this one. It is another for a reinterpretation, which is free.
int storage_of(const Lowered& program, int step);

// The operands of a step that it may overwrite, as positions in Step::operands.
std::vector<size_t> overwritable(const Step& step);

}  // namespace ulplab::lower
