#include "ulplab/kernels/logarithm.h"

#include <numbers>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/reduction.h"
#include "ulplab/kernels/special_values.h"
#include "ulplab/kernels/table.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;
using std::numbers::sqrt2;

// f + f^2 P(f), in one piece.
Value plain_series(Setting& setting, Value f, double lo, double hi) {
  return add_terms(setting, f, f * f, f, fitted(setting, {"log1p", lo, hi, {0, 1}}));
}

// f + (f^3 P(f) - f^2/2). Halving is exact, so keeping that term apart saves the largest rounding error.
Sum careful_series(Setting& setting, const LogArgument& x) {
  const double share = x.n ? 1 : unreduced_share(setting);
  const std::vector<double> c = fitted(setting, {"log1p", x.lo, x.hi, {0, 1, -0.5}, 1, share});
  if (setting.word("degree", "") == "1") return {x.f};
  const Value f2 = x.f * x.f;
  const auto cubic = small_terms(setting, std::nullopt, f2 * x.f, x.f, c);
  return {x.f, cubic ? mad(f2, -0.5, *cubic) : f2 * -0.5};
}

// log(1 + f) = log(1 + node) + log(1 + z), with z = (f - node)/(1 + node).
Sum log_by_table(Setting& setting, const LogArgument& x) {
  const Node node = nearest_node(setting, x.f, x.lo, x.hi);
  const Value distance = x.f - node.value;
  const Value z = distance * node.gather("1/(1+x)");
  const double reach = node.step / 2 / (1 + node.positions.front());
  const Value rest = plain_series(setting, z, -reach, reach);
  return {node.gather("log1p"), rest};
}

}  // namespace

LogArgument reduce_for_log(Setting& setting, Value x) {
  const Domain& domain = setting.domain();
  if (domain.within(0.6875, 1.5)) return {std::nullopt, x - 1, domain.lo - 1, domain.hi - 1};
  const double lowest =
      setting.format().to_double(round_to(setting.format(), short_constant(setting.target(), sqrt2 / 2)));
  const auto [m, n] = decompose(setting.target(), x, lowest, setting.guard() && has_subnormals(setting));
  return {n, m - 1, lowest - 1, 2 * lowest - 1};
}

Sum log_one_plus(Setting& setting, const LogArgument& x) {
  if (setting.by("linear")) return {interpolate(setting, "log1p", x.f, x.lo, x.hi)};
  if (setting.by("table")) return log_by_table(setting, x);
  return setting.widened() ? Sum{plain_series(setting, x.f, x.lo, x.hi)} : careful_series(setting, x);
}

Value with_log_specials(Setting& setting, Value x, Value y) {
  const Domain& domain = setting.domain();
  if (!setting.guard() || (domain.lo > 0 && !domain.has_infinity())) return y;
  const target::Target& target = setting.target();
  if (compares_patterns(target, x.type())) return with_edges(setting, x, y, -exact::kInfinity, x);
  // Infinity and NaN are their own logarithms.
  Value special = target.has(ir::Op::getexp, x.type()) ? call(ir::Op::getexp, {x})
                                                       : select(equal(x, 0), -exact::kInfinity, x);
  if (domain.lo < 0) special = select(x < 0, std::numeric_limits<double>::quiet_NaN(), special);
  return select(is_positive_finite(target, x), y, special);
}

Value native_log(Setting& setting, Value x, double factor) {
  const auto scaled_ln = [&](Value v) { return factor == 1 ? ln(v) : ln(v) * factor; };
  if (!setting.guard() || !flushes(setting.target(), ir::Op::ln, x.type()) || !has_subnormals(setting))
    return scaled_ln(x);
  const Format format = setting.format();
  const Value tiny = x < power_of_two(format.emin());
  const Value y = scaled_ln(select(tiny, x * power_of_two(format.precision), x));
  return select(tiny, y - format.precision * ln2 * factor, y);
}

}  // namespace ulplab::kernels
