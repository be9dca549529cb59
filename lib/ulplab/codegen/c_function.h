#pragma once

#include <optional>
#include <string>

#include "ulplab/meter/candidate.h"

namespace ulplab::codegen {

// The kernel as a C file in its target's intrinsics, with one for each instruction of its listing. The file
// defines `void NAME(const T* x, T* y, size_t n)`, where a 16-bit T is uint16_t. Throws if the chip would not
// give the simulated bits.
std::string export_c_function(const meter::Candidate& candidate, const std::optional<std::string>& name);

// Returns the name, and throws unless a function can have it.
std::string checked_name(const std::string& given);

}  // namespace ulplab::codegen
