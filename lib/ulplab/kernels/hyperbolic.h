#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

enum class Hyperbolic { sinh, cosh };

// The function at |x|. With |x| = n ln 2 + r, u = 4^-n, d = 2 - 2u and t = 2 + 2u,
//
//   sinh |x| = 2^(n-2) (d cosh r + t sinh r)
//   cosh |x| = 2^(n-2) (t cosh r + d sinh r)
//
// For n = 0 those are sinh r and cosh r themselves, so nothing cancels near zero and there is no second
// branch. 2^(n-2) is finite up to the last finite result.
Value at_magnitude(Setting& setting, Hyperbolic function, Value x);

// (e^x - e^-x)/2 or (e^x + e^-x)/2 by Exp. With `guard_exp`, x is lowered first, so that Exp overflows no
// sooner than the result does.
Value lean_hyperbolic(Setting& setting, Hyperbolic function, Value x);

// e^a / 2 by Exp, as (h/2) h with h = e^(a/2), which is finite for as long as sinh and cosh are.
Value half_exp(Value a);

}  // namespace ulplab::kernels
