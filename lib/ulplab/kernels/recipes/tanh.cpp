// tanh a = 1 - 2/(e^2a + 1) for a = |x|. Below 5/8, where that cancels, it is a + a^3 P(a^2).

#include <cmath>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

constexpr double kSmallTanhInput = 0.625;
constexpr double kVendorClamp = 8.8;

Value tanh_of_magnitude(Setting& setting, Value a) {
  const Domain domain = setting.domain().magnitudes();
  // From here on the result rounds to 1.
  const double last = std::ceil((format_of(setting.dtype()).precision + 2) * std::numbers::ln2 / 2);
  if (setting.by("linear")) return interpolate_saturating(setting, "tanh", a, domain, 0, last);
  if (setting.by("poly") && domain.hi <= 0.875) return odd_series(setting, "tanh", a, domain.hi);

  const Domain range = domain.held(0, last);
  const Value held = setting.guard() ? clamp(a, domain, 0, last) : a;
  const Value e =
      exp_in_range(setting, {held * 2}, 2 * range.lo, 2 * range.hi, share_beside_division(setting));
  const Value large = mad(reciprocal(setting, e + 1), -2, 1);
  if (domain.lo >= kSmallTanhInput) return large;
  const Value small = odd_series(setting, "tanh", a, kSmallTanhInput);
  return select(a < kSmallTanhInput, small, large);
}

// 1 - 2/(e + 1) with e = e^2x takes any x. (e - 1)/(e + 1) rounds less, but needs a clamp to keep e finite.
Value lean_tanh(Setting& setting, Value x) {
  const bool clamped = setting.is_on("clamp", !setting.widened());
  Value held = narrow_for(setting, x, ir::Op::mul);
  if (clamped) held = clamp(held, setting.domain(), -exact::kInfinity, saturation_point(setting, "tanh"));
  const Value e = exp(in_compute(setting, held * 2));
  const Value bottom = e + 1;
  return with_near_zero(setting, {"tanh"}, x, clamped ? (e - 1) / bottom : 1 + over_any(setting, -2, bottom));
}

Value build_tanh(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("vendor")) {
    const Value e = exp(min(max(x, -kVendorClamp), kVendorClamp) * 2);
    const Value top = e - 1;
    return top / (e + 1);
  }
  if (setting.by("lean")) return lean_tanh(setting, x);
  if (setting.by("rational")) return saturating_quotient(setting, "tanh", x);
  const bool guard = setting.guard();
  if (setting.by("native") && !guard) return 1 - 2 / (exp(x * 2) + 1);
  return odd_extension(setting, tanh_of_magnitude(setting, magnitude_of(setting, x)), x);
}

}  // namespace

Recipe tanh_recipe() {
  return with_input_sign(
      {"tanh", 1, build_tanh,
       with_lean(by_polynomial({"table", "linear", "vendor", "lean", "rational"}, newton_parameters()),
                 {"near_zero", "clamp", "guard_type"})});
}

}  // namespace ulplab::kernels
