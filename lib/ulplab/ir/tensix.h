#pragma once

#include <optional>

#include "ulplab/ir/ideal.h"

namespace ulplab::ir {

// The arithmetic of the vector unit in Tenstorrent's Tensix cores. docs/tenstorrent.md states each rule.

// a*b + c in fp32, as SFPMAD gives it.
Bits tensix_multiply_add(MultiplyAdd chip, Bits a, Bits b, Bits c);

// A sum, a difference, a product or a multiply-add, each as one SFPMAD.
Bits tensix_arithmetic(const Semantics& s, Bits a, Bits b, Bits c);

// Between fp32 and a 16-bit float. It is empty for other types and for a mode that the chip lacks.
std::optional<Bits> tensix_conversion(const Semantics& s, Bits x);

// The magnitudes at which the pieces of Op::lut8 or Op::lut16 meet.
std::span<const double> piece_ends(Op op);

// The nearest number that such a table can hold.
double nearest_coefficient(Op op, double value);

// The meanings of the two: slope * |x| + intercept, in the piece of |x|.
Bits piecewise_bits(Operands<Bits> v);
Ideal piecewise_ideal(Operands<const Ideal&> v);

}  // namespace ulplab::ir
