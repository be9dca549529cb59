#pragma once

#include <optional>
#include <span>

#include "ulplab/kernels/series.h"

namespace ulplab::kernels {

// head + rest, kept apart so that a recipe can add the small rest to other small terms first.
struct Sum {
  Value head;
  std::optional<Value> rest{};

  Value total() const { return rest ? head + *rest : head; }
};

// c[0] + c[1] x + ..., by Horner's scheme. With one coefficient it is that number.
ir::Operand by_horner(Value x, std::span<const double> c);

// The same, as the `scheme` parameter asks.
ir::Operand polynomial(Setting& setting, Value x, std::span<const double> c);

// sum + factor * polynomial(x), or sum alone where there is no coefficient.
Value add_terms(Setting& setting, Value sum, Value factor, Value x, std::span<const double> c);

// factor * polynomial(x) + tail, of whichever of the two there are.
std::optional<Value> small_terms(Setting& setting, std::optional<Value> tail, Value factor, Value x,
                                 std::span<const double> c);

// x + x^3 P(x^2), fitted for |x| <= reach to an odd function whose slope at zero is 1.
Value odd_series(Setting& setting, const std::string& function, Value x, double reach);

}  // namespace ulplab::kernels
