#pragma once

#include "ulplab/ir/semantics.h"
#include "ulplab/number/big_float.h"

namespace ulplab::ir {

// The precision that counts as exact. It keeps the square of any fp32 value when that is added to 1.
inline constexpr mpfr_prec_t kIdealBits = 1024;

// A value in exact arithmetic. For a float, `real` is the value and `bits` is the nearest pattern. For an
// integer or a mask, `bits` is the value. When a float between two patterns is read as an integer, `bits` is
// the lower pattern and `real` is the fraction of the way to the next one. So a kernel can take a float
// apart and put it together without loss.
struct Ideal {
  BigFloat real;
  Bits bits = 0;

  static Ideal of(Type type, Bits bits) {
    return {BigFloat(is_float(type) ? value_of(type, bits) : 0), bits};
  }
  bool same_as(const Ideal& other) const {
    return bits == other.bits && (isnan(real) ? isnan(other.real) : real == other.real);
  }
};

// Like apply(), but with no rounding, no limits to the range and no flushing.
Ideal apply_exactly(const Semantics& s, const Ideal& a, const Ideal& b, const Ideal& c);

// One of MPFR's functions, to kIdealBits.
template <class Function, class... Numbers>
BigFloat ideally(Function function, const Numbers&... numbers) {
  BigFloat result(0, kIdealBits);
  function(result.get(), numbers.get()..., MPFR_RNDN);
  return result;
}

inline BigFloat operator+(const BigFloat& a, const BigFloat& b) { return ideally(mpfr_add, a, b); }
inline BigFloat operator-(const BigFloat& a, const BigFloat& b) { return ideally(mpfr_sub, a, b); }
inline BigFloat operator*(const BigFloat& a, const BigFloat& b) { return ideally(mpfr_mul, a, b); }
inline BigFloat operator/(const BigFloat& a, const BigFloat& b) { return ideally(mpfr_div, a, b); }
BigFloat times_power_of_two(BigFloat x, int64_t exponent);

// The function that a table of Op::rec or Op::rsq estimates.
BigFloat estimated(Op op, const BigFloat& x);

// The exact meanings of an estimate, whose exponent has no bounds, and of a reinterpretation.
BigFloat unbounded_estimate(Operands<const BigFloat&> v);
Ideal reinterpreted(Operands<const Ideal&> v);

// The same for an operation on the fields of a float. What lies below the last bit stays with the fraction.
Ideal on_fields(Operands<const Ideal&> v);

}  // namespace ulplab::ir
