// Where a chip's instruction departs from the meaning that the operation table gives it.

#include "ulplab/ir/dialects.h"

#include <cmath>

#include "ulplab/ir/tensix.h"

namespace ulplab::ir {
namespace {

bool signals(Format format, Bits x) { return format.is_nan(x) && (x & format.min_normal() / 2) == 0; }

// It rises with the pattern's place in NanRule::ordered.
int64_t place_in_order(Format format, Bits x) {
  return format.sign(x) != 0 ? -1 - int64_t{format.magnitude(x)} : int64_t{x};
}

std::optional<Bits> by_nan_rule(const Semantics& s, Bits a, Bits b) {
  const Format format = format_of(s.operand_type);
  const bool least = s.op == Op::min;
  switch (s.nan_rule) {
    case NanRule::propagate: break;
    case NanRule::number:
      if (format.is_nan(a) != format.is_nan(b)) return format.is_nan(a) ? b : a;
      break;
    case NanRule::second: {
      const std::partial_ordering order = format.to_double(a) <=> format.to_double(b);
      return (least ? order < 0 : order > 0) ? a : format.is_nan(b) ? format.quiet_nan() : b;
    }
    case NanRule::ordered: {
      const std::strong_ordering order = place_in_order(format, a) <=> place_in_order(format, b);
      if (is_comparison(s.op)) return comparison_holds(s, order) ? kTrue : 0;
      return (order < 0) == least ? a : b;
    }
  }
  return std::nullopt;
}

std::optional<Bits> as_tensix(const Semantics& s, Bits a) {
  if (s.op == Op::cast) return tensix_conversion(s, a);
  if (!format_of(s.type).is_nan(a)) return std::nullopt;
  if (s.op == Op::rec) return format_of(s.type).sign(a);
  return s.op == Op::abs ? std::optional(a) : std::nullopt;
}

std::optional<Bits> as_arm(const Semantics& s, Bits a, Bits b) {
  const Format format = format_of(s.type);
  if ((s.op == Op::fmin || s.op == Op::fmax) && (signals(format, a) || signals(format, b)))
    return format.quiet_nan();
  const bool zero_times_infinity =
      (format.is_zero(a) && format.is_inf(b)) || (format.is_inf(a) && format.is_zero(b));
  if (zero_times_infinity && (s.op == Op::newton || s.op == Op::newton_rsq))
    return round_to(format, s.op == Op::newton ? 2 : 1.5);
  return std::nullopt;
}

std::optional<Bits> as_x86(const Semantics& s, Bits a) {
  const Format format = format_of(s.type);
  if (s.op == Op::scalef && signals(format, a)) return format.quiet_nan();
  if (s.op != Op::cast || !is_float(s.operand_type) || !is_integer(s.type)) return std::nullopt;
  const double x = value_of(s.operand_type, a);
  return std::isnan(x) || overflows(format, x, s.mode) ? std::optional(format.lowest()) : std::nullopt;
}

}  // namespace

std::optional<Bits> in_dialect(const Semantics& s, Bits a, Bits b, Bits c) {
  if (s.multiply_add != MultiplyAdd::ieee && !is_piecewise(s.op)) return tensix_arithmetic(s, a, b, c);
  if (s.nan_rule != NanRule::propagate) return by_nan_rule(s, a, b);
  switch (s.dialect) {
    case Dialect::plain: break;
    case Dialect::tensix: return as_tensix(s, a);
    case Dialect::arm: return as_arm(s, a, b);
    case Dialect::x86: return as_x86(s, a);
  }
  return std::nullopt;
}

}  // namespace ulplab::ir
