#include "ulplab/kernels/hyperbolic.h"

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/reduction.h"

namespace ulplab::kernels {

Value at_magnitude(Setting& setting, Hyperbolic function, Value x) {
  using std::numbers::ln2;
  const target::Target& target = setting.target();
  const Domain domain = setting.domain().magnitudes();
  const bool guard = setting.guard();

  // The result has overflowed by here, and n is still emax + 2.
  const double last = (format_of(setting.dtype()).emax + 2.15) * ln2;
  const Value a = magnitude_of(setting, x);
  const auto [n, remainder] = reduce_by_ln2(setting, {guard ? clamp(a, domain, 0, last) : a});
  const auto [r, parts, lo, reach] = remainder;
  const auto [odd, even] = fitted(setting, {"sinh", 0, reach, {0, 1, 0}, 2}, {"cosh", 0, reach, {1, 0}, 2});

  // Long before u leaves the range, it is too small to matter.
  const int last_n = (1 - setting.format().emin()) / 2;
  const bool limit = guard && std::min(domain.hi, last) > (last_n - 1) * ln2;
  const Value twice_u = two_to_the(target, (limit ? min(n, last_n) : n) * -2, 1);
  const Value d = 2 - twice_u;
  const Value t = 2 + twice_u;
  const Value of_cosh = function == Hyperbolic::sinh ? d : t;
  const Value of_sinh = function == Hyperbolic::sinh ? t : d;

  // The small terms first: those of sinh r - head and cosh r - 1, then that of head, then that of 1.
  const Value r2 = r * r;
  const auto sinh_rest = small_terms(setting, parts.rest, r2 * r, r2, odd);
  const auto scaled_rest = sinh_rest ? std::optional(*sinh_rest * of_sinh) : std::nullopt;
  const auto rest = small_terms(setting, scaled_rest, r2 * of_cosh, r2, even);
  const Value small = rest ? mad(of_sinh, parts.head, *rest) : of_sinh * parts.head;
  // Rounding t can lose a whole ULP of cosh, so there 2u is added on its own.
  const bool apart = function == Hyperbolic::cosh && !setting.widened();
  const Value sum = apart ? 2 + (twice_u + small) : of_cosh + small;
  return sum * two_to_the(target, n, -2);
}

Value half_exp(Value a) {
  const Value h = exp(a * 0.5);
  return (h * 0.5) * h;
}

}  // namespace ulplab::kernels
