#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// sigmoid(x), by the `method` parameter. With e = e^-|x|, it is e/(1 + e) for negative x and 1/(1 + e)
// otherwise, so nothing overflows or cancels.
struct Logistic {
  Value lifted;   // for negative x, 2^lift times too large
  int lift = 0;   // see lift_for()
  double lowest;  // below this x, it no longer changes
};

Logistic logistic(Setting& setting, Value x);

// sigmoid(x) by Exp and Div, or with `times_x`, silu(x).
Value lean_logistic(Setting& setting, Value x, bool times_x);

// Undoes the lift, in y or in a multiple of it.
Value settled(const Setting& setting, Value x, Value y, int lift);

}  // namespace ulplab::kernels
