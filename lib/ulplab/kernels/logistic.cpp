#include "ulplab/kernels/logistic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;

// Past this a, even a e^-a rounds to zero. It is short of a half-integer multiple of ln 2, which keeps e^-a
// within the lift of fp16.
double underflow_point(Format format) {
  const unsigned bits = format.precision - format.emin();
  return (bits + std::bit_width(bits) - 0.6) * ln2;
}

}  // namespace

Logistic logistic(Setting& setting, Value x) {
  const Domain& domain = setting.domain();
  const Format result = format_of(setting.dtype());
  // From here on the result rounds to 1.
  const double saturated = std::ceil((result.precision + 2) * ln2);
  if (setting.by("linear"))
    return {interpolate_saturating(setting, "sigmoid", x, domain, -saturated, saturated), 0, -saturated};
  if (setting.by("poly") && domain.within(-1, 1)) {
    // 1/2 + x P(x^2)
    const std::vector<double> c = fitted(setting, {"tanh(x/2)/2", 0, domain.most, {0}, 2});
    return {mad(polynomial(setting, x * x, c), x, 0.5), 0, domain.lo};
  }

  const double last = std::clamp(-domain.lo, saturated, underflow_point(result));
  const Domain range = domain.magnitudes().held(0, last);
  const int lift = lift_for(setting, -range.hi);
  const Value a = magnitude_of(setting, x);
  const Value held = setting.guard() ? clamp(a, domain.magnitudes(), 0, last) : a;
  const Value e = exp_in_range(setting, {-held}, -range.hi, -range.lo, share_beside_division(setting), lift);
  const Value top = by_sign(setting, x, e, 1);
  return {over_one_plus(setting, top, lowered(e, lift)), lift, -last};
}

Value settled(const Setting& setting, Value x, Value y, int lift) {
  return lift == 0 ? y : by_sign(setting, x, lowered(y, lift), y);
}

}  // namespace ulplab::kernels
