#include <algorithm>
#include <optional>

#include "ulplab/base/text.h"
#include "ulplab/lower/conversion.h"
#include "ulplab/lower/passes.h"
#include "ulplab/lower/schedule.h"

namespace ulplab::lower {
namespace {

// Forms are ranked at the default tile, so that the tile never changes a listing.
constexpr double kRankedRepeatBytes = 4096;

// Select moves bits, so it takes any type of a width that it has. And, Or and Xor take any integers.
std::vector<Type> types_that_serve(Op op, Type type) {
  if (is_bitwise(op)) return {type, Type::i16, Type::i32};
  if (op != Op::select && op != Op::lookup) return {type};
  if (width_of(type) == 16) return {type, Type::fp16, Type::i16};
  return width_of(type) == 32 ? std::vector{type, Type::fp32, Type::i32} : std::vector{type};
}

bool same_bits(const Step& a, const Step& b) {
  return a.flush == b.flush && a.assumed == b.assumed && a.nan_rule == b.nan_rule;
}

bool takes_scalar(target::Scalars scalars, const ir::Instruction& constant) {
  switch (scalars) {
    case target::Scalars::any: break;
    case target::Scalars::zero: return constant.immediate == 0;
    // A constant that has a register of its own is better read from there, which overwrites nothing.
    case target::Scalars::bf16:
      return constant.immediate % 0x10000 == 0 && load_cycles(constant.immediate) > 0;
    case target::Scalars::int12: return constant.immediate + 2048 < 4096;
  }
  return true;
}

class Chooser {
 public:
  Chooser(const Program& program, const Target& target, Modes modes)
      : program_(program),
        target_(target),
        modes_(modes),
        uses_(program.use_counts()),
        last_use_(uses_.size()) {
    for (size_t i = 0; i < uses_.size(); ++i) {
      for (const int operand : program.instructions[i].operands) {
        if (operand >= 0) last_use_[storage_of(operand)] = i;
      }
    }
    ++uses_[program.result];
    last_use_[storage_of(program.result)] = uses_.size();
  }

  Lowered run() {
    // First each instruction's form, since an Add may take in the Mul before it. Then the steps.
    std::vector<std::vector<Step>> forms;
    for (size_t i = 0; i < uses_.size(); ++i) {
      forms.push_back(forms_of(i));
      merge_product(i, forms);
    }
    Lowered lowered;
    std::vector<int> moved;
    for (std::vector<Step>& form : forms) {
      for (Step& step : form) {
        const int previous = static_cast<int>(lowered.steps.size()) - 1;
        for (int& operand : step.operands)
          operand = operand == kPrevious ? previous : operand >= 0 ? moved[operand] : -1;
        lowered.steps.push_back(std::move(step));
      }
      moved.push_back(static_cast<int>(lowered.steps.size()) - 1);
    }
    lowered.result = moved[program_.result];
    return lowered;
  }

 private:
  using Form = std::vector<Step>;
  static constexpr int kPrevious = -2;  // an operand that is the step before, in the same form

  const ir::Instruction& at(size_t index) const { return program_.instructions[index]; }
  bool is_constant(int index) const { return index >= 0 && at(index).op == Op::constant; }
  int storage_of(int index) const {
    return at(index).op == Op::bitcast ? storage_of(at(index).operands[0]) : index;
  }

  double rank(const Form& form) const {
    double cycles = 0;
    for (const Step& step : form)
      cycles += step.fixed + step.per_repeat * kRankedRepeatBytes * width_of(step.operand_type) / 8 /
                                 target_.repeat_bytes.value;
    return cycles;
  }

  Form cheapest(const std::vector<Form>& forms) const {
    return *std::ranges::min_element(forms, {}, [&](const Form& form) { return rank(form); });
  }

  Step step_on(std::string_view name, const target::InstructionSpec& spec, const ir::Instruction& instruction,
               Type costed_as) const {
    Step step = lower::step_on(target_, name, spec, instruction, costed_as, modes_);
    step.operands = instruction.operands;
    step.origin = instruction.origin;
    return step;
  }

