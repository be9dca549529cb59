// cosh x = (e^x + e^-x)/2.

#include <numbers>

#include "ulplab/kernels/hyperbolic.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

Value build_cosh(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("vendor")) {
    const Value t = exp(x - std::numbers::ln2);
    const Value sum = t + 0.25 / t;
    const bool ties_away =
        setting.target().library.value == target::Library::of_910b && setting.dtype() == Type::fp16;
    return ties_away ? cast(sum, Type::fp16, Rounding::round) : sum;
  }
  if (setting.by("lean")) return lean_hyperbolic(setting, Hyperbolic::cosh, x);
  const bool guard = setting.guard();
  if (setting.by("native")) {
    const Value up = guard ? half_exp(x) : exp(x);
    return guard ? up + half_exp(-x) : (up + exp(-x)) * 0.5;
  }
  const Domain& domain = setting.domain();
  if (!domain.within(-1.25, 1.25)) return at_magnitude(setting, Hyperbolic::cosh, x);
  // 1 + x^2 P(x^2)
  const Value x2 = x * x;
  return add_terms(setting, constant_like(x, 1), x2, x2,
                   fitted(setting, {"cosh", 0, domain.most, {1, 0}, 2}));
}

}  // namespace

Recipe cosh_recipe() {
  return {"cosh", 1, build_cosh, with_lean(by_polynomial({"vendor", "lean"}), {"guard_exp"})};
}

}  // namespace ulplab::kernels
