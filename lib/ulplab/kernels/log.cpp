// log x = n ln 2 + log(1 + f), with x = 2^n (1 + f) and 1 + f between sqrt(1/2) and sqrt(2).

#include <limits>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/recipes.h"
#include "ulplab/kernels/reduction.h"

namespace ulplab {
namespace {

using std::numbers::ln2;
using std::numbers::sqrt2;

double log1p_coefficient(int power) { return power == 0 ? 0 : (power % 2 == 1 ? 1.0 : -1.0) / power; }

// tail + log(1 + f) - f. Where rounding errors count, f^2/2 is kept apart, since halving is exact.
Value beyond_linear(Setting& setting, Value tail, Value f, double lo, double hi) {
  const Series series{"log1p", log1p_coefficient, lo, hi, 3, 1, 0.5};
  const int degree = degree_for(setting, {series});
  const Value f2 = f * f;
  const Value cubic = add_terms(setting, tail, f2 * f, f, coefficients(setting, series, degree));
  return degree < 2 ? cubic : mad(f2, -0.5, cubic);
}

Value log_of_positive(Setting& setting, Value x, bool subnormals) {
  const Domain& domain = setting.domain();
  const auto near_one = [&](Value f, double lo, double hi) {
    const Series series{"log1p", log1p_coefficient, lo, hi, 2};
    return add_terms(setting, f, f * f, f, coefficients(setting, series, degree_for(setting, {series})));
  };
  if (domain.within(0.6, 1.5)) return near_one(x - 1, domain.lo - 1, domain.hi - 1);
  const auto [m, n] = decompose(setting.target(), x, sqrt2 / 2, subnormals);
  const Value f = m - 1;
  const auto split = split_ln2(setting);
  if (!split) return mad(n, ln2, near_one(f, sqrt2 / 2 - 1, sqrt2 - 1));

  // n*hi + f is split exactly into sum + lost, so that only the last addition rounds a large term.
  const Value whole = n * split->hi;
  const Value sum = whole + f;
  const Value lost = f - (sum - whole);
  return sum + beyond_linear(setting, mad(n, split->lo, lost), f, sqrt2 / 2 - 1, sqrt2 - 1);
}

// Where Ln would flush its input: log x = log(2^p x) - p ln 2.
Value guarded_native(const Setting& setting, Value x) {
  const Unit* unit = setting.target().find("Ln", x.type());
  if (unit == nullptr || !unit->flush.value || !has_subnormals(setting)) return ln(x);
  const Format format = setting.format();
  const Value tiny = x < power_of_two(format.emin());
  const Value y = ln(select(tiny, x * power_of_two(format.precision), x));
  return select(tiny, y - format.precision * ln2, y);
}

}  // namespace

Value log_recipe(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.native("poly")) return setting.guard() ? guarded_native(setting, x) : ln(x);
  const bool guard = setting.guard();
  const Domain& domain = setting.domain();
  const Value y = log_of_positive(setting, x, guard && has_subnormals(setting));
  if (!guard || (domain.lo > 0 && !domain.has_infinity())) return y;

  // Infinity and NaN are their own logarithms.
  Value special = select(equal(x, 0), -std::numeric_limits<double>::infinity(), x);
  if (domain.lo < 0) special = select(x < 0, std::numeric_limits<double>::quiet_NaN(), special);
  return select(is_positive_finite(x), y, special);
}

}  // namespace ulplab
