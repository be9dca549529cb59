#pragma once

#include <optional>
#include <vector>

#include "ulplab/dump/dump_name.h"
#include "ulplab/number/format.h"

namespace ulplab::dump {

// Returns the outputs indexed by the input's 16-bit pattern, with every NaN replaced by the quiet NaN.
// Without `input`, `got` must be in that order. Throws if a pattern is missing or has two different outputs.
std::vector<Bits> read_instruction_dump(Type dtype, const std::optional<DumpName>& input,
                                        const DumpName& got);

}  // namespace ulplab::dump
