// sigmoid x = 1/(1 + e^-x).

#include "ulplab/kernels/logistic.h"
#include "ulplab/kernels/recipes.h"

namespace ulplab {

Value sigmoid_recipe(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool plain = setting.by("vendor") || (!setting.guard() && setting.by("native"));
  if (plain) return 1 / (1 + exp(-x));
  const Logistic sigmoid = logistic(setting, x);
  return settled(setting, x, sigmoid.lifted, sigmoid.lift);
}

}  // namespace ulplab
