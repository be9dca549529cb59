#include "ulplab/ascendc/core/instruction_set.h"

#include "ulplab/ascendc/core/library.h"
#include "ulplab/ir/builder.h"
#include "ulplab/kernels/kernel.h"
#include "ulplab/lower/conversion.h"
#include "ulplab/lower/cost.h"
#include "ulplab/lower/passes.h"
#include "ulplab/target/fields.h"

namespace ulplab::ascendc {
namespace {

using device::CastMode;
using device::Comparison;

// A call's operands: its sources, and what its destination held.
struct Values {
  ir::Value a;
  ir::Value b;
  ir::Value dst;
  int mode;
};

ir::Value shifted_left(const Values& v, bool is_signed) {
  const int width = width_of(v.a.type());
  const ir::Value moved = v.mode < width ? v.a << v.mode : v.a & 0;
  const double sign = power_of_two(width - 1);
  return is_signed ? (moved & (sign - 1)) | (v.a & sign) : moved;
}

ir::Value shifted_right(const Values& v, bool is_signed) {
  const int width = width_of(v.a.type());
  const int count = v.mode % device::kRoundingShift;
  if (!is_signed) return count < width ? shr(v.a, count) : v.a & 0;
  const ir::Value moved = v.a >> std::min(count, width - 1);
  const bool rounds = v.mode >= device::kRoundingShift && count > 0;
  return rounds ? moved + ((v.a >> std::min(count - 1, width - 1)) & 1) : moved;
}

ir::Value compared(const Values& v) {
  switch (static_cast<Comparison>(v.mode)) {
    case Comparison::lt: return v.a < v.b;
    case Comparison::gt: return v.a > v.b;
    case Comparison::le: return v.a <= v.b;
    case Comparison::ge: return v.a >= v.b;
    case Comparison::eq: return equal(v.a, v.b);
    default: return append({ir::Op::ne}, std::array<ir::Operand, 2>{v.a, v.b});
  }
}

// Flipping the top bit puts unsigned numbers in the order of signed ones.
ir::Value in_signed_order(ir::Value a, bool is_signed) {
  return is_signed ? a : a ^ power_of_two(width_of(a.type()) - 1);
}

template <bool kLarger>
ir::Value extreme(const Values& v, bool is_signed) {
  const ir::Value a = in_signed_order(v.a, is_signed);
  const ir::Value b = in_signed_order(v.b, is_signed);
  return in_signed_order(kLarger ? max(a, b) : min(a, b), is_signed);
}

ir::Value comparison(const Values& v, bool is_signed) {
  return compared({in_signed_order(v.a, is_signed), in_signed_order(v.b, is_signed), v.dst, v.mode});
}

ir::Value divided(const Values& v, bool is_signed) {
  if (is_float(v.a.type())) return v.a / v.b;
  return append({.op = ir::Op::quotient, .immediate = is_signed ? 0U : 1U},
                std::array<ir::Operand, 2>{v.a, v.b});
}

ir::Value negated(ir::Value a) {
  return is_float(a.type()) ? from_bits(bits(a) ^ a.format().sign_bit(), a.type()) : 0 - a;
}

ir::Value widened_mad(const Values& v) {
  return mad(cast(v.a, v.dst.type()), cast(v.b, v.dst.type()), v.dst);
}

struct Row {
  Opcode opcode;
  std::string_view instruction;
  ir::Value (*meaning)(const Values&, bool is_signed);  // null where bits are only moved
  std::string_view stand_in{};                          // for a target that does not list it
  bool on_bits = false;                                 // so it takes unsigned types too
};

#define ULPLAB_MEANS(expression) [](const Values& v, bool) -> ir::Value { return expression; }
constexpr auto kRows = std::to_array<Row>({
    {Opcode::add, "Add", ULPLAB_MEANS(v.a + v.b)},
    {Opcode::sub, "Sub", ULPLAB_MEANS(v.a - v.b)},
    {Opcode::mul, "Mul", ULPLAB_MEANS(v.a* v.b)},
    {Opcode::div, "Div", divided},
    {Opcode::max, "Max", extreme<true>},
    {Opcode::min, "Min", extreme<false>},
    {Opcode::bit_and, "And", ULPLAB_MEANS(v.a& v.b), "", true},
    {Opcode::bit_or, "Or", ULPLAB_MEANS(v.a | v.b), "", true},
    {Opcode::add_relu, "AddRelu", ULPLAB_MEANS(max(v.a + v.b, 0)), "Add"},
    {Opcode::sub_relu, "SubRelu", ULPLAB_MEANS(max(v.a - v.b, 0)), "Sub"},
    {Opcode::adds, "Adds", ULPLAB_MEANS(v.a + v.b)},
    {Opcode::muls, "Muls", ULPLAB_MEANS(v.a* v.b)},
    {Opcode::maxs, "Maxs", extreme<true>},
    {Opcode::mins, "Mins", extreme<false>},
    {Opcode::leaky_relu, "LeakyRelu", ULPLAB_MEANS(select(bits(v.a) < 0, v.a* v.b, v.a)), "Muls"},
    {Opcode::shift_left, "ShiftLeft", shifted_left, "", true},
    {Opcode::shift_right, "ShiftRight", shifted_right, "", true},
    {Opcode::abs, "Abs", ULPLAB_MEANS(is_float(v.a.type()) ? abs(v.a) : max(v.a, 0 - v.a))},
    {Opcode::exp, "Exp", ULPLAB_MEANS(exp(v.a))},
    {Opcode::ln, "Ln", ULPLAB_MEANS(ln(v.a))},
    {Opcode::sqrt, "Sqrt", ULPLAB_MEANS(sqrt(v.a))},
    {Opcode::rsqrt, "Rsqrt", ULPLAB_MEANS(rsq(v.a))},
    {Opcode::reciprocal, "Reciprocal", ULPLAB_MEANS(rec(v.a))},
    {Opcode::relu, "Relu", ULPLAB_MEANS(max(v.a, 0)), "Maxs"},
    {Opcode::bit_not, "Not", ULPLAB_MEANS(-1 - v.a), "", true},
    {Opcode::axpy, "Axpy", ULPLAB_MEANS(widened_mad(v)), "FusedMulAdd"},
    {Opcode::mul_add_dst, "MulAddDst", ULPLAB_MEANS(widened_mad(v)), "FusedMulAdd"},
    {Opcode::fused_mul_add, "FusedMulAdd", ULPLAB_MEANS(mad(v.a, v.dst, v.b))},
    {Opcode::fused_mul_add_relu, "FusedMulAddRelu", ULPLAB_MEANS(max(mad(v.a, v.dst, v.b), 0)),
     "FusedMulAdd"},
    {Opcode::duplicate, "Duplicate", nullptr, "", true},
    {Opcode::copy, "Copy", nullptr, "Add", true},
    {Opcode::compare, "Compare", comparison},
    {Opcode::compares, "Compares", comparison},
    {Opcode::select, "Select", nullptr, "", true},
    {Opcode::gather, "Gather", nullptr, "", true},
    {Opcode::reduce_sum, "ReduceSum", ULPLAB_MEANS(v.a + v.b), "Add"},
    {Opcode::reduce_max, "ReduceMax", ULPLAB_MEANS(max(v.a, v.b)), "Max"},
    {Opcode::reduce_min, "ReduceMin", ULPLAB_MEANS(min(v.a, v.b)), "Min"},
    {Opcode::bit_xor, "Xor", ULPLAB_MEANS(v.a ^ v.b), "Or", true},
    {Opcode::neg, "Neg", ULPLAB_MEANS(negated(v.a)), "Muls"},
    {Opcode::truncate, "Truncate", ULPLAB_MEANS(integral(v.a, rounding_of(v.mode, v.a.type()))), "Muls"},
});
#undef ULPLAB_MEANS

bool is_unsigned(Element type) { return type == Element::u8 || type == Element::u16 || type == Element::u32; }

bool is_reduction(Opcode opcode) { return opcode >= Opcode::reduce_sum && opcode <= Opcode::reduce_min; }

// The 950 has slower forms of its circuits that keep subnormals or round correctly. No source gives their
// cost.
target::Target with_precise_circuits(target::Target target, int mode) {
  constexpr double kFurtherCalls = 8;
  for (auto& [name, spec] : target.instructions) {
    if (!target::has_field(name, "slack")) continue;
    spec.flush.value = spec.flush.value && (mode & device::kKeepsSubnormals) == 0;
    spec.assumed.value = spec.assumed.value && (mode & device::kCorrectlyRounded) == 0;
    for (double& cycles : spec.per_repeat.value) cycles += kFurtherCalls;
    spec.per_repeat.provenance = std::max(spec.per_repeat.provenance, target::Provenance::inferred);
  }
  return target;
}

class Maker {
 public:
  // A bool is moved as the byte that it is.
  Maker(const target::Target& target, lower::Modes modes, const char* name, const CallKey& key)
      : target_(target),
        modes_(modes),
        name_(name),
        mode_(key.mode),
        to_(key.to == Element::boolean ? Element::u8 : key.to),
        from_(key.from == Element::boolean ? Element::u8 : key.from) {}

