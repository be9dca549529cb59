#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// A first estimate, and its worst relative error.
struct Seed {
  Value y;
  double error;
};

// The estimate that the `seed` parameter asks for. With `specials` it is the exact result at zeros,
// infinities, NaN and, for Op::rsq, negative inputs.
Seed seed(Setting& setting, ir::Op op, Value x, bool specials);

// The `steps` parameter. Its default is the fewest steps that bring the seed's error to the setting's goal.
int step_count(Setting& setting, ir::Op op, const Seed& seed);

// The power to which a step of the `form` parameter raises the error: 2, or 3 or 4 for cubic and quartic.
int step_order(Setting& setting);

// One step of that form from the estimate y.
Value refined(Setting& setting, ir::Op op, Value x, Value y);

// v/sqrt(1 - e), from the terms of its series below e^order.
Value over_root_of_one_minus(Value v, Value e, int order);

// The seed, then Newton steps, as the parameters ask. With `specials`, as for seed().
Value iterate(Setting& setting, ir::Op op, Value x, bool specials);

// An estimate of a reciprocal, raised by about the goal where a result that falls just short of the least
// normal number would be flushed. Newton's steps stay below 1/x, so that adds no error.
Value from_above(const Setting& setting, Value y);

// 1/d for an ordinary d, in a recipe that divides on its way to something else: by Div where the method is
// native, and otherwise by iterate().
Value reciprocal(Setting& setting, Value d);

// n/(1 + e) for e from 0 to 1, likewise.
Value over_one_plus(Setting& setting, Value n, Value e);

// The share of the goal that is left to the polynomials of such a recipe. Where the arithmetic is wide, the
// Newton steps may have taken nearly all of it.
double share_beside_division(const Setting& setting);

}  // namespace ulplab::kernels