  // Something that the target does not list, costed as Add.
  Step step_like_add(std::string_view name, const ir::Instruction& instruction) const {
    target::InstructionSpec spec = *target_.any("Add");
    spec.mnemonic = "";
    spec.flush = {};
    spec.per_repeat.provenance = std::max(spec.per_repeat.provenance, target::Provenance::inferred);
    return step_on(name, spec, instruction, instruction.type);
  }

  std::optional<Step> try_step(std::string_view name, const ir::Instruction& instruction) const {
    const Type type = instruction.op == Op::lookup ? instruction.type : instruction.operand_type;
    for (const Type serving : types_that_serve(instruction.op, type)) {
      const target::InstructionSpec* spec = target_.find(name, serving);
      // A schedule's registers hold each value in a lane of its own width.
      const bool has_lanes = target_.is_scheduled() && target_.values_in_registers.value;
      if (spec != nullptr && (!has_lanes || width_of(serving) == width_of(type)))
        return step_on(name, *spec, instruction, serving);
    }
    const auto spec = target_.instructions.find(name);
    if (instruction.op == Op::eq && spec != target_.instructions.end() &&
        has_item(spec->second.equality_types.value, type)) {
      return step_on(name, spec->second, instruction, type);
    }
    return std::nullopt;
  }

  [[noreturn]] void lacks(const ir::Instruction& instruction) const {
    const Type type = instruction.op == Op::lookup ? instruction.type : instruction.operand_type;
    const ir::OpInfo& op = info(instruction.op);
    const target::InstructionSpec* wide = is_float(type) ? target_.find(op.instruction, Type::fp32) : nullptr;
    throw Unsupported(
        fmt::format("{} has no {} {} ({}); {}", printable(target_.name), name_of(type), op.description,
                    op.instruction,
                    wide != nullptr             ? "widen with fp32(x) or pass compute=fp32"
                    : instruction.op == Op::rec ? "lib.recip(x) needs no table"
                    : instruction.op == Op::rsq ? "lib.rsqrt(x) needs no table"
                                                : "choose a method or a target that does without it"),
        instruction.origin);
  }

  Form forms_of(size_t index) const {
    const ir::Instruction& instruction = at(index);
    const ir::OpInfo& op = info(instruction.op);
    if (op.instruction.empty()) return {Step{{instruction}, instruction.operands, instruction.origin}};
    if (instruction.op == Op::cast || instruction.op == Op::integral) return {conversion(instruction)};
    if (instruction.op == Op::lookup) return gather(instruction);
    if (is_reduction(instruction.op)) return {reduction(instruction)};
    if (instruction.table) return {what_if_table(instruction)};
    std::vector<Form> forms =
        instruction.op == Op::mad ? multiply_adds(instruction, index) : simple_forms(instruction);
    if (forms.empty()) lacks(instruction);
    return cheapest(forms);
  }

  std::vector<Form> simple_forms(const ir::Instruction& instruction) const {
    std::vector<Form> forms;
    const std::optional<Step> vector = try_step(info(instruction.op).instruction, instruction);
    for (const int i : {1, 0}) {
      const bool either_side = info(instruction.op).meaning.bits == nullptr;
      if (!is_constant(instruction.operands.at(i)) || (i == 0 && !either_side)) continue;
      const std::string_view name = info(instruction.op).scalar_instruction;
      std::optional<Step> scalar = try_step(name, instruction);
      if (!scalar || (vector && !same_bits(*scalar, *vector))) continue;
      const target::InstructionSpec* spec = target_.find(name, instruction.operand_type);
      if (spec != nullptr && !takes_scalar(spec->scalars.value, at(instruction.operands.at(i)))) continue;
      scalar->scalar_operand = i;
      forms.push_back({*scalar});
    }
    // A constant vector would take a tile of buffer, so it is the last resort.
    if (vector && forms.empty()) forms.push_back({*vector});
    return forms;
  }

