#include "ulplab/explain/exact_machine.h"

#include <algorithm>
#include <cmath>

#include "ulplab/target/seed_table.h"

namespace ulplab {
namespace {

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

BigFloat with(Unary function, const BigFloat& a) {
  BigFloat result(0, kIdealBits);
  function(result.get(), a.get(), MPFR_RNDN);
  return result;
}

BigFloat with(Binary function, const BigFloat& a, const BigFloat& b) {
  BigFloat result(0, kIdealBits);
  function(result.get(), a.get(), b.get(), MPFR_RNDN);
  return result;
}

// The table's entry for the cell that x is in, with no bounds on the exponent.
BigFloat table_entry(const Step& step, const BigFloat& x) {
  if (!step.table || mpfr_regular_p(x.get()) == 0) return estimated(step.op, x);
  const int64_t binade = mpfr_get_exp(x.get()) - 1;
  const int64_t even = binade - (binade % 2 != 0 ? 1 : 0);
  const Bits reduced = round_to(kFp32, times_power_of_two(x, -even).to_double(MPFR_RNDZ), Rounding::trunc);
  const BigFloat entry(kFp32.to_double(estimate(step.op, step.table, kFp32, reduced)));
  return times_power_of_two(entry, step.op == Op::rec ? -even : -even / 2);
}

BigFloat integral(const Step& step, const BigFloat& x) {
  if (!(abs(x) < 0x1p50)) return x;
  const double whole = round_to_integral(x.odd_double(), step.mode);
  return BigFloat(whole == 0 && !step.integral_keeps_negative_zero ? 0.0 : whole);
}

BigFloat real_arithmetic(const Step& step, const BigFloat& a, const BigFloat& b, const BigFloat& c) {
  switch (step.op) {
    case Op::add: return with(mpfr_add, a, b);
    case Op::sub: return a - b;
    case Op::mul: return with(mpfr_mul, a, b);
    case Op::div: return with(mpfr_div, a, b);
    case Op::neg: return -a;
    case Op::min:
    case Op::max: return isnan(a) ? a : isnan(b) ? b : with(step.op == Op::min ? mpfr_min : mpfr_max, a, b);
    case Op::mad:
      return with(mpfr_add, with(mpfr_mul, step.negate_product ? -a : a, b), step.negate_addend ? -c : c);
    case Op::newton: return BigFloat(2) - with(mpfr_mul, a, b);
    case Op::rec:
    case Op::rsq: return table_entry(step, a);
    case Op::sqrt: return with(mpfr_sqrt, a);
    case Op::exp: return with(mpfr_exp, a);
    case Op::ln: return with(mpfr_log, a);
    case Op::integral: return integral(step, a);
    default: return a;  // a cast
  }
}

int spacing_exponent(Format format, Bits bits) {
  return format.ulp_exponent(exponent_of(format.to_double(bits)));
}

Ideal pattern_of(Format format, const Ideal& x) {
  if (isnan(x.real)) return {BigFloat(), x.bits};
  if (abs(x.real) >= power_of_two(format.emax + 1))
    return {BigFloat(), round_to(format, x.real.odd_double())};
  const Bits below = round_to(format, x.real.odd_double(), Rounding::trunc);
  return {
      times_power_of_two(abs(x.real - BigFloat(format.to_double(below))), -spacing_exponent(format, below)),
      below};
}

Ideal float_of(Type type, const Ideal& i) {
  const Format format = format_of(type);
  Ideal x = Ideal::of(type, i.bits);
  if (!format.is_finite(i.bits) || i.real == 0) return x;
  const BigFloat rest = times_power_of_two(i.real, spacing_exponent(format, i.bits));
  return {with(format.sign(i.bits) != 0 ? mpfr_sub : mpfr_add, x.real, rest), i.bits};
}

// The share of a last place goes through sums, and through masks that keep the last bit.
Ideal integer_arithmetic(const Step& step, const Ideal& a, const Ideal& b, const Ideal& c) {
  Ideal result{BigFloat(), apply(step, a.bits, b.bits, c.bits)};
  if (step.op == Op::add) result.real = with(mpfr_add, a.real, b.real);
  if (step.op == Op::sub) result.real = a.real - b.real;
  if (step.op == Op::bit_or) result.real = std::max(a.real, b.real);
  if (step.op == Op::bit_and)
    result.real = std::max(b.bits % 2 != 0 ? a.real : BigFloat(), a.bits % 2 != 0 ? b.real : BigFloat());
  if (step.op == Op::min || step.op == Op::max) result.real = result.bits == a.bits ? a.real : b.real;
  const int carry = result.real >= 1 ? 1 : result.real < 0 ? -1 : 0;
  if (carry == 0) return result;
  return {result.real - BigFloat(carry), (result.bits + carry) & (step.type == Type::i16 ? 0xffffU : kTrue)};
}

Ideal integer_of(const Step& step, const BigFloat& x) {
  const double limit = power_of_two(width_of(step.type) - 1);
  const double whole = isnan(x) ? 0 : std::clamp(integral(step, x).to_double(), -limit, limit - 1);
  return {BigFloat(), static_cast<Bits>(whole < 0 ? whole + 2 * limit : whole)};
}

bool compare(const Step& step, std::partial_ordering order) {
  switch (step.op) {
    case Op::lt: return std::is_lt(order);
    case Op::le: return std::is_lteq(order);
    case Op::eq: return std::is_eq(order);
    default: return order == std::partial_ordering::unordered ? step.nan_is_unequal : !std::is_eq(order);
  }
}

// 1.5 * 2^k or 2^(p-1), give or take an exponent's bias, and so large that a sum keeps few bits of a
// fraction.
bool is_shifting_constant(Format format, Bits bits) {
  const int binade = exponent_of(format.to_double(bits));
  if (binade < format.precision / 2 || binade > format.fraction_bits()) return false;
  const int64_t fraction = bits % format.min_normal();
  const int64_t bias = std::min<int64_t>(2 * format.emax + 2, format.min_normal() / 8);
  return std::abs(fraction - format.min_normal() / 2) <= bias ||
         (binade == format.fraction_bits() && fraction <= bias);
}

bool adds_shifting_constant(const Lowered& program, const Step& step) {
  if (!is_float(step.type) || !is_sum(step.op) || step.op == Op::newton) return false;
  for (size_t k = step.op == Op::mad ? 2 : 0; k < step.operands.size() && step.operands.at(k) >= 0; ++k) {
    const Step* addend = &program.steps[step.operands.at(k)];
    if (addend->instruction == "Copy") addend = &program.steps[addend->operands[0]];
    if (addend->op == Op::constant && is_shifting_constant(format_of(step.type), addend->immediate))
      return true;
  }
  return false;
}

}  // namespace

Ideal Ideal::of(Type type, Bits bits) {
  return {BigFloat(is_float(type) ? format_of(type).to_double(bits) : 0), bits};
}

bool Ideal::same_as(const Ideal& other) const {
  return bits == other.bits && (isnan(real) ? isnan(other.real) : real == other.real);
}

// Such a sum rounds on purpose if the constant is taken off again, or if its bits are read.
ExactMachine::ExactMachine(const Lowered& program)
    : program_(program), shifts_out_fraction_(program.steps.size()) {
  for (const Step& user : program.steps) {
    if (!(user.op == Op::bitcast && is_integer(user.type)) && !adds_shifting_constant(program, user))
      continue;
    for (const int operand : user.operands) {
      if (operand >= 0 && adds_shifting_constant(program, program.steps[operand]))
        shifts_out_fraction_[operand] = true;
    }
  }
}

bool ExactMachine::rounds_to_integer(int step) const {
  const Step& it = program_.steps[step];
  return shifts_out_fraction_[step] || it.op == Op::integral ||
         (it.op == Op::cast && is_integer(it.type) && is_float(it.operand_type));
}

IdealOperands ExactMachine::operands(int step, const Run& run) const {
  static const Ideal none;
  IdealOperands operands{};
  std::ranges::transform(program_.steps[step].operands, operands.begin(),
                         [&](int operand) { return operand >= 0 ? &run[operand] : &none; });
  return operands;
}

Ideal ExactMachine::value(int step, const IdealOperands& operands) const {
  const Step& it = program_.steps[step];
  const Ideal& a = *operands[0];
  const Ideal& b = *operands[1];
  const Ideal& c = *operands[2];
  const bool from_float = is_float(it.operand_type);
  if (it.op == Op::constant || it.op == Op::lookup) return Ideal::of(it.type, apply(it, a.bits));
  if (it.op == Op::select) return a.bits != 0 ? b : c;
  if (it.op == Op::bitcast && from_float == is_float(it.type)) return a;
  if (it.op == Op::bitcast && from_float) return pattern_of(format_of(it.operand_type), a);
  if (is_comparison(it.op) && from_float) return {BigFloat(), compare(it, a.real <=> b.real) ? kTrue : 0};
  if (!is_float(it.type)) return from_float ? integer_of(it, a.real) : integer_arithmetic(it, a, b, c);

  const Format format = format_of(it.type);
  if (it.op == Op::abs) return {abs(a.real), format.magnitude(a.bits)};
  BigFloat real = it.op == Op::bitcast ? float_of(it.type, a).real
                  : from_float         ? real_arithmetic(it, a.real, b.real, c.real)
                                       : with(mpfr_add, BigFloat(value_of(it.operand_type, a.bits)), a.real);
  const Bits nearest = it.op == Op::bitcast && isnan(real) ? a.bits : round_to(format, real.odd_double());
  return shifts_out_fraction_[step] ? Ideal::of(it.type, nearest) : Ideal{std::move(real), nearest};
}

void ExactMachine::finish(Run& run, int first, const Patch& patch) const {
  for (int step = first; step < std::ssize(run); ++step) {
    if (program_.steps[step].op == Op::input) continue;
    std::optional<Ideal> patched = patch ? patch(step, run) : std::nullopt;
    run[step] = patched ? std::move(*patched) : value(step, operands(step, run));
  }
}

// 1/sqrt(-0) is -inf, which MPFR's own reciprocal root does not give.
BigFloat estimated(Op op, const BigFloat& x) {
  return with(mpfr_div, BigFloat(1), op == Op::rec ? x : with(mpfr_sqrt, x));
}

BigFloat operator-(const BigFloat& a, const BigFloat& b) { return with(mpfr_sub, a, b); }

BigFloat times_power_of_two(BigFloat x, int64_t exponent) {
  mpfr_mul_2si(x.get(), x.get(), exponent, MPFR_RNDN);
  return x;
}

double relative_difference(const BigFloat& a, const BigFloat& b) {
  if (a == b || (isnan(a) && isnan(b))) return 0;
  const BigFloat ratio = with(mpfr_div, abs(a - b), std::max(abs(a), abs(b)));
  return isnan(ratio) ? 1 : ratio.to_double();
}

}  // namespace ulplab
