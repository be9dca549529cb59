// The operation table. An operation needs a row here and nothing else: exec/ runs one that has no SIMD form
// through its scalar meaning.
//
// Products of two operands are exact in a double. Their quotients and square roots are not, but a double is
// too precise to land on a value or a tie of a narrower format unless the exact result does.

#include "ulplab/ir/operations.h"

#include <algorithm>
#include <cmath>

#include "ulplab/exact/oracle.h"
#include "ulplab/ir/library_functions.h"
#include "ulplab/ir/tensix.h"

namespace ulplab::ir {
namespace {

// Each of these pairs a type rule with all the meanings that it needs. One argument serves as all of them.
constexpr OpMeaning on_numbers(auto real, auto exact, auto integer) {
  return {TypeRule::numbers, real, exact, integer};
}
constexpr OpMeaning on_numbers(auto all) { return on_numbers(all, all, all); }
constexpr OpMeaning on_floats(auto real, auto exact) { return {TypeRule::floats, real, exact}; }
constexpr OpMeaning on_floats(auto both) { return on_floats(both, both); }
constexpr OpMeaning converting(auto both) { return {TypeRule::conversion, both, both}; }
constexpr OpMeaning reducing(auto real, auto exact) { return {TypeRule::reduction, real, exact}; }
constexpr OpMeaning on_integers(auto bits) { return {.rule = TypeRule::integers, .bits = bits}; }
constexpr OpMeaning comparing(auto holds) { return {.rule = TypeRule::comparison, .holds = holds}; }
constexpr OpMeaning on_bits(TypeRule rule, auto bits, auto ideal) {
  return {.rule = rule, .bits = bits, .ideal = ideal};
}

// NaN wins, and -0 is below +0.
template <class T>
T lesser(const T& a, const T& b) {
  using std::isnan, std::signbit;
  return isnan(a) || a < b || (a == b && signbit(a)) ? a : b;
}

int64_t integer_sum(const Semantics& s, int64_t a, int64_t b) {
  return s.saturate ? round_result(s, static_cast<double>(a + b)) : a + b;
}

double multiply_add(Operands<double> v) {
  const double product = v.s.fused ? v.a * v.b : value_of(v.s.type, round_result(v.s, v.a * v.b));
  return odd_sum(v.s.negate_product ? -product : product, v.s.negate_addend ? -v.c : v.c);
}

Bits with_sign_bit(Operands<Bits> v) {
  return format_of(v.s.type).magnitude(v.a) | format_of(v.s.type).sign(v.b);
}

double table_value(Operands<double> v) {
  const Format format = format_of(v.s.type);
  return format.to_double(estimate(v.s.op, v.s.table, format, round_to(format, v.a), v.s.segments.get()));
}

double whole_number(const Semantics& s, double x) {
  const double whole = round_to_integral(x, s.mode);
  return whole == 0 && !s.integral_keeps_negative_zero ? 0.0 : whole;
}

template <class T>
T lesser_number(const T& a, const T& b) {
  using std::isnan;
  return isnan(a) ? b : isnan(b) ? a : lesser(a, b);
}

// 2^floor(n). Past 2^400 it takes any fp32 value out of range, so the exponent stops there.
double scale_of(double n) {
  if (!std::isfinite(n)) return n < 0 ? 0 : n;
  return power_of_two(static_cast<int>(std::floor(std::clamp(n, -400.0, 400.0))));
}

template <class T>
T times_scale(const T& a, double n) {
  using std::isnan;
  return isnan(a) && std::isinf(n) ? T(scale_of(n)) : a * T(scale_of(n));
}
constexpr auto kScaledReal = [](auto v) { return times_scale(v.a, v.b); };
constexpr auto kScaledExact = [](auto v) { return times_scale(v.a, v.b.to_double(MPFR_RNDD)); };

// Zeros and infinities have the significand 1.
template <class T>
T significand_in(const T& x, double truncated) {
  using std::abs;
  if (std::isnormal(truncated)) return abs(x) * T(power_of_two(-exponent_of(truncated)));
  return std::isnan(truncated) ? x : T(1);
}

// The low bits of the integer pick 2^(i/64), or in fp16 2^(i/32), and those above them are the exponent
// field.
Bits exp_table_entry(Operands<Bits> v) {
  const Format format = format_of(v.s.type);
  const Bits cells = 1U << fexpa_index_bits(format);
  static const std::array<double, 64> powers = [] {
    std::array<double, 64> all{};
    for (size_t i = 0; i < all.size(); ++i) all[i] = exact::odd_value(mpfr_exp2, static_cast<double>(i) / 64);
    return all;
  }();
  return ((v.a / cells << format.fraction_bits()) & format.infinity()) |
         round_to(format, powers.at(v.a % cells * (64 / cells))) % format.min_normal();
}

Bits exponent_field(Operands<Bits> v) {
  return format_of(v.s.operand_type).magnitude(v.a) >> format_of(v.s.operand_type).fraction_bits();
}

// The first operand, with the bits of a mask taken from `bits`.
Bits replaced_in(Operands<Bits> v, Bits mask, Bits bits) { return (v.a & ~mask) | (bits & mask); }
Bits with_exponent_field(Operands<Bits> v, Bits field) {
  return replaced_in(v, format_of(v.s.type).infinity(), field << format_of(v.s.type).fraction_bits());
}

// Ties go away from zero, and NaN gives the cap. A signed result is a sign and a magnitude, and never -0.
template <Bits kCap, bool kSigned>
constexpr OpMeaning kCapped = on_bits(
    TypeRule::to_integer,
    [](Operands<Bits> v) {
      const double size = std::abs(value_of(v.s.operand_type, v.a));
      const Bits whole = size < kCap ? static_cast<Bits>(std::round(size)) : kCap;
      return whole | (kSigned && whole != 0 ? format_of(v.s.operand_type).sign(v.a) : 0);
    },
    [](Operands<const Ideal&> v) { return Ideal::of(v.s.type, apply(v.s, v.a.bits)); });

// It truncates, and is unsigned if its immediate is 1. No source says what a division by zero gives, and here
// it sets every bit.
Bits whole_quotient(Operands<Bits> v) {
  const auto number = [&](Bits x) { return v.s.immediate != 0 ? int64_t{x} : signed_value(v.s.type, x); };
  return wrap_to(v.s.type, v.b == 0 ? -1 : number(v.a) / number(v.b));
}

constexpr OpMeaning kSumming =
    reducing([](auto v) { return odd_sum(v.a, v.b); }, [](auto v) { return v.a + v.b; });

Ideal as_on_target(Operands<const Ideal&> v) { return Ideal::of(v.s.type, apply(v.s, v.a.bits)); }

// clang-format off
constexpr std::array<OpInfo, static_cast<size_t>(Op::count)> kOps = {{
    {Op::input, "input", "input", 0, "", "", {}, on_bits(TypeRule::leaf, [](auto v) { return v.a; }, as_on_target)},
    {Op::constant, "constant", "constant", 0, "", "", {},
     on_bits(TypeRule::leaf, [](auto v) { return v.s.immediate; }, as_on_target)},
    {Op::add, "add", "add", 2, "Add", "Adds", {"+"},
     on_numbers([](auto v) { return odd_sum(v.a, v.b); }, [](auto v) { return v.a + v.b; },
                [](auto v) { return integer_sum(v.s, v.a, v.b); })},
    {Op::sub, "sub", "subtract", 2, "Sub", "", {"-"},
     on_numbers([](auto v) { return odd_sum(v.a, -v.b); }, [](auto v) { return v.a - v.b; },
                [](auto v) { return v.a - v.b; })},
    {Op::mul, "mul", "multiply", 2, "Mul", "Muls", {"*"}, on_numbers([](auto v) { return v.a * v.b; })},
    {Op::div, "div", "divide", 2, "Div", "", {"/"}, on_floats([](auto v) { return v.a / v.b; })},
    {Op::neg, "neg", "negation", 1, "", "", {"-"}, on_numbers([](auto v) { return -v.a; })},
    {Op::abs, "abs", "absolute value", 1, "Abs", "", {"abs(x)"},
     on_bits(TypeRule::floats, [](auto v) { return format_of(v.s.type).magnitude(v.a); },
             [](auto v) { return Ideal{abs(v.a.real), apply(v.s, v.a.bits)}; })},
    {Op::copysign, "copysign", "copysign", 2, "CopySign", "CopySigns", {"copysign(a, b)"},
     on_bits(TypeRule::floats, with_sign_bit, [](auto v) {
       return Ideal{ideally(mpfr_copysign, v.a.real, v.b.real), apply(v.s, v.a.bits, v.b.bits)}; })},
    {Op::min, "min", "minimum", 2, "Min", "Mins", {"min(a, b)"},
     on_numbers([](auto v) { return lesser(v.a, v.b); })},
    {Op::max, "max", "maximum", 2, "Max", "Maxs", {"max(a, b)"},
     on_numbers([](auto v) { return -lesser(-v.a, -v.b); })},
    {Op::mad, "mad", "multiply-add", 3, "MulAddDst", "Axpy", {"mad(a, b, c)", "poly(x, c0, c1, ...)"},
     on_numbers(multiply_add,
                [](auto v) { return (v.s.negate_product ? -v.a : v.a) * v.b + (v.s.negate_addend ? -v.c : v.c); },
                [](auto v) { return integer_sum(v.s, signed_value(v.s.type, v.a * v.b), v.c); })},
    {Op::rec, "rec", "reciprocal", 1, "Reciprocal", "", {"rec(x) or rec(x, 6x7)"},
     on_floats(table_value, unbounded_estimate)},
    {Op::rsq, "rsq", "reciprocal square root", 1, "Rsqrt", "", {"rsq(x) or rsq(x, 6x7)"},
     on_floats(table_value, unbounded_estimate)},
    {Op::newton, "newton", "Newton step", 2, "NewtonIter", "", {"newton(a, y)"},
     on_floats([](auto v) { return odd_sum(-(v.a * v.b), 2); }, [](auto v) { return BigFloat(2) - v.a * v.b; })},
    {Op::sqrt, "sqrt", "square root", 1, "Sqrt", "", {"sqrt(x)"},
     on_floats([](auto v) { return std::sqrt(v.a); }, [](auto v) { return ideally(mpfr_sqrt, v.a); })},
    {Op::exp, "exp", "exponential", 1, "Exp", "", {"exp(x)"},
     on_floats([](auto v) { return exact::odd_value(mpfr_exp, v.a); }, [](auto v) { return ideally(mpfr_exp, v.a); })},
    {Op::ln, "ln", "logarithm", 1, "Ln", "", {"ln(x)"},
     on_floats([](auto v) { return exact::odd_value(mpfr_log, v.a); }, [](auto v) { return ideally(mpfr_log, v.a); })},
    // The language spells a conversion with the name of each type.
    {Op::cast, "cast", "conversion", 1, "Cast", "", {}, converting([](auto v) { return v.a; })},
    {Op::integral, "integral", "rounding to an integer", 1, "Cast", "", {"rint(x) or rint(x, ceil)", "floor(x)"},
     on_floats([](auto v) { return whole_number(v.s, v.a); },
               [](auto v) { return abs(v.a) < 0x1p50 ? BigFloat(whole_number(v.s, v.a.odd_double())) : v.a; })},
    {Op::bitcast, "bitcast", "reinterpretation", 1, "", "", {"bits(x)", "from_bits(i) or from_bits(i, bf16)"},
     on_bits(TypeRule::reinterpretation, [](auto v) { return v.a; }, reinterpreted)},
    {Op::bit_and, "and", "bitwise and", 2, "And", "", {"&"}, on_integers([](auto v) { return v.a & v.b; })},
    {Op::bit_or, "or", "bitwise or", 2, "Or", "", {"|"}, on_integers([](auto v) { return v.a | v.b; })},
    {Op::bit_xor, "xor", "exclusive or", 2, "Xor", "", {"xor(a, b)", "^"}, on_integers([](auto v) { return v.a ^ v.b; })},
    {Op::shl, "shl", "left shift", 1, "ShiftLeft", "", {"<<"},
     on_integers([](auto v) { return wrap_to(v.s.type, v.a << v.s.immediate); })},
    {Op::sar, "sar", "right shift", 1, "ShiftRight", "", {">>"},
     on_integers([](auto v) { return wrap_to(v.s.type, signed_value(v.s.type, v.a) >> v.s.immediate); })},
    {Op::shr, "shr", "right shift", 1, "ShiftRight", "", {"shr(i, count)"},
     on_integers([](auto v) { return v.a >> v.s.immediate; })},
    {Op::lt, "lt", "comparison", 2, "Compare", "Compares", {"<", ">"}, comparing([](auto c) { return c < 0; })},
    {Op::le, "le", "comparison", 2, "Compare", "Compares", {"<=", ">="}, comparing([](auto c) { return c <= 0; })},
    {Op::eq, "eq", "comparison", 2, "Compare", "Compares", {"=="}, comparing([](auto c) { return c == 0; })},
    {Op::ne, "ne", "comparison", 2, "Compare", "Compares", {"!="}, comparing([](auto c) { return c != 0; })},
    {Op::select, "select", "selection", 3, "Select", "", {"select(condition, a, b)"},
     on_bits(TypeRule::selection, [](auto v) { return v.a != 0 ? v.b : v.c; },
             [](auto v) { return v.a.bits != 0 ? v.b : v.c; })},
    {Op::lookup, "lookup", "table lookup", 1, "Gather", "", {"lookup(i, v0, v1, ...)"},
     on_bits(TypeRule::lookup,
             [](auto v) { return v.a < v.s.entries.size() ? v.s.entries[v.a] : missing_entry(v.s.type); },
             as_on_target)},
    {Op::row_sum, "row_sum", "sum of a row", 1, "ReduceSum", "", {"row_sum(x) or row_sum(x, serial)"}, kSumming},
    {Op::row_mean, "row_mean", "mean of a row", 1, "ReduceSum", "", {"row_mean(x) or row_mean(x, serial)"}, kSumming},
    {Op::row_max, "row_max", "maximum of a row", 1, "ReduceMax", "", {"row_max(x)"},
     reducing([](auto v) { return -lesser(-v.a, -v.b); }, [](auto v) { return -lesser(-v.a, -v.b); })},
    {Op::row_variance, "row_variance", "variance of a row", 1, "ReduceSum", "",
     {"row_variance(x) or row_variance(x, serial)"}, kSumming},
    {Op::dot, "dot", "dot product", 2, "Mmad", "", {"dot(a, b)"}, kSumming},
    // A negation becomes this on a target that has it.
    {Op::flip_sign, "negate", "negation", 1, "Neg", "", {},
     on_bits(TypeRule::floats, [](auto v) { return v.a ^ format_of(v.s.type).sign_bit(); },
             [](auto v) { return Ideal{-v.a.real, apply(v.s, v.a.bits)}; })},
    {Op::fmin, "fmin", "minimum of numbers", 2, "MinNumber", "", {"fmin(a, b)"},
     on_floats([](auto v) { return lesser_number(v.a, v.b); })},
    {Op::fmax, "fmax", "maximum of numbers", 2, "MaxNumber", "", {"fmax(a, b)"},
     on_floats([](auto v) { return -lesser_number(-v.a, -v.b); })},
    {Op::newton_rsq, "newton_rsq", "Newton step for a root", 2, "RsqrtStep", "", {"newton_rsq(a, b)"},
     on_floats([](auto v) { return odd_sum(-(v.a * v.b), 3) / 2; },
               [](auto v) { return (BigFloat(3) - v.a * v.b) / BigFloat(2); })},
    {Op::fexpa, "fexpa", "table of powers of two", 1, "ExpTable", "", {"fexpa(i)"},
     on_bits(TypeRule::to_float, exp_table_entry, as_on_target)},
    {Op::ldexp, "ldexp", "scaling by an integer", 2, "Ldexp", "", {"ldexp(x, i)"},
     {TypeRule::scaling, kScaledReal, kScaledExact}},
    {Op::scalef, "scalef", "scaling by a float", 2, "Scale", "", {"scalef(a, b)"}, on_floats(kScaledReal, kScaledExact)},
    {Op::getexp, "getexp", "exponent", 1, "GetExp", "", {"getexp(x)"},
     on_floats([](auto v) { return std::logb(v.a); }, [](auto v) { return BigFloat(std::logb(v.a.to_double(MPFR_RNDZ))); })},
    {Op::getmant, "getmant", "significand", 1, "GetMant", "", {"getmant(x)"},
     on_floats([](auto v) { return significand_in(v.a, v.a); },
               [](auto v) { return significand_in(v.a, v.a.to_double(MPFR_RNDZ)); })},
    {Op::exexp, "exexp", "exponent field", 1, "ExExp", "", {"exexp(x)"},
     on_bits(TypeRule::to_integer,
             [](auto v) { return wrap_to(v.s.type, exponent_field(v) - format_of(v.s.operand_type).bias); }, on_fields)},
    {Op::exman, "exman", "fraction field", 1, "ExMan", "", {"exman(x)"},
     on_bits(TypeRule::to_integer, [](auto v) {
       return v.a % format_of(v.s.operand_type).min_normal() + format_of(v.s.operand_type).min_normal(); }, on_fields)},
    {Op::setexp, "setexp", "write to the exponent field", 2, "SetExp", "SetExps", {"setexp(x, i)"},
     on_bits(TypeRule::scaling, [](auto v) { return with_exponent_field(v, v.b); }, on_fields)},
    {Op::setman, "setman", "write to the fraction field", 2, "SetMan", "SetMans", {"setman(x, i)"},
     on_bits(TypeRule::scaling, [](auto v) { return replaced_in(v, format_of(v.s.type).min_normal() - 1, v.b); }, on_fields)},
    {Op::addexp, "addexp", "sum of the exponent field and a value", 2, "AddExp", "AddExps", {"addexp(x, n)"},
     on_bits(TypeRule::scaling, [](auto v) {
       return format_of(v.s.type).is_finite(v.a) ? with_exponent_field(v, exponent_field(v) + v.b) : v.a; }, on_fields)},
    {Op::to_u8, "to_u8", "rounding to a capped integer", 1, "ToU8", "", {"to_u8(x)"}, kCapped<255, false>},
    {Op::to_s8, "to_s8", "rounding to a capped integer", 1, "ToS8", "", {"to_s8(x)"}, kCapped<127, true>},
    {Op::to_u16, "to_u16", "rounding to a capped integer", 1, "ToU16", "", {"to_u16(x)"}, kCapped<65535, false>},
    {Op::to_s16, "to_s16", "rounding to a capped integer", 1, "ToS16", "", {"to_s16(x)"}, kCapped<32767, true>},
    {Op::from_sign_magnitude, "from_sign_magnitude", "conversion of a sign and a magnitude", 1, "FromSignMagnitude", "",
     {"from_sign_magnitude(i)"}, on_bits(TypeRule::to_float, [](auto v) {
       const Format format = format_of(v.s.type);
       return format.sign(v.a) | round_to(format, format.magnitude(v.a)); }, as_on_target)},
    {Op::lut8, "lut8", "table of three lines", 1, "Lut8", "", {"lut8(x, slope0, intercept0, ...)"},
     on_bits(TypeRule::floats, piecewise_bits, piecewise_ideal)},
    {Op::lut16, "lut16", "table of six lines", 1, "Lut16", "", {"lut16(x, slope0, intercept0, ...)"},
     on_bits(TypeRule::floats, piecewise_bits, piecewise_ideal)},
    // Only an Ascend C operator makes these two.
    {Op::quotient, "quotient", "integer division", 2, "Quotient", "", {}, on_integers(whole_quotient)},
    {Op::library, "library", "library function", 2, "Library", "", {}, on_floats(library_value, library_ideal)},
}};
// clang-format on

// Lowering makes a negation a multiplication, and a reinterpretation is free. All else needs an instruction.
constexpr bool is_complete(const OpInfo& row) {
  const bool free = row.operands == 0 || row.op == Op::neg || row.op == Op::bitcast;
  return &row == &kOps[static_cast<size_t>(row.op)] && free == row.instruction.empty() &&
         (row.meaning.rule == TypeRule::leaf) == (row.operands == 0);
}
static_assert(std::ranges::all_of(kOps, is_complete), "each Op needs a row, in order, with its meaning");

}  // namespace

std::span<const OpInfo> operations() { return kOps; }

}  // namespace ulplab::ir
