#include "ulplab/kernels/special_values.h"

#include <algorithm>
#include <limits>

namespace ulplab::kernels {
namespace {

ir::NanRule nan_rule_of(const target::Target& target, const ir::Instruction& it) {
  const target::InstructionSpec* spec = target.find(info(it.op).instruction, it.type);
  return spec == nullptr || !is_float(it.type) ? ir::NanRule::propagate : spec->nan.value;
}

bool can_lose_nan(const target::Target& target, const ir::Instruction& it) {
  const ir::NanRule rule = nan_rule_of(target, it);
  if (rule == ir::NanRule::number || rule == ir::NanRule::ordered) return true;
  return compares_patterns(target, it.type) &&
         (it.op == ir::Op::select || it.op == ir::Op::setexp || it.op == ir::Op::rec);
}

}  // namespace

bool compares_patterns(const target::Target& target, Type type) {
  return std::ranges::any_of(std::array{"Compare", "Compares"}, [&](const char* name) {
    const target::InstructionSpec* spec = target.find(name, type);
    return is_float(type) && spec != nullptr && spec->nan.value == ir::NanRule::ordered;
  });
}

Value is_positive_finite(const target::Target& target, Value x) {
  if (!compares_patterns(target, x.type())) return x < x * 2;
  const Value above_least = bits(x) - x.format().min_normal();
  return (above_least | (x.format().max_finite() - bits(x))) >= 0;
}

Value swap_zero_and_infinity(Value x) { return from_bits(x.format().infinity() - bits(x), x.type()); }

Value by_nan(const target::Target& target, Value x, ir::Operand if_nan, ir::Operand otherwise) {
  if (!compares_patterns(target, x.type())) return select(equal(x, x), otherwise, if_nan);
  return select(x.format().infinity() < bits(copysign(x, 0)), if_nan, otherwise);
}

Value with_edges(Setting& setting, Value x, Value y, ir::Operand at_zero, Value at_infinity_or_nan) {
  setting.set_nan_handled();
  const Domain& domain = setting.domain();
  // The sum turns -0 and the subnormals into +0.
  const Value flushed = x + 0;
  if (domain.has_infinity()) y = select(bits(flushed) < x.format().infinity(), y, at_infinity_or_nan);
  if (domain.lo < 0) y = select(flushed < 0, std::numeric_limits<double>::quiet_NaN(), y);
  return domain.has_zero() ? select(equal(flushed, 0), at_zero, y) : y;
}

Value with_least_half(Setting& setting, Value x, Value y) {
  const double least = power_of_two(x.format().emin());
  if (!setting.target().partly_fuses(x.type()) || !setting.guard() || setting.domain().least > 2 * least)
    return y;
  const Value size = copysign(x, 0);
  return select(round_to(x.format(), 2 * least) < bits(size), y, min(size, least));
}

Value with_ieee_specials(const Setting& setting, bool has_input_sign, std::span<const Value> inputs,
                         Value y) {
  const target::Target& target = setting.target();
  std::vector<ir::Instruction>& written = y.program->instructions;
  // Where a minimum gives its second operand for NaN, the limit of a clamp must be the first.
  for (ir::Instruction& it : written) {
    if (nan_rule_of(target, it) == ir::NanRule::second && written[it.operands[1]].op == ir::Op::constant)
      std::swap(it.operands[0], it.operands[1]);
  }
  const auto guard = setting.used().find("guard");
  const bool is_guarded =
      guard == setting.used().end() || guard->second == "on" || guard->second == "specials";
  if (!is_guarded || y.type() != inputs[0].type()) return y;
  const bool loses_nan =
      setting.domain().has_nan && !setting.nan_is_handled() &&
      std::ranges::any_of(written, [&](const auto& it) { return can_lose_nan(target, it); });
  // A partly fused product is never -0.
  if (has_input_sign && target.partly_fuses(y.type()) && setting.domain().lo <= 0 &&
      written[y.index].op != ir::Op::copysign)
    y = copysign(y, inputs[0]);
  for (const Value x : inputs) y = loses_nan ? by_nan(target, x, x, y) : y;
  return y;
}

}  // namespace ulplab::kernels
