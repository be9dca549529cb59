#pragma once

#include <cmath>
#include <optional>

#include "ulplab/number/rounding.h"

namespace ulplab::exact {

// The right output for an exact value f, in any result type.
struct Want {
  enum class Kind : uint8_t {
    rounded,     // it is finite, and errors are measured from f
    not_finite,  // an infinity or NaN, so there is no error
    saturated,   // f overflows a type with no infinity. An output that differs has its error from want.
    truth,       // a bool, whose error is from want too
    none,        // f is NaN and the type has no NaN, so the input is skipped
  };

  Bits bits = 0;
  Kind kind = Kind::rounded;

  bool replaces_f() const { return kind == Kind::saturated || kind == Kind::truth; }
  bool has_error() const { return kind == Kind::rounded || replaces_f(); }
  bool operator==(const Want&) const = default;
};

// `f` is exact, or an odd double (see round_to).
inline Want want_of(Format format, double f) {
  const Bits bits = round_to(format, f);
  if (format.is_whole() && std::isnan(f)) return {0, Want::Kind::none};
  if (!format.is_finite(bits)) return {bits, Want::Kind::not_finite};
  if (format.has_infinity) return {bits};
  if (format.coding == Coding::truth) return {bits, Want::Kind::truth};
  const bool at_an_end = bits == format.max_finite() || bits == format.lowest();
  return {bits, at_an_end && overflows(format, f) ? Want::Kind::saturated : Want::Kind::rounded};
}

// The want of every f from `lo` to `hi`, if they all have the same.
inline std::optional<Want> want_between(Format format, double lo, double hi) {
  const Want want = want_of(format, lo);
  if (want != want_of(format, hi) || (want.kind == Want::Kind::truth && lo < 0 && hi > 0))
    return std::nullopt;
  return want;
}

}  // namespace ulplab::exact
