// 1/sqrt(x) by Newton's iteration.

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/kernels/special_values.h"

namespace ulplab::kernels {
namespace {

Value build_rsqrt(Setting& setting, Inputs inputs) {
  const Value x = inputs[0];
  const bool native = setting.native("newton");
  const bool specials =
      setting.guard("specials") && (setting.domain().lo <= 0 || setting.domain().has_infinity());
  if (specials && !native && compares_patterns(setting.target(), x.type())) {
    const Value y = iterate(setting, ir::Op::rsq, x, false);
    const Value at_zero = copysign(exact::kInfinity, x);
    return with_edges(setting, x, y, at_zero, swap_zero_and_infinity(x));
  }
  const auto rsqrt = [&](Value v) {
    return native ? 1 / sqrt(v) : iterate(setting, ir::Op::rsq, v, specials);
  };
  if (!setting.guard("scale") || !has_subnormals(setting)) return rsqrt(x);

  // The iteration stays in range for every x, so only the seed can fail, and a table normalises its input.
  const target::InstructionSpec* unit = setting.target().find("Rsqrt", x.type());
  const bool table = !native && unit != nullptr && setting.word("seed", "table") == "table";
  // Arm's step squares the estimate, which overflows for the least inputs.
  const bool squares = table && setting.target().has(ir::Op::newton_rsq, x.type()) &&
                       setting.word("form", "residual") == "classic";
  if (table && !squares && !unit->expand.value && !unit->flush.value) return rsqrt(x);

  // 1/sqrt(x) = s/sqrt(s^2 x)
  const double s = power_of_two((setting.format().precision + 1) / 2);
  const Value tiny = x < power_of_two(setting.format().emin());
  const Value y = rsqrt(select(tiny, x * (s * s), x));
  return select(tiny, y * s, y);
}

}  // namespace

Recipe rsqrt_recipe() { return {"rsqrt", 1, build_rsqrt, by_newton()}; }

}  // namespace ulplab::kernels
