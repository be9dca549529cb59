#include "ulplab/ir/ideal.h"

#include <algorithm>

#include "ulplab/ir/seed_table.h"

namespace ulplab::ir {
namespace {

int spacing_exponent(Format format, Bits bits) {
  return format.ulp_exponent(exponent_of(format.to_double(bits)));
}

Ideal pattern_of(Format format, const Ideal& x) {
  if (isnan(x.real)) return {BigFloat(), x.bits};
  if (abs(x.real) >= power_of_two(format.emax + 1))
    return {BigFloat(), round_to(format, x.real.odd_double())};
  const Bits below = round_to(format, x.real.odd_double(), Rounding::trunc);
  const BigFloat rest = abs(x.real - BigFloat(format.to_double(below)));
  return {times_power_of_two(rest, -spacing_exponent(format, below)), below};
}

Ideal float_of(Type type, const Ideal& i) {
  const Format format = format_of(type);
  Ideal x = Ideal::of(type, i.bits);
  if (!format.is_finite(i.bits) || i.real == 0) return x;
  const BigFloat rest = times_power_of_two(i.real, spacing_exponent(format, i.bits));
  const BigFloat real = format.sign(i.bits) != 0 ? x.real - rest : x.real + rest;
  return {real, round_to(format, real.odd_double())};
}

// Integer arithmetic is exact already. The fraction of a last place (see Ideal) passes through sums, and
// through masks that keep the last bit. Every other operation drops it.
Ideal integer_result(const Semantics& s, const Ideal& a, const Ideal& b, const Ideal& c) {
  Ideal result{BigFloat(), apply(s, a.bits, b.bits, c.bits)};
  if (s.op == Op::add) result.real = a.real + b.real;
  if (s.op == Op::sub) result.real = a.real - b.real;
  if (s.op == Op::bit_or || s.op == Op::bit_xor) result.real = std::max(a.real, b.real);
  if (s.op == Op::bit_and)
    result.real = std::max(b.bits % 2 != 0 ? a.real : BigFloat(), a.bits % 2 != 0 ? b.real : BigFloat());
  if (s.op == Op::min || s.op == Op::max) result.real = result.bits == a.bits ? a.real : b.real;
  const int carry = result.real >= 1 ? 1 : result.real < 0 ? -1 : 0;
  return carry == 0 ? result : Ideal{result.real - BigFloat(carry), wrap_to(s.type, result.bits + carry)};
}

}  // namespace

Ideal apply_exactly(const Semantics& s, const Ideal& a, const Ideal& b, const Ideal& c) {
  const OpMeaning& meaning = info(s.op).meaning;
  if (meaning.ideal != nullptr) return meaning.ideal({s, a, b, c});
  const bool from_float = is_float(s.operand_type);
  if (!from_float && !is_float(s.type)) return integer_result(s, a, b, c);
  // A chip's own rule still decides for NaN and between zeros.
  if (s.nan_rule != NanRule::propagate && (isnan(a.real) || isnan(b.real) || (a.real == 0 && b.real == 0)))
    return Ideal::of(s.type, apply(s, a.bits, b.bits));
  if (is_comparison(s.op)) return {BigFloat(), comparison_holds(s, a.real <=> b.real) ? kTrue : 0};
  const auto number = [&](const Ideal& x, size_t k) {
    const Type type = operand_type_at(s.op, s.operand_type, k);
    return is_float(type) ? x.real : BigFloat(value_of(type, x.bits)) + x.real;
  };
  const BigFloat real = meaning.exact({s, number(a, 0), number(b, 1), c.real});
  if (isnan(real) && (s.has_own_nan() || s.dialect == Dialect::arm)) {
    const Bits own = apply(s, a.bits, b.bits, c.bits);
    if (s.dialect == Dialect::arm || format_of(s.type).is_nan(own)) return Ideal::of(s.type, own);
  }
  if (is_integer(s.type)) return {BigFloat(), round_result(s, real.odd_double())};
  return {real, round_to(format_of(s.type), real.odd_double())};
}

BigFloat times_power_of_two(BigFloat x, int64_t exponent) {
  mpfr_mul_2si(x.get(), x.get(), exponent, MPFR_RNDN);
  return x;
}

// 1/sqrt(-0) is -inf, which MPFR's own reciprocal root does not give.
BigFloat estimated(Op op, const BigFloat& x) {
  return BigFloat(1) / (op == Op::rec ? x : ideally(mpfr_sqrt, x));
}

BigFloat unbounded_estimate(Operands<const BigFloat&> v) {
  if (!v.s.table || mpfr_regular_p(v.a.get()) == 0) return estimated(v.s.op, v.a);
  const int64_t binade = mpfr_get_exp(v.a.get()) - 1;
  const int64_t even = binade - (binade % 2 != 0 ? 1 : 0);
  const Bits reduced = round_to(kFp32, times_power_of_two(v.a, -even).to_double(MPFR_RNDZ), Rounding::trunc);
  const BigFloat entry(kFp32.to_double(estimate(v.s.op, v.s.table, kFp32, reduced, v.s.segments.get())));
  return times_power_of_two(entry, v.s.op == Op::rec ? -even : -even / 2);
}

Ideal on_fields(Operands<const Ideal&> v) {
  const Ideal a = pattern_of(format_of(v.s.operand_type), v.a);
  const Ideal result{v.s.op == Op::exexp    ? BigFloat()
                     : v.s.op == Op::setman ? v.b.real
                                            : a.real,
                     apply(v.s, a.bits, v.b.bits)};
  return is_float(v.s.type) ? float_of(v.s.type, result) : result;
}

Ideal reinterpreted(Operands<const Ideal&> v) {
  if (is_float(v.s.operand_type) == is_float(v.s.type)) return v.a;
  return is_float(v.s.type) ? float_of(v.s.type, v.a) : pattern_of(format_of(v.s.operand_type), v.a);
}

}  // namespace ulplab::ir
