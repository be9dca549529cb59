// cos x = sin(x + pi/2). The quarter turn is added to the count of the reduction, and not to x, so it is
// exact.

#include "ulplab/kernels/circular.h"

namespace ulplab::kernels {
namespace {

Value build_cos(Setting& setting, Inputs inputs) { return circular(setting, Circular::cos, inputs[0]); }

}  // namespace

Recipe cos_recipe() { return {"cos", 1, build_cos, circular_parameters()}; }

}  // namespace ulplab::kernels