  // Axpy and MulAddDst overwrite the addend, and FusedMulAdd a factor. One that is needed later is copied.
  std::vector<Form> multiply_adds(const ir::Instruction& instruction, size_t index) const {
    std::vector<Form> forms;
    const auto consider = [&](std::string_view name, size_t overwritten, int scalar) {
      std::optional<Step> step = try_step(name, instruction);
      if (!step) return;
      step->scalar_operand = scalar;
      const int storage = storage_of(instruction.operands.at(overwritten));
      if (!target_.find(name, instruction.type)->in_place.value ||
          (!is_constant(storage) && last_use_[storage] <= index)) {
        forms.push_back({*step});
      } else if (target_.fuses(instruction.type)) {
        const ir::Instruction copy{{Op::bitcast, instruction.type, instruction.type},
                                   {instruction.operands.at(overwritten), -1, -1},
                                   instruction.origin};
        step->operands.at(overwritten) = kPrevious;
        forms.push_back({try_step("Copy", copy).value_or(step_like_add("Copy", copy)), *step});
      }
    };
    if (is_constant(instruction.operands[1])) consider("Axpy", 2, 1);
    consider("MulAddDst", 2, -1);
    consider("FusedMulAdd", 0, -1);
    consider("FusedMulAdd", 1, -1);
    return forms;
  }

  // Where a multiply-add rounds twice, it is a cheaper way to write a Mul whose only use is an Add.
  void merge_product(size_t index, std::vector<Form>& forms) {
    const ir::Instruction& sum = at(index);
    if ((sum.op != Op::add && sum.op != Op::sub) || !is_float(sum.type) || target_.fused_multiply_add.value ||
        target_.partly_fuses(sum.type))
      return;
    for (const size_t side : {1, 0}) {
      const int product = sum.operands.at(side);
      if (at(product).op != Op::mul || uses_[product] != 1 || (sum.op == Op::sub && side == 0)) continue;
      ir::Instruction merged = sum;
      merged.op = Op::mad;
      merged.operands = {at(product).operands[0], at(product).operands[1], sum.operands.at(1 - side)};
      merged.negate_product = sum.op == Op::sub;
      // Only a scalar factor can take a minus. The factors are read later than before, so nothing between
      // may have overwritten them.
      if (merged.negate_product && !is_constant(merged.operands[1])) continue;
      if (overwritten_since(product, merged, forms)) continue;
      std::vector<Form> candidates = multiply_adds(merged, index);
      std::erase_if(candidates, [&](const Form& form) {
        return !same_bits(form[0], forms[index][0]) || !same_bits(form[0], forms[product][0]);
      });
      if (candidates.empty() || rank(cheapest(candidates)) >= rank(forms[index]) + rank(forms[product]))
        continue;
      forms[index] = cheapest(candidates);
      forms[product].clear();
      return;
    }
  }

  bool overwritten_since(int product, const ir::Instruction& merged, const std::vector<Form>& forms) const {
    return std::any_of(forms.begin() + product + 1, forms.end() - 1, [&](const Form& form) {
      if (form.empty() || form[0].op != Op::mad) return false;
      const int overwritten = storage_of(form[0].operands[2]);
      return overwritten == storage_of(merged.operands[0]) || overwritten == storage_of(merged.operands[1]);
    });
  }

  Step conversion(const ir::Instruction& instruction) const {
    const Type from = instruction.operand_type;
    const Type to = instruction.type;
    const target::InstructionSpec* spec = target_.conversion(from, to, instruction.mode);
    if (spec == nullptr)
      throw Unsupported(missing_conversion(target_, from, to, instruction.mode), instruction.origin);
    return step_on("Cast", *spec, instruction, costlier_type(*spec, from, to));
  }

  // Ascend's Gather takes byte offsets, so the index is scaled first. That step is costed; the lookup reads
  // the index.
  Form gather(const ir::Instruction& instruction) const {
    std::optional<Step> step = try_step("Gather", instruction);
    if (!step) lacks(instruction);
    if (target_.is_scheduled()) return {*step};
    const ir::Instruction offsets{
        {Op::bitcast, Type::i32, Type::i32}, instruction.operands, instruction.origin};
    std::optional<Step> scale = try_step("ShiftLeft", offsets);
    if (!scale) scale = try_step("Muls", offsets);
    step->operands[0] = kPrevious;
    return {scale.value_or(step_like_add("ShiftLeft", offsets)), *step};
  }

