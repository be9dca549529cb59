#include "ulplab/kernels/logistic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/lean.h"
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

// From here on sigmoid rounds to 1.
double saturated_point(Format format) { return std::ceil((format.precision + 2) * ln2); }

// A whole number s in the last quarter below `most`, whose e^s is least wrong if Exp rounds it the worse way.
double split_point(Format format, double most) {
  std::vector<double> candidates;
  for (int s = static_cast<int>(most); s > 0.75 * most; --s) candidates.push_back(s);
  return *std::ranges::min_element(candidates, {}, [&](double s) {
    const double e = values_at("exp(x)", {s})[0];
    const auto rounded = [&](Rounding mode) { return format.to_double(round_to(format, e, mode)); };
    return std::max(e - rounded(Rounding::floor), rounded(Rounding::ceil) - e) / e;
  });
}

}  // namespace

Logistic logistic(Setting& setting, Value x) {
  const Domain& domain = setting.domain();
  const Format result = format_of(setting.dtype());
  const double saturated = saturated_point(result);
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

Value lean_logistic(Setting& setting, Value x, bool times_x) {
  const Domain& domain = setting.domain();
  const Format result = format_of(setting.dtype());
  const double lowest = -underflow_point(result);
  const double last_normal = -setting.format().emin() * ln2;
  // The clamp keeps -inf from meeting a zero.
  if (times_x && setting.is_on("clamp"))
    x = in_compute(setting, clamp(narrow_for(setting, x, ir::Op::max), domain, lowest, exact::kInfinity));
  if (!setting.is_on("guard_exp", std::max(domain.lo, lowest) < -last_normal)) {
    if (times_x) return over_any(setting, x, 1 + exp(-x));
    return over_any(setting, 1, 1 + exp(in_compute(setting, -narrow_for(setting, x, ir::Op::mul))));
  }

  // e^x/(1 + e^x) passes through the subnormals, where e^-x would overflow. It needs an Exp that keeps them,
  // and bits to spare if x is to multiply them.
  if (!flushes(setting.target(), ir::Op::exp, x.type()) && (setting.widened() || !times_x)) {
    const Value input = times_x ? x : narrow_for(setting, x, ir::Op::min);
    const Value e =
        exp(in_compute(setting, clamp(input, domain, -exact::kInfinity, saturated_point(result))));
    const Value sigmoid = e / (1 + e);
    return times_x ? x * sigmoid : sigmoid;
  }
  // Far below zero, sigmoid x = sigmoid(-s) e^(x + s). The sum is exact there.
  const double s = split_point(setting.format(), last_normal);
  const Value d = 1 + exp(-max(x, -s));
  const bool in_one_step = times_x && !flushes(setting.target(), ir::Op::div, x.type());
  const Value held = in_one_step ? x / d : times_x ? x * (1 / d) : 1 / d;
  return held * exp(min(x + s, 0));
}

Value settled(const Setting& setting, Value x, Value y, int lift) {
  return lift == 0 ? y : by_sign(setting, x, lowered(y, lift), y);
}

}  // namespace ulplab::kernels
