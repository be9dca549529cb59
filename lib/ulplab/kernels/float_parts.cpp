#include "ulplab/kernels/float_parts.h"

#include "ulplab/kernels/special_values.h"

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

// For a caller that keeps only low bits, so that either kind of shift will do.
Value shifted_right(const target::Target& target, Value i, int count) {
  return target.find("ShiftRight", i.type())->logical.value ? shr(i, count) : i >> count;
}

bool has_exponent_instructions(const target::Target& target, Type type) {
  return scales_at_once(target, type) || target.has(ir::Op::setexp, type);
}

// An integer whose low bits are n + offset. Where nearest_integer() made n, its shifted integer is at hand.
Value low_bits_of(const target::Target& target, Value n, int offset) {
  const double shift = integer_shift(n.format());
  const std::vector<ir::Instruction>& written = n.program->instructions;
  const auto [shifted, subtracted, unused] = written[n.index].operands;
  const bool is_at_hand = has_exponent_instructions(target, n.type()) && written[n.index].op == ir::Op::sub &&
                          written[subtracted].op == ir::Op::constant &&
                          written[subtracted].immediate == round_to(n.format(), shift);
  if (!is_at_hand) return bits(n + (shift + offset));
  const Value pattern = bits(Value{n.program, shifted});
  return offset == 0 ? pattern : pattern + offset;
}

// Adding the gap from `lowest` to 1 carries into the exponent field just where the exponent goes up.
Parts parts_by_fields(Value x, double lowest) {
  const Format format = x.format();
  const Bits gap = format.one() - round_to(format, lowest);
  const Value moved = gap == 0 ? bits(x) : bits(x) + gap;
  const Value m = call(ir::Op::setexp, {from_bits(moved, x.type()), static_cast<double>(format.bias)});
  return {gap == 0 ? m : from_bits(bits(m) - gap, x.type()),
          call(ir::Op::from_sign_magnitude, {shr(moved, format.fraction_bits())}) - format.bias};
}

// The two instructions take subnormals as they are.
Parts parts_by_getexp(Value x, double lowest) {
  const Value m = call(ir::Op::getmant, {x});
  const Value n = call(ir::Op::getexp, {x});
  if (lowest == 1) return {m, n};
  const Value is_high = m >= 2 * lowest;
  const Value significand = select(is_high, m * 0.5, m);
  return {significand, select(is_high, n + 1, n)};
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
  if (compares_patterns(target, shifted.type()))
    return equal(bits(shifted) << (shifted.format().width - 1), 0);
  // The lowest bit becomes the highest of the exponent, which gives a zero or ±2.
  return equal(from_bits(bits(shifted) << (shifted.format().width - 2), shifted.type()), 0);
}

Value negated_by_bit(const target::Target& target, Value y, Value shifted, int bit) {
  if (!shifts(target, shifted)) return y * mad(bit_value(target, shifted, bit), -power_of_two(1 - bit), 1);
  const Value lowest = bit == 0 ? bits(shifted) : shifted_right(target, bits(shifted), bit);
  // Subtracting the sign bit flips it. An integer Add would too, but it can saturate.
  return from_bits(bits(y) - (lowest << (y.format().width - 1)), y.type());
}

Value nearest_integer(Value x) {
  const Value wide = with_room(x);
  const double shift = integer_shift(wide.format());
  return cast((wide + shift) - shift, x.type());
}

Value nearest_integer(const target::Target& target, Value x, double factor) {
  if (!has_exponent_instructions(target, x.type())) return nearest_integer(x * factor);
  return mad(x, factor, integer_shift(x.format())) - integer_shift(x.format());
}

bool scales_at_once(const target::Target& target, Type type) {
  return !lacks_room(format_of(type)) &&
         (target.has(ir::Op::scalef, type) || target.has(ir::Op::ldexp, type));
}

Value scaled_by(const target::Target& target, Value p, Value n, int offset) {
  if (!scales_at_once(target, p.type())) return p * two_to_the(target, n, offset);
  if (target.has(ir::Op::scalef, p.type())) return call(ir::Op::scalef, {p, offset == 0 ? n : n + offset});
  const Bits shift = round_to(n.format(), integer_shift(n.format()));
  return call(ir::Op::ldexp, {p, low_bits_of(target, n, 0) - (shift - offset)});
}

