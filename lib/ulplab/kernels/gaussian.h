#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// factor * erfc(a sqrt(k)) / e^(-k a^2) for a from lo to hi, neither negative: what is left of a Gaussian's
// tail without its exponential. It falls as 1/a, so it is y P(a y - 1/2) with y = 1/(a + c).
Value tail_ratio(Setting& setting, Value a, double k, double factor, double lo, double hi);

}  // namespace ulplab::kernels
