#include "ulplab/kernels/hyperbolic.h"

#include <algorithm>
#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/reduction.h"

namespace ulplab::kernels {

Value at_magnitude(Setting& setting, Hyperbolic function, Value x) {
  using std::numbers::ln2;
  const target::Target& target = setting.target();
  const Domain domain = setting.domain().magnitudes();
  const bool guard = setting.guard();

  // The result has overflowed by here, and n is still emax + 2.
  const double last = short_constant(target, (format_of(setting.dtype()).emax + 2.15) * ln2);
  const Value a = magnitude_of(setting, x);
  const auto [n, remainder] = reduce_by_ln2(setting, {guard ? clamp(a, domain, 0, last) : a});
  const auto [r, parts, lo, reach] = remainder;
  const auto [odd, even] = fitted(setting, {"sinh", 0, reach, {0, 1, 0}, 2}, {"cosh", 0, reach, {1, 0}, 2});

  // Long before u leaves the range, it is too small to matter.
  const int last_n = (1 - setting.format().emin()) / 2;
  const bool limit =
      guard && !target.has(ir::Op::scalef, x.type()) && std::min(domain.hi, last) > (last_n - 1) * ln2;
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
  return scaled_by(target, sum, n, -2);
}

Value lean_hyperbolic(Setting& setting, Hyperbolic function, Value x) {
  using std::numbers::ln2;
  const double sign = function == Hyperbolic::sinh ? -1 : 1;
  const double last = std::min(setting.domain().most, (format_of(setting.dtype()).emax + 2) * ln2);
  if (!setting.is_on("guard_exp", last > -setting.format().emin() * ln2)) {
    const Value e = exp(x);
    return mad(e, 0.5, over_any(setting, sign * 0.5, e));
  }
  // Subtracting ln 2 halves the terms for nothing, but it rounds. With no wider type to absorb that, 1 is
  // subtracted, which is exact for the larger term.
  const double shift = setting.widened() ? ln2 : 1;
  constexpr double kScale = std::numbers::e / 2;
  // For a negative x, one Exp serves only if its subnormal results are kept, have bits to spare and can
  // be divided by.
  if (setting.widened() && !flushes(setting.target(), ir::Op::exp, x.type()) &&
      !divides_in_software(setting)) {
    const Value e = exp(x - shift);
    return e + sign * 0.25 / e;
  }
  if (function == Hyperbolic::cosh) {
    const Value e = exp(magnitude_of(setting, x) - shift);
    return setting.widened() ? e + over_any(setting, 0.25, e)
                             : mad(e, kScale, over_any(setting, 0.25 / kScale, e));
  }
  const Value up = exp(x - shift);
  const Value difference = up - exp(-shift - x);
  return setting.widened() ? difference : difference * kScale;
}

Value half_exp(Value a) {
  const Value h = exp(a * 0.5);
  return (h * 0.5) * h;
}

}  // namespace ulplab::kernels
