#pragma once

#include <optional>

#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {

// x = 2^n (1 + f), with f from lo to hi. A domain near 1 needs no n.
struct LogArgument {
  std::optional<Value> n;
  Value f;
  double lo;
  double hi;
};

// x is positive and finite.
LogArgument reduce_for_log(Setting& setting, Value x);

// log(1 + f), by the `method` parameter.
Sum log_one_plus(Setting& setting, const LogArgument& x);

// y, a logarithm of x, with the results at zeros, negative x, infinity and NaN put in if `guard` is on.
Value with_log_specials(Setting& setting, Value x, Value y);

// Ln(x) * factor. Where Ln would flush x and `guard` is on, log x = log(2^p x) - p ln 2.
Value native_log(Setting& setting, Value x, double factor);

}  // namespace ulplab::kernels
