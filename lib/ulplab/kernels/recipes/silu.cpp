// silu x = x sigmoid x. It is still a normal number where sigmoid x no longer is, so the product comes
// before the lift is undone.

#include "ulplab/kernels/logistic.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

Value build_silu(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("lean")) return lean_logistic(setting, x, true);
  const bool native = setting.by("native");
  const bool guard = setting.guard();
  if (native && !guard) return x / (1 + exp(-x));
  const Logistic sigmoid = logistic(setting, x);
  const Value factor = guard && setting.domain().lo < sigmoid.lowest ? max(x, sigmoid.lowest) : x;
  return with_least_half(setting, x, settled(setting, x, factor * sigmoid.lifted, sigmoid.lift));
}

}  // namespace

Recipe silu_recipe() {
  return with_input_sign({"silu", 1, build_silu,
                          with_lean(by_polynomial({"table", "linear", "lean"}, newton_parameters()),
                                    {"clamp", "guard_exp", "guard_type"})});
}

}  // namespace ulplab::kernels
