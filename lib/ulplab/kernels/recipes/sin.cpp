// sin x = sin(r + n pi/2), which is ±sin r for even n and ±cos r for odd n.

#include "ulplab/kernels/circular.h"

namespace ulplab::kernels {
namespace {

Value build_sin(Setting& setting, Inputs inputs) { return circular(setting, Circular::sin, inputs[0]); }

}  // namespace

Recipe sin_recipe() { return {"sin", 1, build_sin, circular_parameters()}; }

}  // namespace ulplab::kernels
