// 2^x = 2^n 2^r, with x = n + r exactly and |r| <= 1/2.

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;

Value exp2_near_zero(Setting& setting, Value r, double lo, double hi, double share) {
  if (!setting.by("poly")) {
    // 0.7 is ln 2 with room for the product's rounding.
    const double reach = 0.7 * std::max(-lo, hi);
    return exp_near_zero(setting, remainder_of(r * ln2, -reach, reach), share);
  }
  std::vector<double> c = fitted(setting, {"exp2", lo, hi, {1}, 1, share});
  if (setting.widened()) return mad(polynomial(setting, r, c), r, 1);
  // 1 + (r/2 + r P(r)). The larger part of r ln 2 is then exact.
  c[0] -= 0.5;
  return 1 + mad(r, 0.5, polynomial(setting, r, c) * r);
}

Value build_exp2(Setting& setting, Inputs inputs) {
  Value x = inputs[0];
  const bool native = setting.by("native");
  const bool guard = setting.guard();
  if (native && !guard) return exp(x * ln2);
  const Domain& domain = setting.domain();
  if (domain.within(-0.75, 0.75))
    return exp2_near_zero(setting, x, domain.lo, domain.hi, unreduced_share(setting));

  const ExponentRange range = exponent_range(setting);
  if (guard) x = clamp(x, domain, range.lo, range.hi);
  const Value n = nearest_integer(x);
  return scale_result(setting, exp2_near_zero(setting, x - n, -0.5, 0.5, 1), n, domain.lo, domain.hi);
}

}  // namespace

Recipe exp2_recipe() { return {"exp2", 1, build_exp2, by_polynomial({"table", "linear"})}; }

}  // namespace ulplab::kernels
