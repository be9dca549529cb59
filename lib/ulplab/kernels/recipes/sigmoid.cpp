// sigmoid x = 1/(1 + e^-x).

#include "ulplab/kernels/logistic.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

Value build_sigmoid(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool plain = setting.by("vendor") || (!setting.guard() && setting.by("native"));
  if (plain) return 1 / (1 + exp(-x));
  const Logistic sigmoid = logistic(setting, x);
  return settled(setting, x, sigmoid.lifted, sigmoid.lift);
}

}  // namespace

Recipe sigmoid_recipe() {
  return {"sigmoid", 1, build_sigmoid, by_polynomial({"table", "linear", "vendor"}, newton_parameters()),
          ir::Op::exp};
}

}  // namespace ulplab::kernels
