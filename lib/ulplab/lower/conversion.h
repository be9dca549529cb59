#pragma once

#include <string>

#include "ulplab/ir/builder.h"
#include "ulplab/target/target.h"

namespace ulplab::lower {

// Converts a value where a kernel does not say how: at its inputs and at its result. That takes one Cast, or
// else several that together round as one would. If the target has neither, lowering refuses the one Cast.
ir::Value converted(const target::Target& target, ir::Value value, Type type);

// The same in a stated mode, or nothing if the target cannot do it.
std::optional<ir::Value> converted(const target::Target& target, ir::Value value, Type type, Rounding mode);

// A conversion to or from bool, for a target whose Cast has none. It is done on bytes that are 0 or 1, if it
// has those.
std::optional<ir::Value> through_bytes(const target::Target& target, ir::Value value, Type type);

// For a Cast that the target lacks: says what gives the same bits on it, or which other target can do it.
std::string other_way(const target::Target& target, Type from, Type to, Rounding mode);

// The message that refuses such a Cast.
std::string missing_conversion(const target::Target& target, Type from, Type to, Rounding mode);

}  // namespace ulplab::lower
