#include "ulplab/lower/lower.h"

#include <set>

#include "ulplab/lower/passes.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::lower {

int Lowered::arity() const { return static_cast<int>(std::ranges::count(steps, Op::input, &Step::op)); }

std::vector<std::string> Lowered::assumed() const {
  std::set<std::string> names;
  for (const Step& step : steps) {
    if (step.assumed) names.insert(step.instruction);
  }
  return {names.begin(), names.end()};
}

Lowered Lowered::with_rounding(ir::AssumedRounding rounding) const {
  Lowered copy = *this;
  for (Step& step : copy.steps) {
    if (step.assumed) step.rounding = rounding;
  }
  return copy;
}

std::vector<Bits> Lowered::trace(std::span<const Bits> inputs) const {
  const DefaultFloatEnvironment environment;
  std::vector<Bits> values;
  values.reserve(steps.size());
  for (const Step& step : steps) {
    const auto operand = [&](size_t i) { return step.operands.at(i) >= 0 ? values[step.operands.at(i)] : 0; };
    values.push_back(step.op == Op::input ? inputs[step.immediate]
                                          : apply(step, operand(0), operand(1), operand(2)));
  }
  return values;
}

Lowered lower(const Program& program, const Target& target, Modes modes, SoftwareRoutine routine) {
  const DefaultFloatEnvironment environment;
  Program expanded = expand(program, target, routine);
  const bool over_rows = expanded.over_rows();
  if (over_rows) expanded = with_row_length(expanded, target, modes.row);
  const Lowered lowered = choose_instructions(simplify(expanded, target, modes), target, modes);
  return over_rows ? onto_rows(lowered, target, modes) : lowered;
}

}  // namespace ulplab::lower
