// sqrt(x) = x * (1/sqrt(x)).

#include <limits>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

// The last step is Heron's, on the root itself: s + (x - s^2)/(2s). It also corrects the rounding of x*y.
Value root_with_heron_step(Setting& setting, Value x) {
  const Seed first = seed(setting, ir::Op::rsq, x, false);
  const int steps = step_count(setting, ir::Op::rsq, first);
  Value y = first.y;
  for (int i = 1; i < steps; ++i) y = newton_step(ir::Op::rsq, ir::Form::residual, x, y);
  const Value s = x * y;
  if (steps == 0) return s;
  const Value residual = mad(-s, s, x);
  return mad(0.5 * y, residual, s);
}

Value newton_root(Setting& setting, Value x, bool specials) {
  const bool heron = setting.word("form", "heron") == "heron";
  const Value s = heron ? root_with_heron_step(setting, x) : x * iterate(setting, ir::Op::rsq, x, false);
  if (!specials) return s;
  // Zeros, infinity and NaN are their own roots.
  const Value special =
      setting.domain().lo < 0 ? select(x < 0, std::numeric_limits<double>::quiet_NaN(), x) : x;
  return select(is_positive_finite(x), s, special);
}

Value build_sqrt(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool native = setting.native("newton");
  const bool guard = setting.guard();
  const Domain& domain = setting.domain();
  const bool specials = guard && (domain.lo <= 0 || domain.has_infinity());
  const auto root = [&](Value v) { return native ? sqrt(v) : newton_root(setting, v, specials); };

  const Format format = setting.format();
  if (!guard ||
      (domain.least >= power_of_two(format.emin() / 2) && domain.most <= power_of_two(format.emax))) {
    return root(x);
  }
  // Small x is scaled up so that x - s^2 is normal, and large x down so that s^2 is finite.
  const double up = power_of_two((format.emax - 1) / 2);
  const Value small = x < 1;
  const Value s = root(x * select(small, constant_like(x, up * up), 0.25));
  return s * select(small, constant_like(x, 1 / up), 2);
}

}  // namespace

Recipe sqrt_recipe() {
  return {"sqrt", 1, build_sqrt, by_newton(newton_parameters({"heron", "residual", "classic"}))};
}

}  // namespace ulplab::kernels
