#include "ulplab/ascendc/core/followed_program.h"

#include "ulplab/ascendc/core/instruction_set.h"
#include "ulplab/ascendc/core/worker.h"
#include "ulplab/base/mix.h"

namespace ulplab::ascendc {
namespace {

// A Follower takes eight times the memory of the launch.
constexpr int64_t kLongestFollowed = int64_t{1} << 20;

class Splicer {
 public:
  explicit Splicer(const Plan& plan) : plan_(plan) {}

  // Throws if a call's program does not fit the bytes that it read or wrote.
  lower::Lowered splice(std::span<const FollowedValue> values) {
    for (const FollowedValue& value : values) {
      steps_.push_back(step_of(value));
      require_size(steps_.back(), value.size);
    }
    program_.result = as(steps_.back(), plan_.out_dtype);
    return std::move(program_);
  }

 private:
  static constexpr std::array kNone = {-1, -1, -1};

  int push(lower::Step step) {
    program_.steps.push_back(std::move(step));
    return static_cast<int>(program_.steps.size()) - 1;
  }

  int push(ir::Op op, Type type, Type from, std::array<int, 3> operands, Bits immediate = 0) {
    lower::Step step;
    step.op = op;
    step.type = type;
    step.operand_type = from;
    step.immediate = immediate;
    step.operands = operands;
    return push(std::move(step));
  }

  void require_size(int step, int size) const {
    const Type type = program_.steps[step].type;
    if ((type == Type::mask ? 0 : width_of(type) / 8) != size) fail("a value changes its size");
  }

  int as(int step, Type type) {
    const Type own = program_.steps[step].type;
    if (own != type) require_size(step, width_of(type) / 8);
    return own == type ? step : push(ir::Op::bitcast, type, own, {step, -1, -1});
  }

  int constant(Bits bits, Type type) {
    return push(ir::Op::constant, type, type, kNone,
                type != Type::mask ? ir::wrap_to(type, bits)
                : bits != 0        ? ir::kTrue
                                   : 0);
  }

  int operand(const FollowedValue& value, size_t k, Type type) {
    return value.operands.at(k) >= 0 ? as(steps_[value.operands.at(k)], type)
                                     : constant(value.constants.at(k), type);
  }

  int step_of(const FollowedValue& value) {
    if (value.is_input)
      return push(ir::Op::input, plan_.dtype, plan_.dtype, kNone, static_cast<Bits>(steps_.size()));
    if (value.key.to == Element::other) return on_bits(value);
    const lower::Lowered call = meaning_of(plan_, "a call", value.key).program;
    std::vector<int> moved;
    for (lower::Step step : call.steps) {
      for (int& source : step.operands) source = source < 0 ? -1 : moved[source];
      moved.push_back(step.op == ir::Op::input ? operand(value, step.immediate, step.type) : push(step));
    }
    return moved.at(call.result);
  }

  int on_bits(const FollowedValue& value) {
    if (value.size == 1) fail("no lane holds a byte");
    const Type type = value.size == 0 ? Type::mask : value.size == 2 ? Type::i16 : Type::i32;
    const Opcode opcode = value.key.opcode;
    if (opcode == Opcode::select)
      return push(ir::Op::select, type, type,
                  {operand(value, 0, Type::mask), operand(value, 1, type), operand(value, 2, type)});
    const ir::Op op = opcode == Opcode::bit_and  ? ir::Op::bit_and
                      : opcode == Opcode::bit_or ? ir::Op::bit_or
                                                 : ir::Op::bit_xor;
    return push(op, type, type,
                {operand(value, 0, type),
                 opcode == Opcode::bit_not ? constant(ir::kTrue, type) : operand(value, 1, type), -1});
  }

  const Plan& plan_;
  lower::Lowered program_;
  std::vector<int> steps_;  // of each value
};

}  // namespace

std::optional<lower::Lowered> followed_program(const Plan& plan, ir::AssumedRounding rounding) {
  if (plan.is_arranged() || plan.outputs != plan.length || plan.length > kLongestFollowed ||
      plan.plain_writes || plan.first_block_only)
    return std::nullopt;
  // Seeded bit patterns, on which the launch and the program must agree too.
  std::array<AlignedVector<Bits>, kMostOperands> x;
  for (int64_t k = 0; k < std::ranges::count_if(plan.arguments, is_swept, &Argument::role); ++k) {
    for (int64_t i = 0; i < plan.length; ++i)
      x.at(k).push_back(ir::wrap_to(plan.dtype, static_cast<Bits>(mix(k * plan.length + i))));
  }
  const Columns inputs{x[0], x[1], x[2], x[3]};
  AlignedVector<Bits> launched(plan.length);
  AlignedVector<Bits> computed(plan.length);
  try {
    const Outcome outcome = Worker(plan, rounding).run(inputs, launched, Watch::elements);
    if (outcome.followed.empty() || !std::ranges::all_of(outcome.findings, &Finding::warning))
      return std::nullopt;
    lower::Lowered program = Splicer(plan).splice(outcome.followed).with_rounding(rounding);
    exec::Machine(program).run(inputs, computed);
    return launched == computed ? std::optional(std::move(program)) : std::nullopt;
  } catch (const Error&) {
    // The launch crashes if the operator reads its data through a plain pointer. Any real fault shows again
    // in the launches of the sweep.
    return std::nullopt;
  }
}

}  // namespace ulplab::ascendc