  Meaning make(const CallKey& key) {
    if (!lane_type(from_) || !lane_type(to_))
      fail("ulplab does not simulate {} on {}", name_, name_of(lane_type(from_) ? to_ : from_));
    if (key.opcode == Opcode::cast) return conversion();
    if (key.opcode == Opcode::mmad) return product();
    if (key.opcode == Opcode::library) return library_meaning(target_, modes_, key);
    return basic(*std::ranges::find(kRows, key.opcode, &Row::opcode));
  }

 private:
  [[noreturn]] void lacks(std::string_view instruction, Element type) const {
    const auto listed = target_.instructions.find(instruction);
    if (listed == target_.instructions.end()) fail("{} has no {}", printable(target_.name), name_);
    std::vector<std::string> types;
    for (const Type other : listed->second.types.value) types.emplace_back(name_of(element_of(other)));
    fail("{} has no {} for {}{}; it takes {}", printable(target_.name), name_, name_of(type),
         dtype_of(type) ? fmt::format(" ({})", ulplab::name_of(*dtype_of(type))) : "", join(types, ", "));
  }

  // The program as one instruction.
  Meaning single(std::string_view name, const target::InstructionSpec& spec, Type costed_as) const {
    Meaning meaning;
    for (const ir::Instruction& part : program_.instructions) {
      meaning.program.steps.push_back(step_on(target_, name, spec, part, costed_as, modes_));
      meaning.program.steps.back().operands = part.operands;
    }
    meaning.program.result = program_.result;
    const ir::Operation whole{ir::Op::add, *lane_type(to_), *lane_type(from_)};
    meaning.costed = {step_on(target_, name, spec, whole, costed_as, modes_)};
    return meaning;
  }

