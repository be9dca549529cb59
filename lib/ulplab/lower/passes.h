#pragma once

#include <optional>

#include "ulplab/ir/builder.h"
#include "ulplab/lower/lower.h"

namespace ulplab::lower {

// The passes of lower(), in order.

// Writes out what the target does in several instructions: its expanded ones, and an unfused multiply-add.
// Sets every instruction's origin.
Program expand(const Program& program, const Target& target, SoftwareRoutine routine);

// What stands in for an integer operation, a comparison or a conversion that the target makes of others.
std::optional<ir::Value> from_simpler(const ir::Instruction& instruction, std::span<const ir::Value> operands,
                                      const Target& target);

// Makes each mean a sum and a product, and gives a matrix unit its narrow operands. Throws if a program with
// reductions has no row length.
Program with_row_length(const Program& program, const Target& target, int64_t row);

// Folds negations and drops dead and repeated instructions.
Program simplify(const Program& program, const Target& target, Modes modes);

// Picks the cheapest instruction for each operation.
Lowered choose_instructions(const Program& program, const Target& target, Modes modes);

// Marks the values that a whole row shares, and passes each to the row's elements as a scalar or by
// Duplicate.
Lowered onto_rows(const Lowered& program, const Target& target, Modes modes);

// Gives a reduction the order in which the target adds a row of this length.
void set_grouping(Step& step, const Target& target, int64_t row);

inline int64_t elements_in_repeat(const Target& target, Type type) {
  return static_cast<int64_t>(target.repeat_bytes.value) * 8 / width_of(type);
}

// The operation as this instruction of the target does it.
ir::Semantics semantics_on(const Target& target, const target::InstructionSpec& spec,
                           const ir::Operation& operation, Modes modes);

// The same with its cost, and no operands yet.
Step step_on(const Target& target, std::string_view name, const target::InstructionSpec& spec,
             const ir::Operation& operation, Type costed_as, Modes modes);

// Of a conversion's two types, the one that it is costed as.
Type costlier_type(const target::InstructionSpec& cast, Type from, Type to);

}  // namespace ulplab::lower
