// 1/x by Newton's iteration.

#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"

namespace ulplab::kernels {
namespace {

Value build_recip(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool native = setting.native("newton");
  const bool specials = setting.guard("specials");
  const Domain& domain = setting.domain();
  const auto reciprocal = [&](Value v) {
    return native ? 1 / v : iterate(setting, ir::Op::rec, v, specials && domain.has_special());
  };

  const int half_range = (setting.format().emax + 1) / 2;
  if (!setting.guard("scale") ||
      (domain.least >= power_of_two(-half_range) && domain.most <= power_of_two(half_range)))
    return reciprocal(x);
  if (!native && setting.target().partly_fuses(x.type()) && setting.target().has(ir::Op::setexp, x.type())) {
    // The exponent is negated in its field, which also swaps the zeros and the infinities.
    const double field = setting.format().bias + 1;
    const Value y =
        from_above(setting, iterate(setting, ir::Op::rec, call(ir::Op::setexp, {x, field}), false));
    return y * call(ir::Op::setexp, {1, field - call(ir::Op::exexp, {x})});
  }
  // 1/x = s/(s x). With s x in the middle of the range, no input, estimate or correction is subnormal.
  const Value s =
      select(abs(x) < 1, constant_like(x, power_of_two(half_range + 2)), power_of_two(-half_range));
  return reciprocal(x * s) * s;
}

}  // namespace

Recipe recip_recipe() { return with_input_sign({"recip", 1, build_recip, by_newton()}); }

}  // namespace ulplab::kernels