  // The instruction whose cost and rules the call has. The mode of a reduction is its device::Group.
  std::string_view instruction_for(const Row& row, Type type) const {
    const auto group = static_cast<device::Group>(mode_);
    const std::string_view part = group == device::Group::block ? "BlockReduce" : "PairReduce";
    if (is_reduction(row.opcode) && group >= device::Group::block && target_.find(part, type) != nullptr)
      return part;
    // The register API has integer forms of these two, at about the cost of a product.
    if ((row.opcode == Opcode::abs || row.opcode == Opcode::div) && is_integer(type) &&
        target_.register_calls.value)
      return "Mul";
    return target_.instructions.contains(row.instruction) || row.stand_in.empty() ? row.instruction
                                                                                  : row.stand_in;
  }

  target::InstructionSpec spec_for(const Row& row) const {
    const bool of_bytes = size_of(to_) == 1 && (!dtype_of(to_) || row.meaning == nullptr);
    const Type type = of_bytes ? Type::i16 : *lane_type(to_);
    const std::string_view name = instruction_for(row, type);
    const target::InstructionSpec* spec = target_.find(name, type);
    if (const auto any = target_.instructions.find(name);
        spec == nullptr && any != target_.instructions.end()) {
      const bool equality = has_item(any->second.equality_types.value, type);
      if (equality && static_cast<Comparison>(mode_) != Comparison::eq)
        fail("{} compares {} for equality only", printable(target_.name), name_of(to_));
      if (equality || row.opcode == Opcode::copy) spec = &any->second;
    }
    if (spec == nullptr) lacks(name, to_);
    // Arithmetic on bytes and on unsigned numbers came with the register API.
    if ((of_bytes || (is_unsigned(to_) && !row.on_bits)) &&
        (!target_.register_calls.value || is_reduction(row.opcode)))
      fail("{} has no {} for {}", printable(target_.name), name_, name_of(to_));
    target::InstructionSpec taken = *spec;
    if (name != row.instruction && !name.ends_with("Reduce"))
      taken.per_repeat.provenance = std::max(taken.per_repeat.provenance, target::Provenance::inferred);
    return taken;
  }

