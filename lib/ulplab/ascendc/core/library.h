#pragma once

#include "ulplab/ascendc/core/instruction_set.h"

namespace ulplab::ascendc {

// The vendor's library functions that work element by element. A call names its formula.

uint8_t formula_named(std::string_view name);
device::Need need_of_formula(uint8_t formula);

// Throws if the chip cannot run it in these types.
Meaning library_meaning(const target::Target& target, lower::Modes modes, const CallKey& key);

}  // namespace ulplab::ascendc
