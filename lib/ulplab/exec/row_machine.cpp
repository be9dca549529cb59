#include "ulplab/exec/row_machine.h"

#include "ulplab/ir/reductions.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::exec {
namespace {

// A program of that step alone. Its inputs are the step's operands, and constants stay constants.
lower::Lowered step_alone(const lower::Lowered& program, lower::Step step) {
  lower::Lowered alone;
  Bits inputs = 0;
  for (int& operand : step.operands) {
    if (operand < 0) continue;
    const lower::Step& source = program.steps[operand];
    operand = static_cast<int>(alone.steps.size());
    alone.steps.push_back(
        source.op == Op::constant ? source : lower::Step{{{Op::input, source.type, source.type, inputs++}}});
  }
  alone.result = static_cast<int>(alone.steps.size());
  alone.steps.push_back(std::move(step));
  return alone;
}

}  // namespace

RowMachine::RowMachine(lower::Lowered program, bool mpfr_only)
    : program_(std::move(program)),
      machines_(program_.steps.size()),
      last_use_(machines_.size()),
      values_(machines_.size()) {
  for (size_t i = 0; i < machines_.size(); ++i) {
    const lower::Step& step = program_.steps[i];
    for (const int operand : step.operands) {
      if (operand >= 0) last_use_[operand] = i;
    }
    if (step.operands[0] >= 0 && !is_reduction(step.op))
      machines_[i].emplace(step_alone(program_, step), mpfr_only);
  }
  last_use_[program_.result] = machines_.size();
}

void RowMachine::run(const Columns& inputs, std::span<Bits> result) {
  const DefaultFloatEnvironment environment;
  for (size_t i = 0; i < program_.steps.size(); ++i) {
    if (values_[i].capacity() == 0 && !spare_.empty() && !program_.steps[i].per_row) {
      values_[i] = std::move(spare_.back());
      spare_.pop_back();
    }
    run_step(i, inputs);
    for (const int operand : program_.steps[i].operands) {
      if (operand >= 0 && last_use_[operand] == i && !program_.steps[operand].per_row &&
          !values_[operand].empty())
        spare_.push_back(std::exchange(values_[operand], {}));
    }
  }
  std::ranges::copy(values_of(program_.result, result.size(), repeated_[0]), result.begin());
}

void RowMachine::run_step(size_t index, const Columns& inputs) {
  const lower::Step& step = program_.steps[index];
  const size_t elements = inputs[0].size();
  const auto row = static_cast<size_t>(program_.row);
  Column& values = values_[index];
  if (step.op == Op::input)
    return values.assign(inputs.at(step.immediate).begin(), inputs.at(step.immediate).end());
  if (step.op == Op::constant) return values.assign(1, step.immediate);
  values.resize(step.per_row ? elements / row : elements);
  const bool reduces = is_reduction(step.op);
  Columns operands{};
  size_t given = 0;
  for (const int operand : step.operands) {
    if (operand < 0 || (!reduces && program_.steps[operand].op == Op::constant)) continue;
    operands.at(given) = values_of(operand, reduces ? elements : values.size(), repeated_.at(given));
    ++given;
  }
  if (!reduces) {
    if (given == 0) operands[0] = values_of(step.operands[0], values.size(), repeated_[0]);
    return machines_[index]->run(operands, values);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    const Columns one = slice_of(operands, i * row, row);
    values[i] = reduce_row(step, one[0], one[1]);
  }
}

std::span<const Bits> RowMachine::values_of(int index, size_t count, Column& scratch) const {
  const Column& values = values_[index];
  if (values.size() == count) return values;
  scratch.resize(count);
  const size_t each = count / values.size();
  for (size_t i = 0; i < values.size(); ++i) std::fill_n(&scratch[i * each], each, values[i]);
  return scratch;
}

}  // namespace ulplab::exec
