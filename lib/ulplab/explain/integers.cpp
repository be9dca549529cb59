#include "ulplab/explain/integers.h"

#include <bit>
#include <cmath>

namespace ulplab::explain {
namespace {

constexpr double kFarthestField = 1e6;

Bits sign_bit_of(Type type) { return Bits{1} << (width_of(type) - 1); }

// What lies below bit `position`, in two's complement.
double low_bits(double value, int position) {
  const double size = power_of_two(position);
  return !std::isfinite(value) ? 0 : value - std::floor(value / size) * size;
}

// A mask that ends at the top of an exponent field, or of its sign, keeps all that would lie above it.
Unbounded masked(Type type, const Unbounded& x, Bits mask) {
  const Bits magnitude = mask & ~sign_bit_of(type);
  const int end = static_cast<int>(std::bit_width(magnitude));
  const bool keeps_top =
      end == width_of(type) - 1 || (x.field_end > 0 && end >= x.field_end && end <= x.field_end + 1);
  const double upper = x.value - low_bits(x.value, std::countr_zero(magnitude));
  return {keeps_top ? upper : low_bits(upper, end), x.negative && magnitude != mask, true, x.step,
          keeps_top ? x.field_end : 0};
}

// The bits of n + 1.5 * 2^23 hold n at the bottom, and the shift that follows is meant to drop the rest.
double shifted_part(Type type, const Unbounded& x) {
  const double count = x.count.value_or(0);
  const bool is_of_float = x.count || (x.field_end > 0 && !x.lifted);
  return is_of_float ? std::remainder(x.value - count, power_of_two(width_of(type) / 2)) + count : x.value;
}

double field_of(Format format, const Unbounded& pattern) {
  return std::floor(pattern.value / format.min_normal());
}

// The float with this pattern, had its exponent field no bounds.
BigFloat meant_float(Format format, const Unbounded& pattern) {
  const double sign = pattern.negative ? -1 : 1;
  const double field = field_of(format, pattern);
  if (!std::isfinite(field)) return BigFloat(field < 0 ? sign * 0 : sign * field);
  const BigFloat significand(sign * (1 + (pattern.value / format.min_normal() - field)));
  return ir::times_power_of_two(
      significand, static_cast<int64_t>(std::clamp(field, -kFarthestField, kFarthestField)) - format.bias);
}

// The pattern that a zero, a subnormal or an infinity would have, had its exponent field no bounds.
double normalised_pattern(Format format, Bits bits) {
  const double size = std::abs(format.to_double(bits));
  // A zero and an infinity get exponents so large that no type holds them.
  constexpr double kEndless = 0x1p200;
  const double binade = std::clamp(std::logb(size), -kEndless, kEndless);
  const double fraction = format.is_subnormal(bits) ? size / std::exp2(binade) - 1 : 0;
  return (binade + format.bias + fraction) * format.min_normal();
}

bool has_no_exponent(Format format, Bits bits) { return !format.is_normal(bits) && !format.is_nan(bits); }

bool reads_fields(Op op) {
  return op == Op::exexp || op == Op::exman || op == Op::setexp || op == Op::addexp;
}

double fexpa_field(Format format, const Unbounded& x) {
  const int index_bits = ir::fexpa_index_bits(format);
  const int read = index_bits + format.width - 1 - format.fraction_bits();
  const double meant = x.count ? low_bits(x.value - *x.count, read) + *x.count : x.value;
  return std::floor(std::ldexp(meant, -index_bits));
}

// The exponent field that Op::setexp or Op::addexp finds in its first operand, and the one that it should
// write.
double field_in(const lower::Step& step, const Run& run) {
  return format_of(step.type).magnitude(run[step.operands[0]].bits) >> format_of(step.type).fraction_bits();
}

double meant_field(const lower::Step& step, const Run& run, const Unbounded& integer) {
  return shifted_part(integer_like(step.type), integer) + (step.op == Op::addexp ? field_in(step, run) : 0);
}

// The spacing of the floats beside a rounding constant.
double unit_of(Format format, double constant) {
  return power_of_two(format.ulp_exponent(exponent_of(constant)));
}

// What a step adds to its rounding constant, in those units.
double added_count(const ExactMachine& machine, int index, const Run& run) {
  const lower::Step& step = machine.program().steps[index];
  const IdealOperands in = machine.operands(index, run);
  const double constant = machine.rounding_constant(index);
  const BigFloat added = apply_exactly(step, *in[0], *in[1], *in[2]).real - BigFloat(constant);
  return std::rint(added.to_double() / unit_of(format_of(step.type), constant));
}

// If this mask ends where an exponent field does, in its place or shifted down: the position of that field.
std::optional<int> field_under(Type integer, Bits mask) {
  for (const Type type : float_types()) {
    const Format format = format_of(type);
    if (format.width != width_of(integer)) continue;
    if (mask == format.infinity() / format.min_normal()) return 0;
    // Both 16-bit types have the mask of all but the sign, so that one does not tell where the field is.
    if (mask == format.infinity() || (mask == format.sign_bit() - 1 && type == Type::fp32))
      return format.fraction_bits();
  }
  return std::nullopt;
}

}  // namespace

Unbounded UnboundedIntegers::read_from_float(int index, const Run& run, bool lifts) const {
  const lower::Step& step = machine_.program().steps[index];
  const Format format = format_of(step.operand_type);
  const int source = step.operands[0];
  const Bits bits = run[index].bits;
  Unbounded pattern{static_cast<double>(format.magnitude(bits)), format.sign(bits) != 0, false, -1,
                    format.width - 1};
  if (const double constant = machine_.rounding_constant(source); constant != 0) {
    pattern.count = added_count(machine_, source, run) * (constant < 0 ? -1 : 1);
    if (!values_[source].lifted) return pattern;
    return {round_to(format, std::abs(constant)) + *pattern.count, constant < 0, true, -1, 0, pattern.count};
  }
  if (!lifts || !has_no_exponent(format, bits)) return pattern;
  pattern.value = normalised_pattern(format, bits);
  pattern.lifted = true;
  return pattern;
}

Unbounded UnboundedIntegers::integer(int index, const Run& run, bool lifts) const {
  const lower::Step& step = machine_.program().steps[index];
  const auto operand = [&](size_t k) {
    return step.operands.at(k) >= 0 ? values_[step.operands.at(k)] : Unbounded{};
  };
  const auto bits = [&](size_t k) { return run[step.operands.at(k)].bits; };
  const Unbounded a = operand(0);
  const Unbounded b = operand(1);

  const int count = static_cast<int>(step.immediate);
  const Op op = step.op;
  Unbounded held{ir::value_of(step.type, run[index].bits), false, false, op == Op::cast ? index : -1};
  if (op == Op::bitcast) return is_float(step.operand_type) ? read_from_float(index, run, lifts) : a;
  if (op == Op::select) return operand(bits(0) != 0 ? 1 : 2);
  if (lifts && reads_fields(op)) {
    const Format format = format_of(step.operand_type);
    const Unbounded pattern{normalised_pattern(format, bits(0))};
    return {op == Op::exexp ? field_of(format, pattern) - format.bias
                            : low_bits(pattern.value, format.fraction_bits()) + format.min_normal(),
            false, true};
  }
  if (op == Op::add || op == Op::sub) {
    const double sign = op == Op::add ? 1 : -1;
    Unbounded sum{a.value + sign * b.value, a.negative != b.negative, a.lifted || b.lifted, index,
                  std::max(a.field_end, b.field_end)};
    if (a.count || b.count) sum.count = a.count.value_or(0) + sign * b.count.value_or(0);
    return sum;
  }
  if (op == Op::mul) return {a.value * b.value, false, a.lifted || b.lifted, index};
  if (op == Op::shl) return {std::ldexp(shifted_part(step.type, a), count), false, a.lifted, index};
  if (op == Op::bit_or) {
    for (const size_t k : {0, 1}) {
      Unbounded other = operand(1 - k);
      other.negative = true;
      if (bits(k) == sign_bit_of(step.type) && operand(k).step < 0) return other;
    }
    return {a.value + b.value, a.negative || b.negative, a.lifted || b.lifted, std::max(a.step, b.step)};
  }
  if (op == Op::bit_and) {
    const size_t mask = constant_operand(machine_.program(), step, 0) != nullptr ? 0 : 1;
    const Unbounded x = operand(1 - mask);
    if (lifts) return {shifted_part(step.type, x), x.negative, true, index};
    return x.lifted && (bits(mask) & ~sign_bit_of(step.type)) != 0 ? masked(step.type, x, bits(mask)) : held;
  }
  if (is_shift(op) && a.count) held.count = std::floor(std::ldexp(*a.count, -count));
  if (!a.lifted && !b.lifted) return held;
  // A chip with no signed conversion or shift moves an integer up into the unsigned range.
  if (op == Op::bit_xor && bits(1) == sign_bit_of(step.type) && a.field_end < width_of(step.type) - 1)
    return {a.value + sign_bit_of(step.type), false, true, a.step};
  if (op == Op::min || op == Op::max) return (a.value < b.value) == (op == Op::min) ? a : b;
  if (is_shift(op) && count < width_of(step.type) - 1)
    return {std::floor(std::ldexp(a.value, -count)), false,     true, a.step,
            std::max(a.field_end - count, 0),        held.count};
  return op == Op::cast && is_integer(step.operand_type) ? a : held;
}

std::optional<ir::Ideal> UnboundedIntegers::follow(int index, const Run& run, bool lifts) {
  const lower::Step& step = machine_.program().steps[index];
  const auto float_of = [&](BigFloat value) {
    const Bits bits = round_to(format_of(step.type), value.odd_double());
    return ir::Ideal{std::move(value), bits};
  };
  if (is_integer(step.type)) {
    const Unbounded& it = values_[index] = integer(index, run, lifts);
    if (!it.lifted || step.op == Op::bitcast) return std::nullopt;
    const auto low = static_cast<Bits>(low_bits(it.value, width_of(step.type)));
    return ir::Ideal::of(step.type, low ^ (it.negative ? sign_bit_of(step.type) : 0));
  }
  if (const double constant = machine_.rounding_constant(index); constant != 0 && lifts) {
    using ir::operator+;
    values_[index].lifted = true;
    return float_of(BigFloat(constant) +
                    BigFloat(added_count(machine_, index, run) * unit_of(format_of(step.type), constant)));
  }
  if (lifts && (step.op == Op::setexp || step.op == Op::addexp)) {
    const Format format = format_of(step.type);
    const Bits source = run[step.operands[0]].bits;
    const double field = meant_field(step, run, values_[step.operands[1]]);
    if (step.op == Op::setexp && has_no_exponent(format, source)) {
      const double fraction = low_bits(normalised_pattern(format, source), format.fraction_bits());
      return float_of(
          meant_float(format, {field * format.min_normal() + fraction, format.sign(source) != 0}));
    }
    const double shift = std::clamp(field, -kFarthestField, kFarthestField) - field_in(step, run);
    return float_of(ir::times_power_of_two(run[step.operands[0]].real, static_cast<int64_t>(shift)));
  }
  if (!is_integer(step.operand_type) || step.operands[0] < 0) return std::nullopt;
  const Unbounded& a = values_[step.operands[0]];
  if (is_comparison(step.op) && (a.lifted || values_[step.operands[1]].lifted)) {
    const auto value = [&](const Unbounded& x) {
      return x.value - (x.negative ? sign_bit_of(step.operand_type) : 0);
    };
    return ir::Ideal::of(
        step.type, comparison_holds(step, value(a) <=> value(values_[step.operands[1]])) ? ir::kTrue : 0);
  }
  if (step.op == Op::bitcast && (a.lifted || lifts)) return float_of(meant_float(format_of(step.type), a));
  if ((step.op == Op::cast || step.op == Op::from_sign_magnitude) && a.lifted)
    return float_of(BigFloat(a.value));
  if (step.op == Op::fexpa && (a.lifted || lifts)) {
    const Format format = format_of(step.type);
    return float_of(meant_float(
        format, {fexpa_field(format, a) * format.min_normal() + run[index].bits % format.min_normal()}));
  }
  return std::nullopt;
}

std::vector<Loss> limits_met(const Runs& runs) {
  using enum Change::Kind;
  const lower::Lowered& program = runs.program();
  const std::vector<bool> live = runs.live();
  std::vector<Loss> limits;
  UnboundedIntegers integers(runs.machine());
  for (int i = 0; i < runs.size(); ++i) {
    integers.follow(i, runs.real(), false);
    if (!live[i]) continue;
    const lower::Step& step = runs.step(i);
    const Bits bits = runs.real()[i].bits;
    if (const double constant = runs.machine().rounding_constant(i); constant != 0) {
      const double sum = ir::value_of(step.type, bits);
      if (exponent_of(sum) != exponent_of(constant) || sum * constant < 0)
        limits.push_back({Mishap::rounding_constant, i, -1, constant, {whole, i}});
    } else if (reads_fields(step.op) &&
               has_no_exponent(format_of(step.operand_type), runs.real()[step.operands[0]].bits)) {
      const double field =
          std::logb(runs.real()[step.operands[0]].real.to_double()) + format_of(step.operand_type).bias;
      limits.push_back({Mishap::exponent_field, i, -1, field, {normalised, i}});
    } else if (step.op == Op::setexp || step.op == Op::addexp || step.op == Op::fexpa) {
      const Format format = format_of(step.type);
      const double field = step.op == Op::fexpa ? fexpa_field(format, integers[step.operands[0]])
                                                : meant_field(step, runs.real(), integers[step.operands[1]]);
      if (field < 1 || field > format.emax + format.bias)
        limits.push_back({Mishap::wrap, i, -1, field, {unwrapped, i}});
    } else if (step.op == Op::bit_and) {
      const size_t mask = constant_operand(program, step, 0) != nullptr ? 0 : 1;
      const Bits kept = runs.real()[step.operands.at(mask)].bits;
      const Unbounded& x = integers[step.operands.at(1 - mask)];
      const std::optional<int> position = field_under(step.type, kept);
      if (!position || x.step < 0) continue;
      const double field = std::floor(std::ldexp(shifted_part(step.type, x), -*position));
      const double cut = bits >> *position;
      if (field != cut) limits.push_back({Mishap::wrap, i, -1, field, {unmasked, i, cut}});
    } else if (step.op == Op::bitcast && is_float(step.type) && is_integer(step.operand_type)) {
      const Format format = format_of(step.type);
      const Unbounded& pattern = integers[step.operands[0]];
      const double field = field_of(format, pattern);
      if (pattern.step >= 0 && std::isfinite(field) && (field < 1 || field > format.emax + format.bias))
        limits.push_back({Mishap::wrap, pattern.step, -1, field, {unwrapped, i}});
    } else if (step.op == Op::bitcast && is_integer(step.type) && is_float(step.operand_type)) {
      const Format format = format_of(step.operand_type);
      const int reader = first_reader(program, i, [&](const lower::Step& user) {
        const lower::Step* mask = user.op == Op::bit_and ? constant_operand(program, user, 1) : nullptr;
        return mask == nullptr || (mask->immediate & format.infinity()) != 0;
      });
      const double field = std::logb(format.to_double(bits)) + format.bias;
      if (reader >= 0 && has_no_exponent(format, bits))
        limits.push_back({Mishap::exponent_field, reader, -1, field, {normalised, i}});
    }
  }
  return limits;
}

}  // namespace ulplab::explain
