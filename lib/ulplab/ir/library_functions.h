#pragma once

#include "ulplab/ir/ideal.h"

namespace ulplab::ir {

// Op::library stands for a vendor's function whose coefficients are not known, and computes the exact one.

// The operation's immediate for a function of the C library, such as "erf".
Bits library_function(std::string_view name);

// Its two meanings. A function of one operand ignores the second.
double library_value(Operands<double> v);
BigFloat library_ideal(Operands<const BigFloat&> v);

}  // namespace ulplab::ir
