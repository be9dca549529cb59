#include "ulplab/kernels/circular.h"

#include <algorithm>
#include <limits>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {
namespace {

std::vector<double> fitted_sine(Setting& setting, double reach) {
  return fitted(setting, {"sin", 0, reach, {0, 1, 0}, 2});
}

// r + r^3 P(r^2)
Value sine_series(Setting& setting, Value r, std::span<const double> c, bool has_zero) {
  if (c.empty()) return r;
  const Value r2 = r * r;
  if (has_spare_bits(setting)) return r * mad(polynomial(setting, r2, c), r2, 1);
  // P(0) is negative, so r^3 must be +0 for the sum to keep -0.
  return add_terms(setting, r, has_zero ? mad(r2, r, 0) : r2 * r, r2, c);
}

// 1 + r^2 P(r^2), for |r| <= reach.
Value cosine_series(Setting& setting, Value r, double reach) {
  const Value r2 = r * r;
  return add_terms(setting, constant_like(r, 1), r2, r2, fitted(setting, {"cos", 0, reach, {1, 0}, 2}));
}

// How far one polynomial in x goes before its terms cancel too much.
double unreduced_reach(const Setting& setting, Circular function) {
  if (function == Circular::sin) return has_spare_bits(setting) ? 2.5 : 1.25;
  return has_spare_bits(setting) ? 1.5 : 1;
}

Value nan_beyond(Setting& setting, double limit, Value x, Value y) {
  const Format format = format_of(setting.dtype());
  // An infinity needs no guard, since its reduction is inf - inf.
  if (!setting.guard() || limit == format.to_double(format.max_finite())) return y;
  return select(abs(x) <= limit, y, std::numeric_limits<double>::quiet_NaN());
}

// The function, and the largest |x| that it is right for.
std::pair<Value, double> unguarded(Setting& setting, Circular function, Value x, bool has_zero) {
  const Domain& domain = setting.domain();
  if (domain.most <= unreduced_reach(setting, function))
    return {function == Circular::sin ? sine_series(setting, x, fitted_sine(setting, domain.most), has_zero)
                                      : cosine_series(setting, x, domain.most),
            domain.most};

  const PiReduction reduction(setting, function);
  const double reach = reduction.reach();
  const std::vector<double> sine = fitted_sine(setting, reach);
  const PiReduction::Angle angle = reduction.reduce(x);
  Value y = sine_series(setting, angle.r, sine, has_zero);
  if (!reduction.by_pi())
    y = select(is_even(setting.target(), angle.count), y, cosine_series(setting, angle.r, reach));
  return {negated_by_bit(setting.target(), y, angle.count, reduction.by_pi() ? 0 : 1), reduction.limit()};
}

}  // namespace

Value circular(Setting& setting, Circular function, Value x) {
  setting.word("method", "poly");
  setting.set_nan_handled();
  // The guard is symmetric, so it lets the zeros through whatever the domain.
  const bool has_zero = function == Circular::sin && (setting.domain().has_zero() || setting.guard());
  // A partly fused sum is never -0, so there the sign is put back at the end.
  const bool by_magnitude = has_zero && setting.target().partly_fuses(x.type());
  auto [y, limit] = unguarded(setting, function, by_magnitude ? abs(x) : x, has_zero);
  if (by_magnitude) y = from_bits(bits(y) ^ bits(copysign(0, x)), x.type());
  return nan_beyond(setting, limit, x, y);
}

std::vector<Parameter> circular_parameters() {
  std::vector<Parameter> all = by_polynomial({}, {{"multiple", Parameter::Kind::word, {"pi", "half_pi"}},
                                                  {"compensate", Parameter::Kind::word, {"on", "off"}}});
  // No target has an instruction for a native method.
  std::erase(std::ranges::find(all, "method", &Parameter::name)->words, "native");
  return all;
}

}  // namespace ulplab::kernels
