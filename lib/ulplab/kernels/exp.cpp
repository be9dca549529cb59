// e^x = 2^n e^r, with x = n ln 2 + r and |r| <= ln(2)/2.

#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/recipes.h"
#include "ulplab/kernels/reduction.h"

namespace ulplab {
namespace {

using std::numbers::ln2;

// 1 + (head + (tail + r^2 P(r))): adding the small terms first leaves one rounding of any size.
Value exp_near_zero(Setting& setting, const Reduced& x, double lo, double hi) {
  const Series series{"exp", inverse_factorial, lo, hi, 2};
  const std::vector<double> c = coefficients(setting, series, degree_for(setting, {series}));
  if (x.tail) return 1 + (x.head + add_terms(setting, *x.tail, x.r * x.r, x.r, c));
  return 1 + add_terms(setting, x.r, x.r * x.r, x.r, c);
}

// Where Exp would flush its result, take the square of e^(x/2).
Value guarded_native(const Setting& setting, Value x) {
  const Unit* unit = setting.target().find("Exp", x.type());
  const double first_normal = (setting.format().emin() + 1) * ln2;
  if (unit == nullptr || !unit->flush.value || setting.domain().lo >= first_normal) return exp(x);
  const Value low = x < first_normal;
  const Value e = exp(select(low, x * 0.5, x));
  return select(low, e * e, e);
}

}  // namespace

Value exp_recipe(Setting& setting, Inputs inputs) {
  Value x = inputs[0];
  if (setting.native("poly")) return setting.guard() ? guarded_native(setting, x) : exp(x);
  const bool guard = setting.guard();
  const Domain& domain = setting.domain();
  if (domain.within(-0.7, 1)) return exp_near_zero(setting, {{}, x, x, {}, 0}, domain.lo, domain.hi);

  // Past these the result rounds to zero or overflows.
  const Format result = format_of(setting.dtype());
  const double lo = (result.emin() - result.precision - 1) * ln2;
  const double hi = (result.emax + 1.25) * ln2;
  if (guard) x = clamp(x, domain, lo, hi);

  const Reduced reduced = reduce_by_ln2(setting, x);
  const Value p = exp_near_zero(setting, reduced, -reduced.reach, reduced.reach);
  const Format format = setting.format();
  const bool normal_scale = std::max(domain.lo, lo) > (format.emin() + 1) * ln2 &&
                            std::min(domain.hi, hi) < (format.emax - 1) * ln2;
  if (guard && !normal_scale) return times_two_to_the(setting.target(), p, reduced.n);
  return p * two_to_the(setting.target(), reduced.n);
}

}  // namespace ulplab
