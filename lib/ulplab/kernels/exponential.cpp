#include "ulplab/kernels/exponential.h"

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

// head + (tail + r^2 P(r)): adding the small terms first leaves one rounding of any size.
Sum exp_by_polynomial(Setting& setting, const Remainder& x, const std::string& function, double share) {
  const double at_zero = function == "exp" ? 1 : 0;
  const std::vector<double> c = fitted(setting, {function, x.lo, x.hi, {at_zero, 1}, 1, share});
  const Value r2 = x.r * x.r;
  if (!x.parts.rest) return {add_terms(setting, x.r, r2, x.r, c)};
  return {x.parts.head, add_terms(setting, *x.parts.rest, r2, x.r, c)};
}

// With r = node + d, t = e^node - 1 from the table and p = e^d - 1, it is t + (p + t p).
Sum exp_by_table(Setting& setting, const Remainder& x, const std::string& function, double share) {
  const Node node = nearest_node(setting, x.r, x.lo, x.hi);
  const Value d = Sum{x.parts.head - node.value, x.parts.rest}.total();
  const Value p =
      exp_by_polynomial(setting, remainder_of(d, -node.step / 2, node.step / 2), function, share).total();
  const Value t = node.gather("expm1");
  return {t, mad(t, p, p)};
}

}  // namespace

Sum exp_minus_one(Setting& setting, const Remainder& r, const std::string& function, double share) {
  if (setting.by("linear")) return {interpolate(setting, "expm1", r.r, r.lo, r.hi)};
  return setting.by("table") ? exp_by_table(setting, r, function, share)
                             : exp_by_polynomial(setting, r, function, share);
}

Value exp_near_zero(Setting& setting, const Remainder& r, double share) {
  return setting.by("native") ? exp(r.r) : 1 + exp_minus_one(setting, r, "exp", share).total();
}

// Further down, 1 + (e^x - 1) cancels.
bool is_near_zero(double lo, double hi) { return lo >= -0.6875 && hi <= 1; }

Value exp_in_range(Setting& setting, const Sum& x, double lo, double hi, double share, int lift) {
  if (lift == 0 && setting.by("native") && !x.rest) return exp(x.head);
  if (lift == 0 && is_near_zero(lo, hi)) return exp_near_zero(setting, remainder_of(x.head, lo, hi), share);
  const Reduced reduced = reduce_by_ln2(setting, x);
  const Value p = exp_near_zero(setting, reduced.remainder, share);
  return scaled_by(setting.target(), p, reduced.n, lift);
}

int lift_for(Setting& setting, double lo) {
  const Format format = setting.format();
  const bool normal = lo > (format.emin() + 1) * std::numbers::ln2;
  return !setting.guard() || normal ? 0 : std::min(format.emax, 64);
}

Value lowered(Value x, int lift) { return lift == 0 ? x : x * power_of_two(-lift); }

ExponentRange exponent_range(const Setting& setting) {
  const Format result = format_of(setting.dtype());
  return {result.emin() - result.precision - 1.0, result.emax + 1.25};
}

bool guards_scale(Setting& setting, double lo, double hi) {
  const Format format = setting.format();
  const ExponentRange range = exponent_range(setting);
  const bool normal = std::max(lo, range.lo) > format.emin() + 1 && std::min(hi, range.hi) < format.emax - 1;
  return setting.guard() && !normal;
}

Value scale_result(Setting& setting, Value p, Value n, double lo, double hi) {
  return guards_scale(setting, lo, hi) ? times_two_to_the(setting.target(), p, n)
                                       : scaled_by(setting.target(), p, n);
}

}  // namespace ulplab::kernels