Value two_to_the(const target::Target& target, Value n, int offset) {
  if (target.has(ir::Op::scalef, n.type())) return call(ir::Op::scalef, {power_of_two(offset), n});
  const Value wide = with_room(n);
  const Format format = wide.format();
  const int bias = format.bias + offset;
  const Value pattern = shifts(target, wide)
                            ? low_bits_of(target, wide, bias) << format.fraction_bits()
                            : convert(target, (wide + bias) * format.min_normal(), integer_like(wide.type()));
  return cast(from_bits(pattern, wide.type()), n.type());
}

// 2^n is split into two normal factors. Only the second product rounds, unless the result is zero anyway.
Value times_two_to_the(const target::Target& target, Value p, Value n) {
  if (scales_at_once(target, p.type())) return scaled_by(target, p, n);
  if (lacks_room(n.format()) || !shifts(target, n)) {
    const Value half = nearest_integer(n * 0.5);
    const Value partial = p * two_to_the(target, half);
    return partial * two_to_the(target, n - half);
  }
  const Format format = n.format();
  const Value fields = low_bits_of(target, n, 2 * format.bias);
  const Value half = shifted_right(target, fields, 1);
  const Value partial = p * from_bits(half << format.fraction_bits(), n.type());
  return partial * from_bits((fields - half) << format.fraction_bits(), n.type());
}

double short_constant(const target::Target& target, double number) {
  return target.cost_model.value == target::CostModel::in_order ? kBf16.to_double(round_to(kBf16, number))
                                                                : number;
}

Parts decompose(const target::Target& target, Value x, double lowest, bool subnormals) {
  const Format format = x.format();
  if (target.has(ir::Op::getexp, x.type()) && target.has(ir::Op::getmant, x.type()) &&
      (subnormals || lowest == 1))
    return parts_by_getexp(x, lowest);
  if (subnormals) {
    const Value tiny = x < power_of_two(format.emin());
    const Parts parts = decompose(target, select(tiny, x * power_of_two(format.precision), x), lowest, false);
    return {parts.significand, select(tiny, parts.exponent - format.precision, parts.exponent)};
  }
  if (target.has(ir::Op::setexp, x.type()) && target.has(ir::Op::from_sign_magnitude, integer_like(x.type())))
    return parts_by_fields(x, lowest);
  // Subtracting the pattern of `lowest` leaves the exponent in the exponent field.
  const Value field = (bits(x) - round_to(format, lowest)) & -static_cast<double>(format.min_normal());
  return {from_bits(bits(x) - field, x.type()),
          convert(target, field, x.type()) * power_of_two(-format.fraction_bits())};
}

Value with_sign_of(const target::Target& target, Value magnitude, Value x) {
  if (target.has(ir::Op::copysign, x.type())) return copysign(magnitude, x);
  const Value sign = bits(x) & x.format().sign_bit();
  return from_bits(sign | bits(magnitude), x.type());
}

Value magnitude_of(const Setting& setting, Value x) { return setting.domain().lo > 0 ? x : abs(x); }

Value odd_extension(const Setting& setting, Value at_magnitude, Value x) {
  return setting.domain().lo > 0 ? at_magnitude : with_sign_of(setting.target(), at_magnitude, x);
}

Value by_sign(const Setting& setting, Value x, Value below, ir::Operand above) {
  if (setting.domain().hi < 0) return below;
  if (setting.domain().lo < 0) return select(x < 0, below, above);
  return above.value.program != nullptr ? above.value : constant_like(x, above.number);
}

Value clamp(Value x, const Domain& domain, double lo, double hi) {
  if (domain.lo < lo) x = max(x, lo);
  return domain.hi > hi ? min(x, hi) : x;
}

bool flushes(const target::Target& target, ir::Op op, Type type) {
  const target::InstructionSpec* spec = target.find(info(op).instruction, type);
  return spec != nullptr && (spec->flush.value || target.partly_fuses(type));
}

bool has_subnormals(const Setting& setting) {
  return setting.domain().least < power_of_two(setting.format().emin()) &&
         !setting.target().partly_fuses(setting.compute());
}

}  // namespace ulplab::kernels
