// sqrt(x) = x * (1/sqrt(x)).

#include <limits>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

// The last step is on the root s = x*y itself. Heron's is s + (x - s^2)/(2s), which also corrects the
// rounding of s. One of higher order is s/sqrt(1 - e), with e = 1 - s*y.
Value root_with_own_step(Setting& setting, Value x) {
  const Seed first = seed(setting, ir::Op::rsq, x, false);
  const int steps = step_count(setting, ir::Op::rsq, first);
  Value y = first.y;
  for (int i = 1; i < steps; ++i) y = refined(setting, ir::Op::rsq, x, y);
  const Value s = x * y;
  if (steps == 0) return s;
  if (const int order = step_order(setting); order > 2)
    return over_root_of_one_minus(s, mad(-s, y, 1), order);
  const Value residual = mad(-s, s, x);
  return mad(0.5 * y, residual, s);
}

Value newton_root(Setting& setting, Value x, bool specials) {
  const bool own_step = setting.word("form", "heron") == "heron" || step_order(setting) > 2;
  const Value s = own_step ? root_with_own_step(setting, x) : x * iterate(setting, ir::Op::rsq, x, false);
  if (!specials) return s;
  // Only zeros, 1 and infinity equal their squares, and a table gives NaN for a negative x.
  if (!setting.guard() && setting.word("seed", "") != "magic") return select(equal(x * x, x), x, s);
  // Zeros, infinity and NaN are their own roots.
  const Value special =
      setting.domain().lo < 0 ? select(x < 0, std::numeric_limits<double>::quiet_NaN(), x) : x;
  return select(is_positive_finite(setting.target(), x), s, special);
}

Value scaled_root(Setting& setting, Value x, bool native, bool specials) {
  const Domain& domain = setting.domain();
  const auto root = [&](Value v) { return native ? sqrt(v) : newton_root(setting, v, specials); };

  const Format format = setting.format();
  if (!setting.guard("scale") ||
      (domain.least >= power_of_two(format.emin() / 2) && domain.most <= power_of_two(format.emax))) {
    return root(x);
  }
  // Small x is scaled up so that x - s^2 is normal, and large x down so that s^2 is finite.
  const double up = power_of_two((format.emax - 1) / 2);
  const Value small = x < 1;
  const Value s = root(x * select(small, constant_like(x, up * up), 0.25));
  return s * select(small, constant_like(x, 1 / up), 2);
}

Value build_sqrt(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool native = setting.native("newton");
  const bool specials =
      setting.guard("specials") && (setting.domain().lo <= 0 || setting.domain().has_infinity());
  if (!specials || !compares_patterns(setting.target(), x.type()))
    return scaled_root(setting, x, native, specials);
  const Value s = scaled_root(setting, x, native, false);
  return with_edges(setting, x, s, copysign(0, x), x);
}

}  // namespace

Recipe sqrt_recipe() { return {"sqrt", 1, build_sqrt, by_newton({"heron", "residual", "classic"})}; }

}  // namespace ulplab::kernels