  Meaning basic(const Row& row) {
    if (from_ != to_ && !(accumulates(row.opcode) && from_ == Element::fp16 && to_ == Element::fp32))
      fail("{} does not take {} into {}", name_, name_of(from_), name_of(to_));
    const target::InstructionSpec spec = spec_for(row);
    const Type from = *lane_type(from_);
    if (row.meaning != nullptr) {
      const std::array given = {input(program_, from), input(program_, from),
                                input(program_, *lane_type(to_))};
      // Bytes are computed in 16 bits, of which the destination keeps the low ones.
      const auto widened = [&](ir::Value value) { return is_byte(from) ? cast(value, Type::i16) : value; };
      program_.result = row.meaning({widened(given[0]), widened(given[1]), given[2], mode_},
                                    is_byte(from) || !is_unsigned(from_))
                            .index;
    }
    if (spec.expand.value) return lowered_meaning(program_, target_, modes_);
    Meaning meaning = single(row.instruction, spec, is_byte(from) ? Type::i16 : *lane_type(to_));
    // The reference gives the order of a sum, and no device has confirmed it.
    if (row.opcode == Opcode::reduce_sum) meaning.costed[0].assumed = true;
    return meaning;
  }

  // The mode is 1 for integers, whose sums are exact.
  Meaning product() const {
    const Type from = *lane_type(from_);
    const target::InstructionSpec& unit = *target_.find("Mmad", from);
    Meaning meaning;
    lower::Step& step = meaning.costed.emplace_back(
        step_on(target_, "Mmad", unit, {ir::Op::dot, Type::fp32, from}, from, modes_));
    lower::set_grouping(step, target_, 0);
    step.assumed = step.assumed && mode_ == 0;
    return meaning;
  }

  // The API's rules for the mode: a conversion that may round must say how, and one that cannot must not.
  std::string objection_to(Type from, Type to, Rounding rounding) const {
    const bool none = static_cast<CastMode>(mode_) == CastMode::none;
    const bool widens =
        from != to && (to == Type::fp32 || is_byte(from)) && holds_all(format_of(to), format_of(from));
    const bool needs_mode =
        is_float(from) && (is_byte(to) ? is_float(to) : is_integer(to) || to == Type::bf16 || from == to);
    const std::string what = fmt::format("Cast from {} to {}", name_of(from_), name_of(to_));
    if (none && needs_mode)
      return fmt::format("{} does not take CAST_NONE; {}", what,
                         from == to         ? "it is simulated as a copy"
                         : to == Type::hif8 ? "it is simulated as CAST_ROUND"
                                            : "it is simulated as CAST_RINT");
    if (!none && widens) return what + " takes only CAST_NONE";
    if (static_cast<CastMode>(mode_) == CastMode::rint && target_.takes_none_only(from, to))
      return fmt::format("{} has no {} in the mode rint; CAST_NONE rounds to nearest there",
                         printable(target_.name), what);
    if (target_.converts(from, to, rounding) || (from == Type::i32 && to == Type::fp16)) return "";
    return fmt::format("{} has no {} in the mode {}", printable(target_.name), what,
                       ulplab::name_of(rounding));
  }

