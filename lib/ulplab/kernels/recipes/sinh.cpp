// sinh x = (e^x - e^-x)/2.

#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/hyperbolic.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;

// Where the difference cancels, sinh x is x + x^3/6.
Value guarded_native_sinh(const Setting& setting, Value x) {
  const Value a = abs(x);
  const Value up = half_exp(a);
  const Value large = up - half_exp(-a);
  const Value small = mad(a * a * (1.0 / 6), a, a);
  return with_sign_of(setting.target(),
                      select(a < power_of_two(1 - setting.format().precision / 5), small, large), x);
}

Value build_sinh(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("vendor")) {
    const Value up = exp(x - ln2);
    // The 950's library, which computes in fp32, divides in place of the second Exp.
    if (setting.target().is_like_950() && x.type() == Type::fp32) return up - 0.25 / up;
    return up - exp(-x - ln2);
  }
  if (setting.by("lean"))
    return with_near_zero(setting, {"sinh"}, x, lean_hyperbolic(setting, Hyperbolic::sinh, x));
  const bool guard = setting.guard();
  if (setting.by("native")) {
    if (guard) return guarded_native_sinh(setting, x);
    const Value up = exp(x);
    return (up - exp(-x)) * 0.5;
  }
  if (setting.domain().within(-1.5, 1.5)) return odd_series(setting, "sinh", x, setting.domain().most);
  return odd_extension(setting, at_magnitude(setting, Hyperbolic::sinh, x), x);
}

}  // namespace

Recipe sinh_recipe() {
  return with_input_sign(
      {"sinh", 1, build_sinh,
       with_lean(by_polynomial({"vendor", "lean"}), {"near_zero", "guard_exp", "guard_type"})});
}

}  // namespace ulplab::kernels
