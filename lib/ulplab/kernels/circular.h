#pragma once

#include "ulplab/kernels/pi_reduction.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {

// sin x or cos x. With its guard it is NaN where |x| is beyond what the kernel is built for.
Value circular(Setting& setting, Circular function, Value x);

std::vector<Parameter> circular_parameters();

}  // namespace ulplab::kernels
