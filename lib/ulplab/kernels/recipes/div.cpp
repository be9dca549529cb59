// a/b = a * (1/b).

#include <algorithm>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

// +1 or -1 with the sign of x, or `special` where x is a zero, an infinity or NaN. Where products have no -0,
// the quotient gets its sign at the end.
Value sign_or(const target::Target& target, Value x, Value special) {
  const Value ordinary = is_positive_finite(target, abs(x));
  if (target.partly_fuses(x.type())) return select(ordinary, 1, special);
  return select(ordinary, select(x > 0, constant_like(x, 1), -1), special);
}

// The quotient's sign as +1 or -1, or the quotient itself where an operand is a zero, an infinity or NaN.
Value sign_or_special(const target::Target& target, Value a, Value b) {
  const Value swapped = swap_zero_and_infinity(b * 2);
  const Value b_factor =
      sign_or(target, b, target.partly_fuses(b.type()) ? swapped : by_nan(target, b, b, swapped));
  return sign_or(target, a, a) * b_factor;
}

// +1 or -1. A product keeps its sign when it overflows or underflows.
Value sign_of_product(const target::Target& target, Value a, Value b) {
  return with_sign_of(target, constant_like(a, 1), a * b);
}

// Divides the significands and subtracts the exponents, so nothing leaves the range before the result does.
// Each value is used up as early as it can be, which keeps the kernel within the buffer.
Value divide_by_parts(Setting& setting, Value a, Value b, bool native, bool specials) {
  const target::Target& target = setting.target();
  const Format format = setting.format();
  const Value sign = specials ? sign_or_special(target, a, b) : sign_of_product(target, a, b);
  setting.set_nan_handled();
  const Parts top = decompose(target, abs(a), 1, has_subnormals(setting));
  const Parts bottom = decompose(target, abs(b), 1, has_subnormals(setting));
  const Value n = min(max(top.exponent - bottom.exponent, 2 * format.emin()), 2 * format.emax);
  const Value m = top.significand;
  const Value d = bottom.significand;
  // m/d = 1 + (m - d)/d, and m - d is exact. So the quotient is on the right side of 1 for equal and
  // adjacent significands, and overflows exactly where it should.
  const Value difference = m - d;
  Value q = native ? m / d : mad(difference, iterate(setting, ir::Op::rec, d, false), 1);
  // The largest quotient of the first subnormal binade rounds to a normal number, and must not be flushed.
  if (target.partly_fuses(q.type())) q = select(equal(n, format.emin() - 1), 2, q);
  return times_two_to_the(target, q * sign, n);
}

Value quotient_of(Setting& setting, Value a, Value b) {
  const bool native = setting.native("newton");
  const bool specials = setting.guard("specials");
  const Domain& domain = setting.domain();
  const double widest = std::max(domain.most, 1 / domain.least);
  if (setting.guard("scale") && widest >= power_of_two(setting.format().emax / 2))
    return divide_by_parts(setting, a, b, native, specials);
  if (native) return a / b;
  return a * from_above(setting, iterate(setting, ir::Op::rec, b, specials && domain.has_special()));
}

Value build_div(Setting& setting, Inputs inputs) {
  const Value q = quotient_of(setting, inputs[0], inputs[1]);
  const bool is_guarded = setting.guard("specials") || setting.guard("scale");
  if (!is_guarded || !setting.target().partly_fuses(q.type())) return q;
  return copysign(q, from_bits(bits(inputs[0]) ^ bits(inputs[1]), q.type()));
}

}  // namespace

Recipe div_recipe() { return {"div", 2, build_div, by_newton()}; }

}  // namespace ulplab::kernels
