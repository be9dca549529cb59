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
  if (!flushes(setting.target(), ir::Op::exp, x.type()) || setting.target().partly_fuses(x.type()) ||
      setting.domain().lo >= first_normal)
    return exp(x);
  const Value low = x < first_normal;
  const Value e = exp(select(low, x * 0.5, x));
  return select(low, e * e, e);
}

constexpr int kExpTableBits = 6;

// n goes in steps of 1/64, and Arm's FEXPA makes 2^n of the low bits of the sum that rounds it.
Value exp_by_fexpa(Setting& setting, Value x) {
  constexpr int kCells = 1 << kExpTableBits;
  const double shift = integer_shift(kFp32) / kCells + kFp32.bias;
  const Value shifted = mad(x, std::numbers::log2e, shift);
  const Value n = shifted - shift;
  Value r = mad(n, -ln2, x);
  if (!setting.widened()) r = mad(n, kFp32.to_double(round_to(kFp32, ln2)) - ln2, r);
  const double reach = ln2 * (0.5 / kCells + 0x1p-17);
  const Value p = add_terms(setting, r, r * r, r, fitted(setting, {"exp", -reach, reach, {1, 1}}));
  const bool apart = guards_scale(setting, setting.domain().lo / ln2, setting.domain().hi / ln2);
  const Value power =
      call(ir::Op::fexpa, {apart ? (bits(shifted) & (kCells - 1)) | kFp32.bias * kCells : bits(shifted)});
  const Value y = mad(power, p, power);
  return apart ? call(ir::Op::ldexp, {y, (bits(shifted) - round_to(kFp32, shift)) >> kExpTableBits}) : y;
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
  const target::Target& target = setting.target();
  if (guard)
    x = clamp(x, domain, short_constant(target, range.lo * ln2), short_constant(target, range.hi * ln2));
  if (setting.by("table") && x.type() == Type::fp32 && target.has(ir::Op::fexpa, Type::i32) &&
      setting.integer("table_bits", [] { return kExpTableBits; }) == kExpTableBits)
    return exp_by_fexpa(setting, x);
  const auto [n, r] = reduce_by_ln2(setting, {x});
  return scale_result(setting, exp_near_zero(setting, r), n, domain.lo / ln2, domain.hi / ln2);
}

}  // namespace

Recipe exp_recipe() { return {"exp", 1, build_exp, by_polynomial({"table", "linear"})}; }

}  // namespace ulplab::kernels
