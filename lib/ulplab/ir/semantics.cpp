#include "ulplab/ir/semantics.h"

#include <algorithm>
#include <cmath>

#include "ulplab/exact/oracle.h"
#include "ulplab/target/seed_table.h"

// Products of two operands are exact in a double. Their quotients and square roots are not, but a double is
// too precise to land on a value or a tie of a narrower format unless the exact result does.

namespace ulplab {
namespace {

int64_t integer_of(Type type, Bits bits) {
  return type == Type::i16 ? int64_t{static_cast<int16_t>(bits)} : int64_t{static_cast<int32_t>(bits)};
}

Bits wrapped(Type type, int64_t value) {
  return static_cast<Bits>(value) & (type == Type::i16 ? 0xffffU : kTrue);
}

Bits saturated(Type type, double value) {
  const double limit = power_of_two(width_of(type) - 1);
  return std::isnan(value) ? 0 : wrapped(type, static_cast<int64_t>(std::clamp(value, -limit, limit - 1)));
}

Bits flushed(const Semantics& s, Type type, Bits x) {
  return s.flush && is_float(type) && format_of(type).is_subnormal(x) ? format_of(type).sign(x) : x;
}

double operand(const Semantics& s, Bits x) { return value_of(s.operand_type, flushed(s, s.operand_type, x)); }

// Flushing and saturation of a rounded result.
Bits finish(const Semantics& s, Bits x) {
  const Format format = format_of(s.type);
  if (s.saturate && format.width == 16 && !format.is_finite(x)) {
    return format.is_nan(x) ? 0 : format.sign(x) | format.max_finite();
  }
  return flushed(s, s.type, x);
}

Bits rounded(const Semantics& s, double exact) {
  const Format format = format_of(s.type);
  const Bits nearest = round_to(format, exact, s.mode);
  // Exact results stay, and nothing moves to or from zero or infinity.
  const bool moves = s.rounding != AssumedRounding::nearest && format.is_finite(nearest) &&
                     !format.is_zero(flushed(s, s.type, nearest)) && format.to_double(nearest) != exact;
  if (!moves) return finish(s, nearest);
  const int64_t below = round_to(format, std::abs(exact), Rounding::trunc);
  const int64_t moved = s.rounding == AssumedRounding::toward_zero ? below - s.slack : below + 1 + s.slack;
  const int64_t least = s.flush ? format.min_normal() : 1;
  return format.sign(nearest) | static_cast<Bits>(std::clamp<int64_t>(moved, least, format.max_finite()));
}

double minimum(double a, double b) {
  if (std::isnan(a) || std::isnan(b)) return a + b;
  return a < b || (a == b && std::signbit(a)) ? a : b;
}

Bits multiply_add(const Semantics& s, double a, double b, double c) {
  const double product = s.fused ? a * b : value_of(s.type, rounded(s, a * b));
  return rounded(s, odd_sum(s.negate_product ? -product : product, s.negate_addend ? -c : c));
}

Bits float_arithmetic(const Semantics& s, double a, double b, double c) {
  switch (s.op) {
    case Op::add: return rounded(s, odd_sum(a, b));
    case Op::sub: return rounded(s, odd_sum(a, -b));
    case Op::mul: return rounded(s, a * b);
    case Op::div: return rounded(s, a / b);
    case Op::neg: return rounded(s, -a);
    case Op::min: return rounded(s, minimum(a, b));
    case Op::max: return rounded(s, -minimum(-a, -b));
    case Op::mad: return multiply_add(s, a, b, c);
    case Op::newton: return rounded(s, odd_sum(-(a * b), 2));
    case Op::sqrt: return rounded(s, std::sqrt(a));
    case Op::exp: return rounded(s, odd_value(mpfr_exp, a));
    case Op::ln: return rounded(s, odd_value(mpfr_log, a));
    case Op::integral: {
      const double whole = round_to_integral(a, s.mode);
      return rounded(s, whole == 0 && !s.integral_keeps_negative_zero ? 0.0 : whole);
    }
    default: return rounded(s, a);  // a cast
  }
}

Bits integer_arithmetic(const Semantics& s, int64_t a, int64_t b, int64_t c) {
  const auto add = [&](int64_t x, int64_t y) {
    return s.saturate ? saturated(s.type, static_cast<double>(x + y)) : wrapped(s.type, x + y);
  };
  switch (s.op) {
    case Op::add: return add(a, b);
    case Op::sub: return wrapped(s.type, a - b);
    case Op::mul: return wrapped(s.type, a * b);
    case Op::neg: return wrapped(s.type, -a);
    case Op::min: return wrapped(s.type, std::min(a, b));
    case Op::max: return wrapped(s.type, std::max(a, b));
    default: return add(integer_of(s.type, wrapped(s.type, a * b)), c);  // mad
  }
}

bool compare(const Semantics& s, double a, double b) {
  switch (s.op) {
    case Op::lt: return a < b;
    case Op::le: return a <= b;
    case Op::eq: return a == b;
    default: return s.nan_is_unequal ? a != b : a < b || a > b;
  }
}

}  // namespace

double value_of(Type type, Bits bits) {
  return is_float(type) ? format_of(type).to_double(bits) : static_cast<double>(integer_of(type, bits));
}

Bits apply(const Semantics& s, Bits a, Bits b, Bits c) {
  if (s.dump) return finish(s, s.dump->at(flushed(s, s.type, a)));
  switch (s.op) {
    case Op::constant: return s.immediate;
    case Op::input:
    case Op::bitcast: return a;
    case Op::abs: return format_of(s.type).magnitude(a);
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::shl: return wrapped(s.type, int64_t{a} << s.immediate);
    case Op::sar: return wrapped(s.type, integer_of(s.type, a) >> s.immediate);
    case Op::shr: return a >> s.immediate;
    case Op::select: return a != 0 ? b : c;
    case Op::lookup: return a < s.entries.size() ? s.entries[a] : format_of(s.type).quiet_nan();
    case Op::rec:
    case Op::rsq: return finish(s, estimate(s.op, s.table, format_of(s.type), flushed(s, s.type, a)));
    default: break;
  }
  if (is_comparison(s.op)) return compare(s, operand(s, a), operand(s, b)) ? kTrue : 0;
  if (is_float(s.type)) return float_arithmetic(s, operand(s, a), operand(s, b), operand(s, c));
  if (s.op == Op::cast) return saturated(s.type, round_to_integral(operand(s, a), s.mode));
  return integer_arithmetic(s, integer_of(s.type, a), integer_of(s.type, b), integer_of(s.type, c));
}

}  // namespace ulplab
