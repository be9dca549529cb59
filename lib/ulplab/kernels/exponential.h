#pragma once

#include "ulplab/kernels/reduction.h"

namespace ulplab::kernels {

// What the recipes that rest on e^x share. Each goes by the `method` parameter, and takes `share` of the
// goal.

// e^r - 1, to the relative accuracy of `function`, which is "exp" or "expm1".
Sum exp_minus_one(Setting& setting, const Remainder& r, const std::string& function, double share = 1);

// e^r
Value exp_near_zero(Setting& setting, const Remainder& r, double share = 1);

// Whether e^x needs no reduction from lo to hi.
bool is_near_zero(double lo, double hi);

// 2^lift e^x for x from lo to hi, where that is a normal number.
Value exp_in_range(Setting& setting, const Sum& x, double lo, double hi, double share, int lift = 0);

// The lift that keeps e^x normal down to x = lo. It lets a recipe multiply e^x by other things first, and
// round to a subnormal once, at the end.
int lift_for(Setting& setting, double lo);

// x / 2^lift
Value lowered(Value x, int lift);

// Below 2^lo the dtype rounds to zero, and above 2^hi it overflows.
struct ExponentRange {
  double lo;
  double hi;
};

ExponentRange exponent_range(const Setting& setting);

// Whether `guard` is on, and 2^n may not be normal for n from about lo to hi.
bool guards_scale(Setting& setting, double lo, double hi);

// p * 2^n for such n, in two steps where that is guarded.
Value scale_result(Setting& setting, Value p, Value n, double lo, double hi);

}  // namespace ulplab::kernels
