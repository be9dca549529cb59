// e^x - 1 = 2^n ((1 - 2^-n) + (e^r - 1)), with x = n ln 2 + r and |r| <= ln(2)/2.
//
// For n = 0 that is e^r - 1 itself, so nothing cancels near zero and there is no second branch.

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;

// For n = 1 the sum cancels, and the error of e^r - 1 grows by up to sqrt(2).
constexpr double kShare = 0.7;

Value by_reduction(Setting& setting, Value x) {
  const target::Target& target = setting.target();
  const Domain& domain = setting.domain();
  // Past these the result rounds to -1 or overflows.
  const double lo = -(format_of(setting.dtype()).precision + 2) * ln2;
  const double hi = exponent_range(setting).hi * ln2;
  const auto [n, r] = reduce_by_ln2(setting, {setting.guard() ? clamp(x, domain, lo, hi) : x});
  const Sum q = exp_minus_one(setting, r, "expm1", kShare);

  // Near overflow neither 2^n nor 2^-n is a normal number.
  const int last_n = -setting.format().emin();
  const bool extreme = setting.guard() && std::min(domain.hi, hi) > last_n * ln2;
  const Value whole = 1 - two_to_the(target, (extreme ? min(n, last_n) : n) * -1);
  const Value sum = Sum{whole + q.head, q.rest}.total();
  if (!extreme || scales_at_once(target, x.type())) return scaled_by(target, sum, n);
  return (sum * 2) * two_to_the(target, n, -1);
}

// Where Exp(x) - 1 would cancel, a polynomial takes over.
Value guarded_native_expm1(Setting& setting, Value x) {
  const Value small = exp_minus_one(setting, remainder_of(x, -ln2, ln2), "expm1").total();
  return select(abs(x) < ln2, small, exp(x) - 1);
}

Value without_zero_sign(Setting& setting, Value x) {
  const Domain& domain = setting.domain();
  if (!is_near_zero(domain.lo, domain.hi))
    return setting.by("native") ? guarded_native_expm1(setting, x) : by_reduction(setting, x);
  return exp_minus_one(setting, remainder_of(x, domain.lo, domain.hi), "expm1").total();
}

Value build_expm1(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("lean")) return with_near_zero(setting, {"expm1", false}, x, exp(x) - 1);
  const bool native = setting.by("native");
  const bool guard = setting.guard();
  if (native && !guard) return exp(x) - 1;
  const Value y = without_zero_sign(setting, x);
  // Where a product is never -0, the sign is put back for every x.
  const bool keeps_zero = guard && setting.domain().has_zero() && !setting.target().partly_fuses(x.type());
  return keeps_zero ? select(equal(x, 0), x, y) : y;
}

}  // namespace

Recipe expm1_recipe() {
  return with_input_sign(
      {"expm1", 1, build_expm1,
       with_lean(by_polynomial({"table", "linear", "lean"}), {"near_zero", "guard_type"})});
}

}  // namespace ulplab::kernels
