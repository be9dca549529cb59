#include "ulplab/language/literal.h"

#include <cmath>

#include "ulplab/base/error.h"

namespace ulplab::language {
namespace {

constexpr mpfr_prec_t kIrrationalBits = 512;

[[noreturn]] void too_long() {
  fail("this number needs more than the limit of {} bits to be held exactly; write a shorter one, 0 or inf",
       kMostLiteralBits);
}

[[noreturn]] void not_a_number(std::string_view text) {
  fail(
      "{} is not a number; write it as in 2, 0.5, 1e-3, 0x7f or 0x1.8p+1, with no suffix, and * for a "
      "product",
      in_quotes(text));
}

mpq_class fraction_of(const BigFloat& value) {
  if (std::abs(mpfr_get_exp(value.get())) > static_cast<mpfr_exp_t>(kMostLiteralBits)) too_long();
  mpq_class fraction;
  mpfr_get_q(fraction.get_mpq_t(), value.get());
  return fraction;
}

BigFloat big_float_of(const mpq_class& fraction, mpfr_prec_t precision) {
  BigFloat value(0, precision);
  mpfr_set_q(value.get(), fraction.get_mpq_t(), MPFR_RNDN);
  return value;
}

template <class Number>
Number combine(Op op, const Number& a, const Number& b) {
  if (op == Op::add) return a + b;
  if (op == Op::sub) return a - b;
  return op == Op::mul ? Number(a * b) : Number(a / b);
}

}  // namespace

Literal::Literal(double value) : outline_(value) {
  if (!std::isfinite(value) || value == 0) return;
  fraction_ = value;
  outline_ = std::copysign(1.0, value);
}

Literal::Literal(mpq_class value) : fraction_(std::move(value)), outline_(sgn(fraction_)) {
  if (size_in_bits() > kMostLiteralBits) too_long();
}

Literal Literal::parse(std::string_view text) {
  const std::string lower = lower_case(text);
  std::string_view rest = lower;
  const bool negative = rest.starts_with('-');
  rest.remove_prefix(negative ? 1 : 0);
  const bool hex = rest.starts_with("0x");
  rest.remove_prefix(hex ? 2 : 0);
  const std::vector<std::string> parts = split(rest, hex ? "p" : "e");
  const std::vector<std::string> halves = split(parts[0], ".");
  const std::string digits = join(halves, "");
  const std::string power = parts.size() == 1 ? "0" : parts[1];
  const size_t sign_length = power.starts_with('+') || power.starts_with('-') ? 1 : 0;
  if (parts.size() > 2 || halves.size() > 2 || digits.empty() || power.size() == sign_length ||
      digits.find_first_not_of(hex ? "0123456789abcdef" : "0123456789") != std::string::npos ||
      power.find_first_not_of("0123456789", sign_length) != std::string::npos) {
    not_a_number(text);
  }
  if (digits.find_first_not_of('0') == std::string::npos) return Literal(negative ? -0.0 : 0.0);
  const auto size = parse_integer(power.substr(sign_length));
  if (!size || *size > static_cast<int64_t>(kMostLiteralBits) || digits.size() > kMostLiteralBits) too_long();
  const int64_t places = halves.size() == 2 ? std::ssize(halves[1]) * (hex ? 4 : 1) : 0;
  const int64_t exponent = (power.starts_with('-') ? -*size : *size) - places;
  mpz_class scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), hex ? 2 : 10, std::abs(exponent));
  const mpq_class significand(mpz_class(digits, hex ? 16 : 10) * (negative ? -1 : 1));
  return Literal(combine<mpq_class>(exponent < 0 ? Op::div : Op::mul, significand, scale));
}

Literal Literal::pi() {
  BigFloat value(0, kIrrationalBits);
  mpfr_const_pi(value.get(), MPFR_RNDN);
  return Literal(fraction_of(value));
}

double Literal::odd_double() const {
  if (fraction_ == 0) return outline_;
  BigFloat value(0, 64);
  const int ternary = mpfr_set_q(value.get(), fraction_.get_mpq_t(), MPFR_RNDZ);
  return value.odd_double(ternary == 0 ? 0 : ternary < 0 ? 1 : -1);
}

