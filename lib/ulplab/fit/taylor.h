#pragma once

#include "ulplab/fit/real.h"

namespace ulplab {

// The Taylor polynomial about a point, in powers of x. Throws if the function has none there.
Reals taylor(const Expression& function, double about, int degree);

}  // namespace ulplab
