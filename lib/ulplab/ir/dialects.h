#pragma once

#include <optional>

#include "ulplab/ir/semantics.h"

namespace ulplab::ir {

// The result where the instruction's kind of multiply-add, NaN rule or dialect decides it. Otherwise the
// operation has its usual meaning.
std::optional<Bits> in_dialect(const Semantics& s, Bits a, Bits b, Bits c);

}  // namespace ulplab::ir
