#include "ulplab/kernels/float_parts.h"

namespace ulplab::kernels {
namespace {

// Whether the format has too few bits to count across twice its exponent range, as bf16 has.
bool lacks_room(Format format) { return power_of_two(format.precision - 2) < 2 * format.emax; }

bool shifts(const target::Target& target, Value x) {
  return target.has(ir::Op::shl, integer_like(x.type())) && target.has(ir::Op::sar, integer_like(x.type()));
}

// 2^bit where a shifted integer has that bit, and 0 where it has not.
Value bit_value(const target::Target& target, Value shifted, int bit) {
  return convert(target, bits(shifted) & power_of_two(bit), shifted.type());
}

}  // namespace

Value convert(const target::Target& target, Value x, Type type) {
  const Type from = x.type();
  if (target.converts(from, type)) return cast(x, type);
  for (const Type middle : {Type::fp32, Type::i32}) {
    if (middle != from && middle != type && target.converts(from, middle) && target.converts(middle, type))
      return cast(cast(x, middle), type);
  }
  return cast(x, type);
}

Value with_room(Value x) { return lacks_room(x.format()) ? cast(x, Type::fp32) : x; }

double integer_shift(Format format) { return 1.5 * power_of_two(format.fraction_bits()); }

Value is_even(const target::Target& target, Value shifted) {
  if (!shifts(target, shifted)) return equal(bit_value(target, shifted, 0), 0);
  // The lowest bit becomes the highest of the exponent, which gives a zero or ±2.
  return equal(from_bits(bits(shifted) << (shifted.format().width - 2), shifted.type()), 0);
}

Value negated_by_bit(const target::Target& target, Value y, Value shifted, int bit) {
  if (!shifts(target, shifted)) return y * mad(bit_value(target, shifted, bit), -power_of_two(1 - bit), 1);
  const Value lowest = bit == 0 ? bits(shifted) : bits(shifted) >> bit;
  // Subtracting the sign bit flips it. An integer Add would too, but it can saturate.
  return from_bits(bits(y) - (lowest << (y.format().width - 1)), y.type());
}

Value nearest_integer(Value x) {
  const Value wide = with_room(x);
  const double shift = integer_shift(wide.format());
  return cast((wide + shift) - shift, x.type());
}

Value two_to_the(const target::Target& target, Value n, int offset) {
  const Value wide = with_room(n);
  const Format format = wide.format();
  const int bias = format.bias + offset;
  const Value pattern = shifts(target, wide)
                            ? bits(wide + (integer_shift(format) + bias)) << format.fraction_bits()
                            : convert(target, (wide + bias) * format.min_normal(), integer_like(wide.type()));
  return cast(from_bits(pattern, wide.type()), n.type());
}

// 2^n is split into two normal factors. Only the second product rounds, unless the result is zero anyway.
Value times_two_to_the(const target::Target& target, Value p, Value n) {
  if (lacks_room(n.format()) || !shifts(target, n)) {
    const Value half = nearest_integer(n * 0.5);
    const Value partial = p * two_to_the(target, half);
    return partial * two_to_the(target, n - half);
  }
  const Format format = n.format();
  const Value fields = bits(n + (integer_shift(format) + 2 * format.bias));
  const Value half = fields >> 1;
  const Value partial = p * from_bits(half << format.fraction_bits(), n.type());
  return partial * from_bits((fields - half) << format.fraction_bits(), n.type());
}

Parts decompose(const target::Target& target, Value x, double lowest, bool subnormals) {
  const Format format = x.format();
  if (subnormals) {
    const Value tiny = x < power_of_two(format.emin());
    const Parts parts = decompose(target, select(tiny, x * power_of_two(format.precision), x), lowest, false);
    return {parts.significand, select(tiny, parts.exponent - format.precision, parts.exponent)};
  }
  // Subtracting the pattern of `lowest` leaves the exponent in the exponent field.
  const Value field = (bits(x) - round_to(format, lowest)) & -static_cast<double>(format.min_normal());
  return {from_bits(bits(x) - field, x.type()),
          convert(target, field, x.type()) * power_of_two(-format.fraction_bits())};
}

Value with_sign_of(Value magnitude, Value x) {
  const Value sign = bits(x) & x.format().sign_bit();
  return from_bits(sign | bits(magnitude), x.type());
}

Value magnitude_of(const Setting& setting, Value x) { return setting.domain().lo > 0 ? x : abs(x); }

Value odd_extension(const Setting& setting, Value at_magnitude, Value x) {
  return setting.domain().lo > 0 ? at_magnitude : with_sign_of(at_magnitude, x);
}

Value by_sign(const Setting& setting, Value x, Value below, ir::Operand above) {
  if (setting.domain().hi < 0) return below;
  if (setting.domain().lo < 0) return select(x < 0, below, above);
  return above.value.program != nullptr ? above.value : constant_like(x, above.number);
}

Value is_positive_finite(Value x) { return x < x * 2; }

Value swap_zero_and_infinity(Value x) { return from_bits(x.format().infinity() - bits(x), x.type()); }

Value unless_nan(Value x, ir::Operand otherwise) { return select(equal(x, x), x, otherwise); }

Value clamp(Value x, const Domain& domain, double lo, double hi) {
  if (domain.lo < lo) x = max(x, lo);
  return domain.hi > hi ? min(x, hi) : x;
}

bool flushes(const target::Target& target, ir::Op op, Type type) {
  const target::InstructionSpec* spec = target.find(info(op).instruction, type);
  return spec != nullptr && spec->flush.value;
}

bool has_subnormals(const Setting& setting) {
  return setting.domain().least < power_of_two(setting.format().emin());
}

}  // namespace ulplab::kernels
