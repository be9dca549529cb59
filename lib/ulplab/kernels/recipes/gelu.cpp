// gelu x = x Phi(x), where Phi is the normal distribution function. With a = |x| and the tail
// Q = Phi(-a) = e^(-a^2/2) R(a), it is -a Q for negative x and x (1 - Q) otherwise, so nothing cancels.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/gaussian.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/log_tail.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/special_values.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

// The a at which e^(-a^2/2) is 2^-bits.
double point_of(int bits) { return std::sqrt(2 * bits * std::numbers::ln2); }

// -a^2/2 and what rounding it loses, which e^x would turn into an error of a^2/2 half-ULPs.
Sum gaussian_exponent(const Setting& setting, Value a, double most) {
  const Value square = a * a;
  if (setting.widened() || most <= 1) return {square * -0.5};
  if (setting.target().rounds_once(a.type())) return {square * -0.5, mad(-a, a, square) * 0.5};
  // hi is a, rounded to so few bits that its square is exact.
  const double shift = power_of_two(exponent_of(most) + (setting.format().precision + 1) / 2);
  const Value hi = (a + shift) - shift;
  const Value cross = (hi - a) * (hi + a);
  return {square * -0.5, (mad(-hi, hi, square) + cross) * 0.5};
}

Value by_tail(Setting& setting, Value x, double saturated) {
  const Domain& domain = setting.domain();
  const Format result = format_of(setting.dtype());
  const double last = std::clamp(-domain.lo, saturated, point_of(result.precision - result.emin()));
  const Domain range = domain.magnitudes().held(0, last);
  const Value magnitude = magnitude_of(setting, x);
  const Value a = setting.guard() ? clamp(magnitude, domain.magnitudes(), 0, last) : magnitude;
  const Value ratio = tail_ratio(setting, a, 0.5, 0.5, range.lo, range.hi);

  const double lowest = -range.hi * range.hi / 2;
  const int lift = lift_for(setting, lowest - 4);  // R(a) is above e^-4
  const bool plain = setting.by("native") && !setting.guard();
  const Sum exponent = plain ? Sum{a * a * -0.5} : gaussian_exponent(setting, a, range.hi);
  const double slack = 1 + power_of_two(1 - setting.format().precision);
  const Value q =
      ratio * exp_in_range(setting, exponent, lowest * slack, 0, share_beside_division(setting), lift);
  const Value below = (q * a) * -power_of_two(-lift);
  return by_sign(setting, x, below, x * (1 - lowered(q, lift)));
}

// Phi(x) = 1/2 + x P(x^2). At x = -1 the sum cancels, and the error of P more than doubles.
Value gelu_near_zero(Setting& setting, Value x) {
  const PowerSeries series{"erf(x/sqrt(2))/2", 0, setting.domain().most, {0}, 2, 0.4};
  return x * mad(polynomial(setting, x * x, fitted(setting, series)), x, 0.5);
}

// The approximation that networks use: (x/2) (1 + tanh u) = x/(1 + e^-2u), u = sqrt(2/pi) (x + 0.044715 x^3).
Value by_tanh(Value x) {
  const double slope = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x / (1 + exp(mad(x * x, 0.044715 * slope, slope) * x));
}

// The part of the exponent's constant term that becomes a factor after Exp, where it costs nothing. That is
// all of it, unless Exp or the product with its result would leave the range too soon.
double factored_out(const Setting& setting, double constant) {
  const Format format = setting.format();
  const bool tail_is_subnormal = format_of(setting.dtype()).emin() == format.emin();
  if (tail_is_subnormal && flushes(setting.target(), ir::Op::exp, setting.compute()))
    return -std::min(20, format.emax / 2);
  return constant > -8 && constant < (setting.widened() ? 4 : 0) ? constant : 0;
}

// gelu x = max(x, -0) - a Phi(-a), with the whole of ln Phi(-a) fitted, so that one Exp gives the tail.
Value lean_gelu(Setting& setting, Value x) {
  const Domain domain = setting.domain().magnitudes();
  const Format result = format_of(setting.dtype());
  const double last = point_of(result.precision - result.emin());
  const double reach = std::clamp(domain.hi, 1.0, last);
  const bool logarithm = setting.word("tail", result.emin() < kFp16.emin() ? "log" : "rational") == "log";
  const auto fit_of = [&](int degree) { return fit_log_tail(setting, logarithm, degree, reach); };
  // Rounding the exponent, which is about a^2/2, is a relative error of the result.
  const double rounding = (1 + reach * reach / 4) * power_of_two(-setting.format().precision);
  const LogTail tail = fit_of(useful_degree(
      setting, [&](int degree) { return fit_of(degree).error; }, rounding));

  const Value magnitude = magnitude_of(setting, x);
  const Value a = setting.is_on("clamp") ? clamp(magnitude, domain, 0, last) : magnitude;
  const std::span<const double> powers = std::span(tail.powers).subspan(1);
  const Value variable = powers.size() == 1 ? a * a : a;
  const ir::Operand slope = by_horner(a, powers);
  const Value shifted = a + tail.shift;
  const Value first = logarithm ? variable * slope : tail.weight / shifted;
  const Value exponent = logarithm ? mad(ln(shifted), tail.weight, first) : mad(variable, slope, first);
  const double outside = factored_out(setting, tail.powers[0]);
  const Value product = a * exp(outside == tail.powers[0] ? exponent : exponent + (tail.powers[0] - outside));
  return mad(product, -values_at("exp(x)", {outside})[0], max(x, -0.0));
}

Value build_gelu(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("tanh")) return by_tanh(x);
  if (setting.by("lean")) return lean_gelu(setting, x);
  const bool guard = setting.guard();
  const Domain& domain = setting.domain();
  // From here on Phi rounds to 1.
  const double saturated = std::ceil(point_of(format_of(setting.dtype()).precision));
  if (setting.by("linear")) {
    const Value phi = interpolate_saturating(setting, "erfc(-x/sqrt(2))/2", x, domain, -saturated, saturated);
    return (guard && domain.lo < -saturated ? max(x, -saturated) : x) * phi;
  }
  const bool is_small = setting.by("poly") && domain.within(-1, 1);
  return with_least_half(setting, x, is_small ? gelu_near_zero(setting, x) : by_tail(setting, x, saturated));
}

}  // namespace

Recipe gelu_recipe() {
  return with_input_sign({"gelu", 1, build_gelu,
                          with_lean(by_polynomial({"table", "linear", "tanh", "lean"}, newton_parameters()),
                                    {"tail", "clamp"})});
}

}  // namespace ulplab::kernels
