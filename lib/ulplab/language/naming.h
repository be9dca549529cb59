#pragma once

#include <span>
#include <string>

#include "ulplab/ir/program.h"

namespace ulplab::language {

// What a person might call an instruction's value, from the idiom that it ends. `names` holds those of
// earlier instructions, and is empty for the ones that have none.
std::string suggest_name(const ir::Program& program, int index, std::span<const std::string> names);

}  // namespace ulplab::language
