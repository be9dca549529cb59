// The history says which calls an operand may come from. Its recorded bits then decide: an operand is the
// step that gives those bits, and a constant if nothing that depends on the input leads to it.

#include "ulplab/ascendc/core/element_program.h"

#include <bit>
#include <cstring>
#include <set>

#include "ulplab/ascendc/core/instruction_set.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::ascendc {
namespace {

class Lifter {
 public:
  Lifter(const Plan& plan, std::span<const Bits> input, ir::AssumedRounding rounding)
      : plan_(plan), rounding_(rounding) {
    for (size_t k = 0; k < input.size(); ++k) {
      program_.steps.push_back({{{ir::Op::input, plan.dtype, plan.dtype, static_cast<Bits>(k)}}});
      values_.push_back(input[k]);
      varies_.push_back(true);
    }
  }

  void add(const Event& event) {
    const auto is = [&](auto... opcodes) { return ((event.computation.key.opcode == opcodes) || ...); };
    const auto varies = [&](int step) { return varies_[step]; };
    // A Gather whose entries come from the input only moves them.
    const bool moves =
        !event.computation.computes ||
        is(Opcode::duplicate, Opcode::copy, Opcode::reduce_sum, Opcode::reduce_max, Opcode::reduce_min) ||
        (is(Opcode::gather) && std::ranges::any_of(held_in(event, 1), varies));
    std::vector<int> held = moves ? held_in(event, std::nullopt)
                                  : std::vector{is(Opcode::select)   ? selection(event)
                                                : is(Opcode::gather) ? lookup(event)
                                                                     : computed(event)};
    if (event.sources.empty() && event.argument >= 0 && is_swept(plan_.arguments[event.argument].role))
      held = {static_cast<int>(std::ranges::count_if(std::span(plan_.arguments).first(event.argument),
                                                     is_swept, &Argument::role))};
    held_.push_back(std::move(held));
  }

  lower::Lowered finish(Bits output) {
    program_.result = found(held_.back(), output, plan_.out_dtype);
    return is_lost_ || !varies_[program_.result] ? lower::Lowered{} : std::move(program_);
  }

 private:
  // The steps whose values one of a call's reads may hold, or any of them. The latest comes first.
  std::vector<int> held_in(const Event& event, std::optional<int> read) const {
    std::set<int, std::greater<>> steps;
    for (size_t i = 0; i < event.sources.size(); ++i) {
      if (!read || event.read_as[i] == *read)
        steps.insert(held_[event.sources[i]].begin(), held_[event.sources[i]].end());
    }
    return {steps.begin(), steps.end()};
  }

  int push(lower::Step step) {
    const auto value = [&](size_t k) { return step.operands.at(k) < 0 ? 0 : values_[step.operands.at(k)]; };
    step.origin = static_cast<int>(held_.size());
    if (step.assumed) step.rounding = rounding_;
    values_.push_back(apply(step, value(0), value(1), value(2)));
    varies_.push_back(
        std::ranges::any_of(step.operands, [&](int operand) { return operand >= 0 && varies_[operand]; }));
    program_.steps.push_back(std::move(step));
    return static_cast<int>(values_.size()) - 1;
  }

  int push(const ir::Operation& operation, std::array<int, 3> operands, const std::string& instruction = "") {
    return push({{operation}, operands, -1, instruction});
  }

  // Whether memory that starts with these bytes holds the step's value. A mask has one bit for each element.
  bool holds(Bits first, int step, Type read_as, int bytes) const {
    const Type type = program_.steps[step].type;
    if (type == Type::mask || read_as == Type::mask)
      return !is_float(type) && (values_[step] ^ first) % 2 == 0;
    return width_of(type) == width_of(read_as) && (values_[step] ^ first) << (32 - 8 * bytes) == 0;
  }

  int found(const std::vector<int>& held, Bits first, Type type, int bytes = 4) {
    for (const int step : held) {
      if (!holds(first, step, type, std::min(bytes, (width_of(type) + 7) / 8))) continue;
      const Type own = program_.steps[step].type;
      return own == type || own == Type::mask || type == Type::mask
                 ? step
                 : push({ir::Op::bitcast, type, own}, {step, -1, -1});
    }
    is_lost_ = is_lost_ || std::ranges::any_of(held, [&](int step) { return varies_[step]; });
    const Bits bits = type == Type::mask ? (first % 2) * ir::kTrue : ir::wrap_to(type, first);
    return push({ir::Op::constant, type, type, bits}, {-1, -1, -1});
  }

  int operand(const Event& event, size_t position, Type type) {
    const OperandRead& it = event.computation.operands.at(position);
    return found(held_in(event, it.read), it.first, type, size_of(event.computation.key.from) == 1 ? 1 : 4);
  }

  int selection(const Event& event) {
    const Type type = lane_type(event.type).value();
    return push({ir::Op::select, type, type},
                {operand(event, 0, Type::mask), operand(event, 1, type), operand(event, 2, type)},
                event.name);
  }

  int lookup(const Event& event) {
    const unsigned size = size_of(event.type);
    const int index = push({ir::Op::shr, Type::i32, Type::i32, static_cast<Bits>(std::countr_zero(size))},
                           {operand(event, 0, Type::i32), -1, -1}, event.name);
    ir::Operation table{ir::Op::lookup, lane_type(event.type).value(), Type::i32};
    table.entries.resize(event.table.size() / size);
    for (size_t i = 0; i < table.entries.size(); ++i)
      std::memcpy(&table.entries[i], &event.table[i * size], size);
    return push(table, {index, -1, -1}, event.name);
  }

  // A chip whose And, Or and Not take only 16 bits works on a wider value as two halves.
  bool works_on_halves(const Event& event) const {
    return is_logic(event.computation.key.opcode) &&
           std::ranges::any_of(held_in(event, std::nullopt),
                               [&](int step) { return width_of(program_.steps[step].type) == 32; });
  }

  int computed(const Event& event) {
    const lower::Lowered call = meaning_of(plan_, event.name.c_str(), event.computation.key).program;
    const bool widens = works_on_halves(event);
    std::vector<int> moved;
    for (lower::Step step : call.steps) {
      if (widens && step.op == ir::Op::constant) step.immediate = ir::signed_value(step.type, step.immediate);
      if (widens) step.type = step.operand_type = Type::i32;
      if (step.op == ir::Op::input) {
        moved.push_back(operand(event, step.immediate, step.type));
        continue;
      }
      for (int& source : step.operands) source = source < 0 ? -1 : moved[source];
      if (step.op == ir::Op::constant) step.instruction.clear();
      moved.push_back(push(std::move(step)));
    }
    return moved[call.result];
  }

  const Plan& plan_;
  ir::AssumedRounding rounding_;
  lower::Lowered program_;
  std::vector<Bits> values_;            // by step
  std::vector<bool> varies_;            // by step: whether it depends on the input
  std::vector<std::vector<int>> held_;  // by call: the steps whose values it may write
  bool is_lost_ = false;
};

}  // namespace

lower::Lowered element_program(const Plan& plan, ir::AssumedRounding rounding, std::span<const Event> history,
                               std::span<const Bits> input, Bits output) {
  if (history.empty()) return {};
  const DefaultFloatEnvironment environment;
  Lifter lifter(plan, input, rounding);
  for (const Event& event : history) lifter.add(event);
  return lifter.finish(output);
}

}  // namespace ulplab::ascendc
