// e^x = 2^n e^r, with x = n ln 2 + r and |r| <= ln(2)/2.

#include <numbers>

#include "ulplab/kernels/exponential.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

using std::numbers::ln2;

// Where Exp would flush its result, take the square of e^(x/2).
Value guarded_native_exp(const Setting& setting, Value x) {
  const double first_normal = (setting.format().emin() + 1) * ln2;
  if (!flushes(setting.target(), ir::Op::exp, x.type()) || setting.domain().lo >= first_normal) return exp(x);
  const Value low = x < first_normal;
  const Value e = exp(select(low, x * 0.5, x));
  return select(low, e * e, e);
}

Value build_exp(Setting& setting, Inputs inputs) {
  Value x = inputs[0];
  const bool native = setting.by("native");
  const bool guard = setting.guard();
  if (native) return guard ? guarded_native_exp(setting, x) : exp(x);
  const Domain& domain = setting.domain();
  if (is_near_zero(domain.lo, domain.hi))
    return exp_near_zero(setting, remainder_of(x, domain.lo, domain.hi), unreduced_share(setting));

  const ExponentRange range = exponent_range(setting);
  if (guard) x = clamp(x, domain, range.lo * ln2, range.hi * ln2);
  const auto [n, r] = reduce_by_ln2(setting, {x});
  return scale_result(setting, exp_near_zero(setting, r), n, domain.lo / ln2, domain.hi / ln2);
}

}  // namespace

Recipe exp_recipe() { return {"exp", 1, build_exp, by_polynomial({"table", "linear"})}; }

}  // namespace ulplab::kernels
