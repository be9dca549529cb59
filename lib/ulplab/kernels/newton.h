#pragma once

#include "ulplab/kernels/setting.h"

namespace ulplab {

enum class Form { classic, residual };

// One Newton step toward 1/x (Op::rec) or 1/sqrt(x) (Op::rsq).
Value newton_step(Op op, Form form, Value x, Value y);

// A first estimate, and its worst relative error.
struct Seed {
  Value y;
  double error;
};

// The estimate that the `seed` parameter asks for. With `specials` it is the exact result at zeros,
// infinities, NaN and, for Op::rsq, negative inputs.
Seed seed(Setting& setting, Op op, Value x, bool specials);

// The `steps` parameter. Its default is the fewest steps that bring the seed's error to the setting's goal.
int step_count(Setting& setting, Op op, const Seed& seed);

// The seed, then Newton steps, as the parameters ask. With `specials`, as for seed().
Value iterate(Setting& setting, Op op, Value x, bool specials);

}  // namespace ulplab
