#pragma once

#include <span>

#include "ulplab/kernels/setting.h"

namespace ulplab {

// A recipe takes its inputs in the compute type and returns its result in it.
using Inputs = std::span<const Value>;

Value recip_recipe(Setting& setting, Inputs inputs);
Value rsqrt_recipe(Setting& setting, Inputs inputs);
Value sqrt_recipe(Setting& setting, Inputs inputs);
Value div_recipe(Setting& setting, Inputs inputs);
Value exp_recipe(Setting& setting, Inputs inputs);
Value log_recipe(Setting& setting, Inputs inputs);
Value sinh_recipe(Setting& setting, Inputs inputs);
Value exp2_recipe(Setting& setting, Inputs inputs);
Value expm1_recipe(Setting& setting, Inputs inputs);
Value log2_recipe(Setting& setting, Inputs inputs);
Value cosh_recipe(Setting& setting, Inputs inputs);
Value tanh_recipe(Setting& setting, Inputs inputs);
Value sigmoid_recipe(Setting& setting, Inputs inputs);
Value silu_recipe(Setting& setting, Inputs inputs);
Value erf_recipe(Setting& setting, Inputs inputs);
Value gelu_recipe(Setting& setting, Inputs inputs);

}  // namespace ulplab
