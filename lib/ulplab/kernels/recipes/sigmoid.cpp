// sigmoid x = 1/(1 + e^-x).

#include "ulplab/kernels/logistic.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

Value build_sigmoid(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("lean")) return lean_logistic(setting, x, false);
  const bool plain = setting.by("vendor") || (!setting.guard() && setting.by("native"));
  if (plain) return 1 / (1 + exp(-x));
  const Logistic sigmoid = logistic(setting, x);
  return settled(setting, x, sigmoid.lifted, sigmoid.lift);
}

}  // namespace

Recipe sigmoid_recipe() {
  return {"sigmoid", 1, build_sigmoid,
          with_lean(by_polynomial({"table", "linear", "vendor", "lean"}, newton_parameters()),
                    {"guard_exp", "guard_type"}),
          ir::Op::exp};
}

}  // namespace ulplab::kernels
