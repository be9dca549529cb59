#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// Taking floats apart and putting them together, with whatever the target has. Exponents are held as
// integral floats, since every target can add, compare and select those.

// A cast, through a 32-bit type where the target has no direct one.
Value convert(const target::Target& target, Value x, Type type);

// Widens x to fp32 if its type has too few bits to count across its exponent range, as bf16 has.
Value with_room(Value x);

// Adding this to a small number rounds it to an integer, which is then in the low bits of the sum. That sum
// is a shifted integer.
double integer_shift(Format format);

Value is_even(const target::Target& target, Value shifted);

// -y where a shifted integer has this bit, and y elsewhere.
Value negated_by_bit(const target::Target& target, Value y, Value shifted, int bit);

// x rounded to an integer, for |x| up to 2^(precision - 2), and in bf16 for any below 2^22.
Value nearest_integer(Value x);

// The same for x * factor.
Value nearest_integer(const target::Target& target, Value x, double factor);

// 2^(n + offset), where that is a normal number.
Value two_to_the(const target::Target& target, Value n, int offset = 0);

// Whether one instruction multiplies by any power of two.
bool scales_at_once(const target::Target& target, Type type);

// p * 2^(n + offset), where that power is a normal number or the target scales at once.
Value scaled_by(const target::Target& target, Value p, Value n, int offset = 0);

// p * 2^n, for n from 2 emin to 2 emax, so the result may overflow or be subnormal.
Value times_two_to_the(const target::Target& target, Value p, Value n);

// The number, or one near it that the target loads with a single instruction.
double short_constant(const target::Target& target, double number);

// x = significand * 2^exponent
struct Parts {
  Value significand;
  Value exponent;
};

// The parts of a positive x, with the significand in [lowest, 2 lowest). x must be normal unless
// `subnormals` is set.
Parts decompose(const target::Target& target, Value x, double lowest, bool subnormals);

// A positive `magnitude` with the sign of x.
Value with_sign_of(const target::Target& target, Value magnitude, Value x);

// |x|, which costs nothing where the domain is positive.
Value magnitude_of(const Setting& setting, Value x);

// An odd function at x, from its value at |x|.
Value odd_extension(const Setting& setting, Value at_magnitude, Value x);

// `below` where x is negative and `above` elsewhere, NaN included. A domain of one sign needs only one.
Value by_sign(const Setting& setting, Value x, Value below, ir::Operand above);

// x, held between lo and hi at the ends that the domain passes. NaN stays.
Value clamp(Value x, const Domain& domain, double lo, double hi);

// Whether the target's instruction turns subnormals of this type into zeros.
bool flushes(const target::Target& target, ir::Op op, Type type);

// Whether the domain has inputs that are subnormal in the compute type, on a target that computes with them.
bool has_subnormals(const Setting& setting);

}  // namespace ulplab::kernels
