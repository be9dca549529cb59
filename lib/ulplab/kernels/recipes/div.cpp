// a/b = a * (1/b).

#include <algorithm>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

// +1 or -1 with the sign of x, or `special` where x is a zero, an infinity or NaN.
Value sign_or(Value x, Value special) {
  const Value ordinary = is_positive_finite(abs(x));
  return select(ordinary, select(x > 0, constant_like(x, 1), -1), special);
}

// The quotient's sign as +1 or -1, or the quotient itself where an operand is a zero, an infinity or NaN.
Value sign_or_special(Value a, Value b) {
  const Value swapped = swap_zero_and_infinity(b * 2);
  const Value b_factor = sign_or(b, select(equal(b, b), swapped, b));
  return sign_or(a, a) * b_factor;
}

// +1 or -1. A product keeps its sign when it overflows or underflows.
Value sign_of_product(Value a, Value b) { return with_sign_of(constant_like(a, 1), a * b); }

// Divides the significands and subtracts the exponents, so nothing leaves the range before the result does.
// Each value is used up as early as it can be, which keeps the kernel within the buffer.
Value divide_by_parts(Setting& setting, Value a, Value b, bool native, bool specials) {
  const target::Target& target = setting.target();
  const Format format = setting.format();
  const Value sign = specials ? sign_or_special(a, b) : sign_of_product(a, b);
  const Parts top = decompose(target, abs(a), 1, has_subnormals(setting));
  const Parts bottom = decompose(target, abs(b), 1, has_subnormals(setting));
  const Value n = min(max(top.exponent - bottom.exponent, 2 * format.emin()), 2 * format.emax);
  const Value m = top.significand;
  const Value d = bottom.significand;
  // m/d = 1 + (m - d)/d, and m - d is exact. So the quotient is on the right side of 1 for equal and
  // adjacent significands, and overflows exactly where it should.
  const Value difference = m - d;
  const Value q = native ? m / d : mad(difference, iterate(setting, ir::Op::rec, d, false), 1);
  return times_two_to_the(target, q * sign, n);
}

Value build_div(Setting& setting, Inputs inputs) {
  const Value a = inputs[0];
  const Value b = inputs[1];
  const bool native = setting.native("newton");
  const bool specials = setting.guard("specials");
  const Domain& domain = setting.domain();
  const double widest = std::max(domain.most, 1 / domain.least);
  if (setting.guard("scale") && widest >= power_of_two(setting.format().emax / 2))
    return divide_by_parts(setting, a, b, native, specials);
  return native ? a / b : a * iterate(setting, ir::Op::rec, b, specials && domain.has_special());
}

}  // namespace

Recipe div_recipe() { return {"div", 2, build_div, by_newton()}; }

}  // namespace ulplab::kernels