  Meaning conversion() {
    const Type from = *lane_type(from_);
    const Type to = *lane_type(to_);
    const bool wraps = (mode_ & device::kWrappingCast) != 0 && is_integer(to) && width_of(to) < 32;
    modes_.saturate = modes_.saturate || (mode_ & device::kSaturatingCast) != 0;
    mode_ %= device::kSaturatingCast;
    if (static_cast<CastMode>(mode_) == CastMode::hybrid)
      fail("ulplab does not simulate CAST_HYBRID, which rounds at random; use CAST_ROUND");
    const Rounding rounding = rounding_of(mode_, to);
    const bool scaled = from_ == Element::i32 && to_ == Element::fp16;
    const bool copies = from_ == to_ && static_cast<CastMode>(mode_) == CastMode::none;
    const auto is_known = [](Element type) { return size_of(type) == 1 || !is_unsigned(type); };
    const Type reached = scaled ? Type::fp32 : to;
    if (!target_.instructions.contains("Cast") ||
        !(copies ||
          (is_known(from_) && is_known(to_) && target_.converts(from, reached, nearest_mode(format_of(to))))))
      fail(
          "{} has no Cast from {} to {}{}", printable(target_.name), name_of(from_), name_of(to_),
          is_byte(from) || is_byte(to) ? "; " + lower::other_way(target_, from, to, rounding_of(0, to)) : "");
    const ir::Value a = input(program_, from);
    ir::Value result = scaled       ? cast(cast(a, Type::fp32) * input(program_, Type::fp32), to)
                       : from != to ? cast(a, wraps ? Type::i32 : to, rounding)
                       : copies     ? a
                                    : integral(a, rounding);
    program_.result = result.index;
    const target::InstructionSpec& spec = target_.instructions.at("Cast");
    Meaning meaning = single("Cast", spec, lower::costlier_type(spec, from, to));
    meaning.objection = objection_to(from, to, rounding);
    return meaning;
  }

  const target::Target& target_;
  lower::Modes modes_;
  const char* name_;
  int mode_;
  Element to_;
  Element from_;
  ir::Program program_;
};

}  // namespace

Meaning lowered_meaning(const ir::Program& program, const target::Target& target, lower::Modes modes) {
  Meaning meaning{lower::lower(program, target, modes, kernels::software_routine)};
  meaning.costed = meaning.program.steps;
  return meaning;
}

Rounding rounding_of(int mode, Type to) {
  const std::array modes = {nearest_mode(format_of(to)),
                            Rounding::rint,
                            Rounding::floor,
                            Rounding::ceil,
                            Rounding::round,
                            Rounding::trunc,
                            Rounding::odd};
  return modes.at(mode % device::kSaturatingCast % modes.size());
}

std::optional<Type> lane_type(Element type) {
  if (type == Element::other || type == Element::i4 || type == Element::boolean || size_of(type) == 8)
    return std::nullopt;
  if (const auto own = result_type_of(type)) return own;
  return size_of(type) == 4 ? Type::i32 : Type::i16;
}

Meaning meaning_of(const Plan& plan, const char* name, const CallKey& key) {
  const bool is_precise = key.mode != 0 && (key.opcode == Opcode::div ||
                                            (key.opcode >= Opcode::exp && key.opcode <= Opcode::reciprocal));
  const std::optional precise =
      is_precise ? std::optional(with_precise_circuits(*plan.target, key.mode)) : std::nullopt;
  Meaning meaning = Maker(precise ? *precise : *plan.target, plan.modes, name, key).make(key);
  meaning.key = key;
  return meaning;
}

Meaning& InstructionSet::look_up(const Call& call, const CallKey& key) {
  auto found = found_.find(key);
  if (found == found_.end()) {
    try {
      Meaning made = meaning_of(plan_, call.name, key);
      if (made.program.result >= 0) made.machine.emplace(made.program.with_rounding(rounding_), mpfr_only_);
      found = found_.emplace(key, std::move(made)).first;
    } catch (const Error& error) {
      findings_.stop(Mistake::unsupported, call, error.what());
    }
  }
  Meaning& meaning = found->second;
  if (!meaning.objection.empty()) {
    findings_.add(Mistake::unsupported, call, [&] { return meaning.objection; });
  } else {
    recent_for(call) = {key, &meaning};
  }
  return meaning;
}

int64_t InstructionSet::cycles_of(const Meaning& meaning, int64_t elements) const {
  int64_t cycles = 0;
  for (const lower::Step& step : meaning.costed) cycles += lower::cycles_of(step, *plan_.target, elements);
  return cycles;
}

std::vector<std::string> InstructionSet::assumed() const {
  lower::Lowered all;
  for (const auto& entry : found_)
    all.steps.insert(all.steps.end(), entry.second.costed.begin(), entry.second.costed.end());
  return all.assumed();
}

target::Provenance InstructionSet::provenance() const {
  target::Provenance provenance = target::Provenance::documented;
  for (const auto& entry : found_) {
    for (const lower::Step& step : entry.second.costed)
      provenance = step.instruction.empty() ? provenance : std::max(provenance, step.cost_provenance);
  }
  return provenance;
}

}  // namespace ulplab::ascendc
