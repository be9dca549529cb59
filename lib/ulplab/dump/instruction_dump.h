#pragma once

#include <optional>
#include <vector>

#include "ulplab/dump/dump_name.h"
#include "ulplab/number/format.h"

namespace ulplab {

// The output for each bit pattern of a 16-bit dtype, by pattern, with every NaN made the quiet one. Without
// `input`, `got` is in that order already. Throws unless every pattern is there, with one output.
std::vector<Bits> read_instruction_dump(Type dtype, const std::optional<DumpName>& input,
                                        const DumpName& got);

}  // namespace ulplab
