#pragma once

#include "ulplab/fit/real.h"

namespace ulplab::fit {

// The Taylor polynomial about a point, in powers of x. Throws if the function has none there.
Reals taylor(const exact::Expression& function, double about, int degree);

}  // namespace ulplab::fit