std::optional<int64_t> Literal::whole() const {
  if (!is_finite() || fraction_.get_den() != 1 || abs(fraction_) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(fraction_.get_d());
}

size_t Literal::size_in_bits() const {
  return mpz_sizeinbase(fraction_.get_num_mpz_t(), 2) + mpz_sizeinbase(fraction_.get_den_mpz_t(), 2);
}

std::string Literal::text() const {
  if (fraction_ == 0) return fmt::format("{}", outline_);
  if (const auto value = whole(); value && std::abs(*value) >> 34 == 0) return std::to_string(*value);
  std::array<char, 32> buffer{};
  mpfr_snprintf(buffer.data(), buffer.size(), "%.6Rg", big_float_of(fraction_, 64).get());
  return buffer.data();
}

bool Literal::is_finite() const { return std::isfinite(outline_); }

std::partial_ordering operator<=>(const Literal& a, const Literal& b) {
  if (!a.is_finite() || !b.is_finite()) return a.outline_ <=> b.outline_;
  return cmp(a.fraction_, b.fraction_) <=> 0;
}

// Where there is no fraction to work with, IEEE 754 gives the result from the signs alone.
Literal Literal::arithmetic(Op op, const Literal& b) const {
  const bool sum = op == Op::add || op == Op::sub;
  const bool fractions = sum ? fraction_ != 0 || b.fraction_ != 0 : fraction_ != 0 && b.fraction_ != 0;
  if (!is_finite() || !b.is_finite() || !fractions) return Literal(combine(op, outline_, b.outline_));
  return Literal(combine(op, fraction_, b.fraction_));
}

Literal Literal::function(const ir::Operation& operation) const {
  const bool rounds = operation.op == Op::integral;
  if (rounds && fraction_.get_den() == 1) return *this;
  if (rounds && abs(fraction_) > 0x1p50) fail("{} is too large to round to an integer", text());
  if (rounds) return Literal(round_to_integral(odd_double(), operation.mode));
  const auto function = operation.op == Op::sqrt ? mpfr_sqrt : operation.op == Op::exp ? mpfr_exp : mpfr_log;
  const BigFloat argument = fraction_ == 0 ? BigFloat(outline_) : big_float_of(fraction_, kMostLiteralBits);
  if (operation.op == Op::exp && abs(fraction_) > static_cast<double>(kMostLiteralBits)) too_long();
  BigFloat value(0, kIrrationalBits);
  function(value.get(), argument.get(), MPFR_RNDN);
  return mpfr_regular_p(value.get()) != 0 ? Literal(fraction_of(value)) : Literal(value.to_double());
}

mpz_class Literal::integer(Op op) const {
  if (!is_finite() || fraction_.get_den() != 1)
    fail("{} needs whole numbers, not {}", info(op).description, text());
  return fraction_.get_num();
}

Literal Literal::bitwise(Op op, const Literal& b) const {
  const mpz_class left = integer(op);
  const mpz_class right = b.integer(op);
  if (op == Op::bit_and) return Literal(mpq_class(left & right));
  if (op == Op::bit_or) return Literal(mpq_class(left | right));
  if (op == Op::bit_xor) return Literal(mpq_class(left ^ right));
  if (right < 0) fail("a shift's count is 0 or more, not {}", b.text());
  if (right > kMostLiteralBits) too_long();
  if (op == Op::shl) return Literal(mpq_class(left << right.get_ui()));
  if (op == Op::shr && left < 0) fail("shr of {} depends on a width; write it as i32({})", text(), text());
  return Literal(mpq_class(left >> right.get_ui()));
}

std::optional<Literal> exactly(const ir::Operation& operation, const Literal& a, const Literal& b) {
  const Op op = operation.op;
  if (op == Op::add || op == Op::sub || op == Op::mul || op == Op::div) return a.arithmetic(op, b);
  if (op == Op::copysign && (std::isnan(a.outline_) || std::isnan(b.outline_))) return std::nullopt;
  if (op == Op::copysign)
    return std::signbit(a.outline_) == std::signbit(b.outline_) ? a : a.arithmetic(Op::mul, Literal(-1));
  if (op == Op::abs && !std::signbit(a.outline_)) return a;
  if (op == Op::neg || op == Op::abs) return a.arithmetic(Op::mul, Literal(-1));
  if (op == Op::sqrt || op == Op::exp || op == Op::ln || op == Op::integral) return a.function(operation);
  if (op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor || is_shift(op)) return a.bitwise(op, b);
  if (op != Op::min && op != Op::max) return std::nullopt;
  if (std::isnan(a.outline_) || std::isnan(b.outline_)) return std::isnan(a.outline_) ? a : b;
  const bool less = std::is_eq(a <=> b) ? std::signbit(a.outline_) : a < b;
  return less == (op == Op::min) ? a : b;
}

}  // namespace ulplab::language
