#include <cmath>

#include "ulplab/explain/loss.h"

namespace ulplab::explain {
namespace {

// Each effect takes a run of the program. Together they take about this many steps at most.
constexpr int kMostEffectSteps = 1'000'000;

// Picks the steps whose effects are worked out. These are all the inexact steps. In a very long program,
// bisection picks the stretch of them that holds the largest change.
std::span<const int> affordable(const Runs& runs, const Patch& patch, std::span<const int> inexact) {
  const size_t most = std::max(1, kMostEffectSteps / runs.size());
  while (inexact.size() > most) {
    const size_t half = inexact.size() / 2;
    const double first = runs.badness(runs.real_until(inexact.front(), patch));
    const double middle = runs.badness(runs.real_until(inexact[half], patch));
    const double last = runs.badness(runs.real_until(inexact.back() + 1, patch));
    inexact =
        std::isinf(middle) || middle - first > last - middle ? inexact.first(half) : inexact.subspan(half);
  }
  return inexact;
}

double movement(const Runs& runs, const Run& from, const Run& to) {
  const bool unmoved = relative_difference(runs.result(to), runs.result(from)) == 0;
  return unmoved ? 0 : runs.ulps(runs.result(to), runs.result(from));
}

// Looks for a constant of this size among an instruction's operands. Lowering may have taken it out of a
// product or a negation there.
int written_constant(const ir::Program& program, std::span<const int> operands, Format format, Bits size,
                     int depth) {
  for (const int operand : operands) {
    if (operand >= 0 && program.instructions[operand].op == Op::constant &&
        format.magnitude(program.instructions[operand].immediate) == size)
      return operand;
  }
  for (const int operand : operands) {
    if (operand < 0 || depth == 0) continue;
    const ir::Instruction& inner = program.instructions[operand];
    if (inner.op != Op::mul && inner.op != Op::neg) continue;
    if (const int found = written_constant(program, inner.operands, format, size, depth - 1); found >= 0)
      return found;
  }
  return -1;
}

}  // namespace

Effects effects_of(const Runs& runs, const Patch& patch) {
  Effects effects{std::vector<double>(runs.size())};
  std::vector<int> inexact;
  for (int i = 0; i < runs.size(); ++i) {
    if (runs.step(i).op == Op::input) continue;
    const std::optional<ir::Ideal> patched = patch ? patch(i, runs.real()) : std::nullopt;
    if (patched.value_or(runs.machine().value(i, runs.machine().operands(i, runs.real())))
            .same_as(runs.real()[i]))
      continue;
    inexact.push_back(i);
    effects.ulps[i] = std::numeric_limits<double>::quiet_NaN();
  }
  const std::span<const int> chosen = affordable(runs, patch, inexact);
  if (chosen.empty()) return effects;
  Run before = runs.real_until(chosen.front(), patch);
  for (const int step : chosen) {
    Run after = runs.real_until(step + 1, patch);
    effects.ulps[step] = movement(runs, before, after);
    if (std::isinf(runs.badness(after)) && !std::isinf(runs.badness(before))) effects.turning_point = step;
    before = std::move(after);
  }
  return effects;
}

Patch exact_tables(const Runs& runs, int newton_steps) {
  return [&runs, newton_steps](int index, const Run& run) -> std::optional<ir::Ideal> {
    const std::optional<Seed> seed = seed_at(runs.program(), index);
    if (!seed) return std::nullopt;
    const ExactMachine& machine = runs.machine();
    BigFloat value = refined_seed(seed->op, run[seed->source].real,
                                  machine.value(index, machine.operands(index, run)).real, newton_steps);
    const Bits bits = round_to(format_of(runs.step(index).type), value.odd_double());
    return ir::Ideal{std::move(value), bits};
  };
}

std::vector<Change> exact_literals(const meter::Candidate& candidate) {
  const lower::Lowered* lowered = candidate.subject->program();
  if (lowered == nullptr || !candidate.source) return {};
  const ir::Program& written = candidate.kernel.program;
  std::vector<Change> changes;
  for (int i = 0; i < std::ssize(lowered->steps); ++i) {
    const lower::Step& step = lowered->steps[i];
    for (int k = 0; k < 3 && step.op != Op::bitcast; ++k) {
      const lower::Step* constant = constant_operand(*lowered, step, k);
      if (constant == nullptr || !is_float(constant->type)) continue;
      // Different literals may round to one constant, as all do that underflow, so their places count.
      const ir::Instruction& origin = written.instructions[step.origin];
      std::span<const int> operands = origin.operands;
      if (origin.op == Op::mad)
        operands = step.op == Op::add || k == 2 ? operands.last(1) : operands.first(2);
      const Format format = format_of(constant->type);
      const int found = written_constant(written, operands, format, format.magnitude(constant->immediate), 2);
      const auto literal = candidate.source->rounded_literals.find(found);
      if (literal == candidate.source->rounded_literals.end()) continue;
      const double sign = written.instructions[found].immediate == constant->immediate ? 1 : -1;
      changes.push_back({Change::Kind::constant, i, sign * literal->second, k});
    }
  }
  return changes;
}

// Shares are worked out with exact tables after the step. Otherwise a rounding that only moves a table's
// operand into the next cell would take the blame for the table's own error.
std::vector<Suspect> suspects_in(const Runs& runs, std::span<const TracedStep> steps,
                                 std::span<const Change> literals) {
  const Patch tables = exact_tables(runs);
  const Effects shares = effects_of(runs, tables);
  std::vector<Suspect> suspects;
  for (int i = 0; i < runs.size(); ++i) {
    const lower::Step& step = runs.step(i);
    // A table's share is its own, unless its result leaves the range of the type.
    const bool is_seed = seed_at(runs.program(), i).has_value();
    const bool is_table = is_seed && steps[i].mishap == Mishap::none;
    if (is_seed) suspects.push_back({{Change::Kind::table, i}, is_table ? shares.ulps[i] : 0});
    if (!is_float(step.type) || !is_arithmetic(step.op) || runs.machine().rounding_constant(i) != 0) continue;
    suspects.push_back({{Change::Kind::exact, i}, is_table ? 0 : shares.ulps[i]});
  }
  const Run method = runs.real_until(0, tables);
  for (const Change& literal :
       literals.first(std::min<size_t>(literals.size(), kMostEffectSteps / runs.size()))) {
    const Run mended = runs.real_until(0, [&](int index, const Run& run) {
      if (index != literal.step) return tables(index, run);
      IdealOperands operands = runs.machine().operands(index, run);
      const ir::Ideal exact{BigFloat(literal.value), operands.at(literal.operand)->bits};
      operands.at(literal.operand) = &exact;
      return std::optional(runs.machine().value(index, operands));
    });
    suspects.push_back({literal, movement(runs, mended, method)});
  }
  // A share has no size where the result is a fault, and also outside the stretch that was affordable.
  const bool is_fault = std::isinf(runs.badness(runs.real()));
  const auto rank = [&](const Suspect& suspect) {
    const bool has_event =
        suspect.change.kind == Change::Kind::constant || steps[suspect.change.step].mishap != Mishap::none;
    const bool turns = is_fault && suspect.change.step == shares.turning_point && suspect.share != 0;
    const double size = !std::isnan(suspect.share) ? std::abs(suspect.share)
                        : has_event                ? exact::kInfinity
                                                   : 1e-9;
    return std::pair(turns, size);
  };
  std::ranges::stable_sort(suspects, std::greater(), rank);
  return suspects;
}

}  // namespace ulplab::explain
