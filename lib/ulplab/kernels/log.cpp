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

// log(1 + f) = f + f^2 P(f)
std::vector<double> log1p_coefficients(Setting& setting, double lo, double hi) {
  const Series series{"log1p", log1p_coefficient, lo, hi, 2};
  return coefficients(setting, series, degree_for(setting, {series}));
}

Value log_of_positive(Setting& setting, Value x, bool subnormals) {
  const Domain& domain = setting.domain();
  if (domain.within(0.6, 1.5)) {
    const Value f = x - 1;
    return add_terms(setting, f, f * f, f, log1p_coefficients(setting, domain.lo - 1, domain.hi - 1));
  }
  const auto [m, n] = decompose(setting.target(), x, sqrt2 / 2, subnormals);
  const Value f = m - 1;
  const std::vector<double> c = log1p_coefficients(setting, sqrt2 / 2 - 1, sqrt2 - 1);
  const auto split = split_ln2(setting);
  if (!split) return mad(n, ln2, add_terms(setting, f, f * f, f, c));

  // n*hi + f is split exactly into sum + lost, so that only the last addition rounds a large term.
  const Value whole = n * split->hi;
  const Value sum = whole + f;
  const Value lost = f - (sum - whole);
  const Value tail = mad(n, split->lo, lost);
  return sum + add_terms(setting, tail, f * f, f, c);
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
