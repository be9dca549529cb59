#pragma once

#include "ulplab/evolve/palette.h"

namespace ulplab::evolve {

// An estimate of lower::schedule_in_order() that is quick enough for every edit: the cycles of an iteration.
// It is the larger of the instructions to issue and the longest chain, and leaves out copies.
int cycles_in_order(const Sketch& tight, const Palette& palette, const target::Target& target);

// Whether an in-order unit loads this constant with one instruction, or with none.
bool is_cheap_constant(const Node& constant);

}  // namespace ulplab::evolve
