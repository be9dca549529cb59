// Runs a program as the target does, but for some changes.
//
// A changed step may give a value that its type cannot hold. Such a value is called wide. A step that reads a
// wide value still rounds to its own precision, but its range has no limits. It does not round at all if it
// is exact on the nearest values of the type, as a sign change or the difference of near values is.

#include <map>

#include "ulplab/explain/integers.h"

namespace ulplab::explain {
namespace {

ir::Ideal ideal_of(Type type, BigFloat value) {
  const Bits bits = round_to(format_of(type), value.odd_double());
  return {std::move(value), bits};
}

ir::Ideal given_value(Type type, double value) {
  if (is_float(type)) return ideal_of(type, BigFloat(value));
  const Bits bits = is_integer(type) ? ir::wrap_to(type, static_cast<int64_t>(value))
                    : value != 0     ? ir::kTrue
                                     : 0;
  return ir::Ideal::of(type, bits);
}

// A subnormal counts as wide, so that the next step does not flush what the change has saved.
bool is_wide(Type type, const ir::Ideal& x) {
  if (!is_float(type)) return x.real != 0;
  return x.real != 0 && !(format_of(type).is_normal(x.bits) && x.real == ir::value_of(type, x.bits));
}

ir::Ideal on_target(const lower::Step& step, const IdealOperands& in) {
  return ir::Ideal::of(step.type, apply(step, in[0]->bits, in[1]->bits, in[2]->bits));
}

ir::Ideal rounded_in_any_range(const lower::Step& step, ir::Ideal x) {
  const Format format = format_of(step.type);
  if (format.is_normal(x.bits)) return ir::Ideal::of(step.type, round_result(step, x.real.odd_double()));
  mpfr_prec_round(x.real.get(), format.precision, MPFR_RNDN);
  return x;
}

ir::Ideal from_wide_operands(const ExactMachine& machine, int index, const IdealOperands& in) {
  const lower::Step& step = machine.program().steps[index];
  if (step.dump && format_of(step.type).is_normal(in[0]->bits)) return on_target(step, in);
  ir::Ideal exact = machine.value(index, in);
  if (!is_float(step.type) || !is_arithmetic(step.op)) return exact;
  const auto nearest = [&](size_t k) {
    return ir::Ideal::of(operand_type_at(step.op, step.operand_type, k), in.at(k)->bits);
  };
  if (apply_exactly(step, nearest(0), nearest(1), nearest(2)).same_as(on_target(step, in))) return exact;
  return rounded_in_any_range(step, std::move(exact));
}

// The changes to one step.
struct StepChanges {
  std::vector<const Change*> all;

  const Change* find(Change::Kind kind) const {
    const auto found = std::ranges::find(all, kind, &Change::kind);
    return found == all.end() ? nullptr : *found;
  }
};

// Gives the step's value, and whether that is wide. `wide` says whether an operand is.
std::pair<ir::Ideal, bool> changed_step(const ExactMachine& machine, int index, const Run& run, bool wide,
                                        const StepChanges& changes) {
  using enum Change::Kind;
  const lower::Step& step = machine.program().steps[index];
  IdealOperands in = machine.operands(index, run);
  std::array<ir::Ideal, 3> constants;
  for (const Change* change : changes.all) {
    if (change->kind != constant) continue;
    const Type type = operand_type_at(step.op, step.operand_type, change->operand);
    ir::Ideal& given = constants.at(change->operand) = given_value(type, change->value);
    wide = wide || !given.same_as(ir::Ideal::of(type, given.bits));
    in.at(change->operand) = &given;
  }
  const auto kept = [&](const ir::Ideal& value) { return std::pair(value, is_wide(step.type, value)); };
  if (const Change* change = changes.find(result)) return {given_value(step.type, change->value), false};
  if (const Change* change = changes.find(unclamped)) return {*in.at(change->operand), wide};
  if (const Change* change = changes.find(table)) {
    const Seed seed = seed_at(machine.program(), index).value();
    const ir::Ideal value =
        ideal_of(step.type, refined_seed(seed.op, run[seed.source].real, machine.value(index, in).real,
                                         static_cast<int>(change->value)));
    if (changes.find(exact) != nullptr) return kept(value);
    if (wide) return kept(rounded_in_any_range(step, value));
    return {ir::Ideal::of(step.type, round_result(step, value.real.odd_double())), false};
  }
  if (changes.find(exact) != nullptr) return kept(machine.value(index, in));
  return wide ? kept(from_wide_operands(machine, index, in)) : std::pair(on_target(step, in), false);
}

}  // namespace

Run Runs::changed(std::span<const Change> changes) const {
  std::map<int, StepChanges> by_step;
  for (const Change& change : changes) by_step[change.step].all.push_back(&change);
  std::optional<UnboundedIntegers> integers;
  if (std::ranges::any_of(changes, unbounds_integers)) integers.emplace(machine());
  Run run = real_;
  std::vector<bool> moved(size());
  std::vector<bool> wide(size());
  const StepChanges none;
  for (int i = 0; i < size(); ++i) {
    const auto found = by_step.find(i);
    const StepChanges& own = found == by_step.end() ? none : found->second;
    const auto any_operand = [&](const std::vector<bool>& flags) {
      return std::ranges::any_of(step(i).operands,
                                 [&](int operand) { return operand >= 0 && flags[operand]; });
    };
    if (!own.all.empty() || any_operand(moved)) {
      auto [value, is] = changed_step(machine(), i, run, any_operand(wide), own);
      moved[i] = is || !value.same_as(run[i]);
      wide[i] = is;
      run[i] = std::move(value);
    }
    if (!integers) continue;
    const bool lifts =
        std::ranges::any_of(own.all, [](const Change* one) { return unbounds_integers(*one); });
    if (std::optional<ir::Ideal> value = integers->follow(i, run, lifts)) {
      run[i] = std::move(*value);
      moved[i] = true;
      wide[i] = is_wide(step(i).type, run[i]);
    }
  }
  return run;
}

}  // namespace ulplab::explain