  // A target that lists no ReduceSum or ReduceMax is taken to have one at the cost of its Add or Max.
  Step reduction(const ir::Instruction& instruction) const {
    const std::string_view name = info(instruction.op).instruction;
    const bool stands_in = instruction.op != Op::dot && target_.any(name) == nullptr;
    const std::string_view listed = !stands_in ? name : instruction.op == Op::row_max ? "Max" : "Add";
    const target::InstructionSpec* spec = target_.find(listed, instruction.operand_type);
    if (spec == nullptr) lacks(instruction);
    Step step = step_on(name, *spec, instruction, instruction.operand_type);
    if (stands_in) step.mnemonic = "";
    if (stands_in) step.cost_provenance = std::max(step.cost_provenance, target::Provenance::inferred);
    return step;
  }

  // It costs what the target's own table does.
  Step what_if_table(const ir::Instruction& instruction) const {
    const std::string_view name = info(instruction.op).instruction;
    const target::InstructionSpec* spec = target_.find(name, instruction.type);
    if (spec != nullptr && !spec->expand.value) return step_on(name, *spec, instruction, instruction.type);
    return step_like_add(name, instruction);
  }

  const Program& program_;
  const Target& target_;
  Modes modes_;
  std::vector<int> uses_;
  std::vector<size_t> last_use_;  // of a value or any reinterpretation of it
};

}  // namespace

ir::Semantics semantics_on(const Target& target, const target::InstructionSpec& spec,
                           const ir::Operation& operation, Modes modes) {
  ir::Semantics semantics{operation};
  const bool arithmetic = is_arithmetic(operation.op);
  if (!semantics.table) {
    semantics.table = spec.table.value;
    semantics.segments = spec.segment_table();
  }
  const auto dump = spec.dumps.value.find(operation.type);
  if (dump != spec.dumps.value.end() && !operation.table) semantics.dump = dump->second.outputs;
  // A dump shows for itself what the unit flushes.
  semantics.flush = arithmetic && (modes.ftz || (spec.flush.value && !semantics.dump));
  semantics.saturate = arithmetic && modes.saturate;
  semantics.fused = target.fused_multiply_add.value || target.partly_fuses(operation.type);
  constexpr std::array kByMultiplyAdd = {Op::add,     Op::sub,          Op::mul,  Op::mad,
                                         Op::row_sum, Op::row_variance, Op::lut8, Op::lut16};
  if (target.partly_fuses(operation.type) && has_item(kByMultiplyAdd, operation.op)) {
    semantics.multiply_add = target.multiply_add.value;
    semantics.flush = arithmetic;
  }
  if (is_float(operation.operand_type)) semantics.nan_rule = spec.nan.value;
  semantics.dialect = spec.dialect.value;
  semantics.nan_is_unequal = target.nan_is_unequal.value;
  semantics.integral_keeps_negative_zero = target.integral_keeps_negative_zero.value;
  semantics.slack = static_cast<int>(spec.slack.value);
  return semantics;
}

Step step_on(const Target& target, std::string_view name, const target::InstructionSpec& spec,
             const ir::Operation& operation, Type costed_as, Modes modes) {
  Step step{semantics_on(target, spec, operation, modes)};
  step.instruction = name;
  step.assumed = spec.assumed.value;
  step.fixed = spec.fixed.value;
  step.per_repeat = spec.per_repeat.value.at(static_cast<size_t>(costed_as));
  step.cost_provenance = std::max(spec.fixed.provenance, spec.per_repeat.provenance);
  step.mnemonic = spec.mnemonic;
  if (!target.is_scheduled()) return step;
  step.fixed = 0;
  step.cost_provenance = spec.per_repeat.provenance;
  step.latency = static_cast<int>(spec.latency.value);
  step.length = static_cast<int>(spec.length.value);
  step.ports = spec.port_set;
  step.overwrites = spec.overwrites.value;
  step.sets_flags = spec.sets_flags.value;
  return step;
}

Type costlier_type(const target::InstructionSpec& cast, Type from, Type to) {
  const auto cost = [&](Type type) { return cast.per_repeat.value.at(static_cast<size_t>(type)); };
  return cost(from) > cost(to) ? from : to;
}

Lowered choose_instructions(const Program& program, const Target& target, Modes modes) {
  return Chooser(program, target, modes).run();
}

}  // namespace ulplab::lower
