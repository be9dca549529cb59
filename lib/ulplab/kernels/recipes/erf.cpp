// For a = |x|, erf a is a + a P(a^2) below 1, and from there 1 - Q(a - c), where Q is erfc about the middle
// c of what remains. erfc is small there, so Q needs only absolute accuracy, and no exponential.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ulplab/fit/remez.h"
#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/gaussian.h"
#include "ulplab/kernels/lean.h"
#include "ulplab/kernels/polynomial.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

constexpr double kSmallErfInput = 1;
constexpr int kErfLift = 4;

// The slope at zero is 1.128..., and the product with 1 is exact.
Value erf_near_zero(Setting& setting, Value x, double reach) {
  std::vector<double> c = fitted(setting, {"erf", 0, reach, {0}, 2});
  if (setting.widened()) return polynomial(setting, x * x, c) * x;
  c[0] -= 1;
  // A partly fused product vanishes if it is subnormal, so there x is lifted.
  const bool lifts = setting.target().partly_fuses(x.type()) && setting.guard() &&
                     setting.domain().least < power_of_two(setting.format().emin() + kErfLift);
  const Value lifted = lifts ? x * power_of_two(kErfLift) : x;
  return lowered(mad(polynomial(setting, x * x, c), lifted, lifted), lifts ? kErfLift : 0);
}

Value erfc_by_polynomial(Setting& setting, Value a, double lo, double hi) {
  // A short centre keeps a - c exact.
  const double centre = std::round((lo + hi) * 2) / 4;
  const PowerSeries series{fmt::format("erfc(x+{})", centre), lo - centre, hi - centre, {}, 1, 1, false};
  return polynomial(setting, a - centre, fitted(setting, series)).value;
}

Value erfc_by_native(Setting& setting, Value a, double lo, double hi) {
  const Value ratio = tail_ratio(setting, a, 1, 1, lo, hi);
  return ratio * exp(-(a * a));
}

// Taylor's series about the nearest node, with one table for each coefficient. erf'' = -2x erf' gives each
// coefficient from the two before it.
Value erf_by_table(Setting& setting, Value a, double lo, double hi) {
  const Node node = nearest_node(setting, a, lo, hi);
  const double reach = node.step / 2;
  std::vector<std::vector<double>> c = {values_at("erf", node.positions),
                                        values_at("2/sqrt(pi)*exp(-x^2)", node.positions)};
  c.resize(fit::kLargestDegree + 1);
  std::vector<double> omitted(fit::kLargestDegree + 1);  // the largest relative size of each term
  for (size_t j = 0; j < node.positions.size(); ++j) {
    const double at = node.positions[j];
    double weight = reach / (at == 0 ? reach : c[0][j] / 2);
    for (int k = 2; k <= fit::kLargestDegree; ++k) {
      c[k].push_back(-2 * (at * (k - 1) * c[k - 1][j] + (k - 2) * c[k - 2][j]) / (k * (k - 1)));
      weight *= reach;
      omitted[k] = std::max(omitted[k], std::abs(c[k][j]) * weight);
    }
  }
  const int degree = setting.integer("degree", [&] {
    int least = 1;
    while (least + 2 < fit::kLargestDegree && omitted[least + 1] + omitted[least + 2] > setting.goal())
      ++least;
    return least;
  });
  const Value d = a - node.value;
  Value sum = node.gather(c[degree]);
  for (int k = degree - 1; k >= 0; --k) sum = mad(sum, d, node.gather(c[k]));
  return sum;
}

Value erf_of_magnitude(Setting& setting, Value a, bool guard) {
  const Domain domain = setting.domain().magnitudes();
  // From here on the result rounds to 1.
  const double last =
      std::ceil(std::sqrt((format_of(setting.dtype()).precision - 1) * std::numbers::ln2) * 4) / 4;
  const Domain range = domain.held(0, last);
  if (setting.by("linear")) return interpolate_saturating(setting, "erf", a, domain, 0, last);
  if (setting.by("table"))
    return erf_by_table(setting, guard ? clamp(a, domain, 0, last) : a, range.lo, range.hi);
  const bool native = setting.by("native");
  if (native && !guard) return 1 - erfc_by_native(setting, a, range.lo, range.hi);
  if (range.hi <= kSmallErfInput) return erf_near_zero(setting, a, range.hi);

  const double lo = std::max(range.lo, kSmallErfInput);
  Value y =
      1 - (native ? erfc_by_native(setting, a, lo, range.hi) : erfc_by_polynomial(setting, a, lo, range.hi));
  if (guard && domain.hi > last) y = select(a >= last, 1, y);
  if (range.lo >= kSmallErfInput) return y;
  const Value small = erf_near_zero(setting, a, kSmallErfInput);
  return select(a < kSmallErfInput, small, y);
}

Value build_erf(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  if (setting.by("rational")) return saturating_quotient(setting, "erf", x);
  const Domain& domain = setting.domain();
  const bool poly = setting.by("poly");
  const bool guard = setting.guard();
  if (poly && domain.within(-kSmallErfInput, kSmallErfInput)) return erf_near_zero(setting, x, domain.most);
  return odd_extension(setting, erf_of_magnitude(setting, magnitude_of(setting, x), guard), x);
}

}  // namespace

Recipe erf_recipe() {
  return with_input_sign(
      {"erf", 1, build_erf,
       with_lean(by_polynomial({"table", "linear", "rational"}), {"clamp", "guard_type"})});
}

}  // namespace ulplab::kernels
