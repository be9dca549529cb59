#include "ulplab/ir/semantics.h"

#include <algorithm>
#include <cmath>

#include "ulplab/ir/dialects.h"

namespace ulplab::ir {
namespace {

Bits zero_like(Format format, Bits x) { return format.is_binary() ? format.sign(x) : 0; }

Bits flushed(const Semantics& s, Type type, Bits x) {
  return s.flush && is_float(type) && format_of(type).is_subnormal(x) ? zero_like(format_of(type), x) : x;
}

// Saturates and flushes a rounded result.
Bits finish(const Semantics& s, Bits x) {
  const Format format = format_of(s.type);
  if (s.saturate && format.width <= 16 && !format.is_finite(x))
    return format.is_nan(x) ? 0 : format.sign(x) | format.max_finite();
  return flushed(s, s.type, x);
}

}  // namespace

Bits round_result(const Semantics& s, double exact) {
  const Format format = format_of(s.type);
  const Bits nearest = round_to(format, exact, s.mode);
  if (format.is_whole()) return nearest;
  // Where IEEE 754 would give an infinity, a format with none has only NaN.
  if (!format.has_infinity && !s.saturate && overflows(format, exact, s.mode) &&
      (std::isinf(exact) || rounds_outward(s.mode, exact < 0)))
    return format.sign(nearest) | format.quiet_nan();
  // An assumed rounding changes no exact result, and moves no result to or from zero or infinity.
  const bool moves = s.rounding != AssumedRounding::nearest && format.is_finite(nearest) &&
                     !format.is_zero(flushed(s, s.type, nearest)) && format.to_double(nearest) != exact;
  if (!moves) return finish(s, nearest);
  const int64_t below = round_to(format, std::abs(exact), Rounding::trunc);
  const int64_t moved = s.rounding == AssumedRounding::toward_zero ? below - s.slack : below + 1 + s.slack;
  const int64_t least = s.flush ? format.min_normal() : 1;
  return format.sign(nearest) | static_cast<Bits>(std::clamp<int64_t>(moved, least, format.max_finite()));
}

bool comparison_holds(const Semantics& s, std::partial_ordering order) {
  return info(s.op).meaning.holds(order) && (s.nan_is_unequal || order != std::partial_ordering::unordered);
}

Bits apply(const Semantics& s, Bits a, Bits b, Bits c) {
  if (s.dump) return finish(s, s.dump->at(flushed(s, s.type, a)));
  const OpMeaning& meaning = info(s.op).meaning;
  if (s.has_own_nan() || s.nan_rule != NanRule::propagate || s.dialect != Dialect::plain) {
    const Bits first = flushed(s, s.operand_type, a);
    const Bits second = flushed(s, operand_type_at(s.op, s.operand_type, 1), b);
    if (const std::optional<Bits> own = in_dialect(s, first, second, c))
      return is_float(s.type) ? finish(s, *own) : *own;
  }
  if (meaning.bits != nullptr) return meaning.bits({s, a, b, c});
  const auto real = [&](Bits x) { return value_of(s.operand_type, flushed(s, s.operand_type, x)); };
  if (meaning.rule == TypeRule::scaling)
    return round_result(s, meaning.real({s, real(a), value_of(integer_like(s.type), b), 0}));
  if (meaning.holds != nullptr) return comparison_holds(s, real(a) <=> real(b)) ? kTrue : 0;
  if (meaning.integer == nullptr || is_float(s.type))
    return round_result(s, meaning.real({s, real(a), real(b), real(c)}));
  const auto whole = [&](Bits x) { return signed_value(s.type, x); };
  return wrap_to(s.type, meaning.integer({s, whole(a), whole(b), whole(c)}));
}

}  // namespace ulplab::ir
