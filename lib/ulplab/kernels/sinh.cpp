// With |x| = n ln 2 + r and u = 4^-n,
//
//   sinh |x| = 2^(n-2) (d cosh r + t sinh r),   d = 2 - 2u,   t = 2 + 2u.
//
// For n = 0 that is sinh r itself, so nothing cancels near zero and there is no second branch. 2^(n-2) is
// finite up to the last finite result.

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/recipes.h"
#include "ulplab/kernels/reduction.h"

namespace ulplab {
namespace {

using std::numbers::ln2;

double sinh_coefficient(int power) { return power % 2 == 1 ? inverse_factorial(power) : 0; }
double cosh_coefficient(int power) { return power % 2 == 0 ? inverse_factorial(power) : 0; }

// sinh r = r + r^3 P(r^2)
Series sinh_series(double reach) { return {"sinh", sinh_coefficient, 0, reach, 3, 2}; }

Value sinh_of_magnitude(Setting& setting, Value a, bool guard) {
  const Target& target = setting.target();
  const Reduced x = reduce_by_ln2(setting, a);
  const Series odd = sinh_series(x.reach);
  const Series even{"cosh", cosh_coefficient, 0, x.reach, 2, 2};
  const int degree = degree_for(setting, {odd, even});

  // Long before u leaves the range, it is too small to matter.
  const int last_n = (1 - setting.format().emin()) / 2;
  const bool limit = guard && std::min(setting.domain().most, (format_of(setting.dtype()).emax + 3) * ln2) >
                                  (last_n - 1) * ln2;
  const Value twice_u = two_to_the(target, (limit ? min(x.n, last_n) : x.n) * -2, 1);
  const Value d = 2 - twice_u;
  const Value t = 2 + twice_u;

  // The small terms first: t (sinh r - head) + d (cosh r - 1), then t head, then d.
  const Value r2 = x.r * x.r;
  const auto sinh_rest = small_terms(setting, x.tail, r2 * x.r, r2, coefficients(setting, odd, degree));
  const auto scaled_rest = sinh_rest ? std::optional(*sinh_rest * t) : std::nullopt;
  const auto rest = small_terms(setting, scaled_rest, r2 * d, r2, coefficients(setting, even, degree));
  const Value sum = d + (rest ? mad(t, x.head, *rest) : t * x.head);
  return sum * two_to_the(target, x.n, -2);
}

// (h^2 - h^-2)/2 with h = e^(|x|/2) is finite for as long as sinh is. Where it cancels, sinh x is x + x^3/6.
Value guarded_native(const Setting& setting, Value x) {
  const Value a = abs(x);
  const Value up = exp(a * 0.5);
  const Value down = exp(a * -0.5);
  const Value low = (down * 0.5) * down;
  const Value large = (up * 0.5) * up - low;
  const Value small = mad(a * a * (1.0 / 6), a, a);
  return with_sign_of(select(a < power_of_two(1 - setting.format().precision / 5), small, large), x);
}

}  // namespace

Value sinh_recipe(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.native("poly")) {
    if (setting.guard()) return guarded_native(setting, x);
    const Value up = exp(x);
    return (up - exp(-x)) * 0.5;
  }
  const bool guard = setting.guard();
  const Domain& domain = setting.domain();
  if (domain.within(-1.5, 1.5)) {
    const Series series = sinh_series(domain.most);
    const Value x2 = x * x;
    return add_terms(setting, x, x2 * x, x2, coefficients(setting, series, degree_for(setting, {series})));
  }
  // The result has overflowed by here, and n is still emax + 2.
  const double last = (format_of(setting.dtype()).emax + 2.15) * ln2;
  const Value a = domain.lo > 0 ? x : abs(x);
  const bool overflows = guard && std::max(-domain.lo, domain.hi) > last;
  const Value magnitude = sinh_of_magnitude(setting, overflows ? min(a, last) : a, guard);
  return domain.lo > 0 ? magnitude : with_sign_of(magnitude, x);
}

}  // namespace ulplab
