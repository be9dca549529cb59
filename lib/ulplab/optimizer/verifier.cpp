#include "ulplab/optimizer/verifier.h"

#include <map>

#include "ulplab/base/stop.h"
#include "ulplab/exec/machine.h"
#include "ulplab/score/sweep.h"
#include "ulplab/search/examiner.h"

namespace ulplab::optimizer {
namespace {

constexpr uint64_t kHuntSample = 1U << 20U;
constexpr Bits kHuntPatterns = 1U << 22U;  // around each suspect
constexpr size_t kSuspects = 5;
constexpr int kNanPatterns = 3;

// The steps whose NaN is the model's own, and is read as bits.
std::vector<bool> exposed_steps(const lower::Lowered& program) {
  std::vector<bool> read(program.steps.size());
  std::vector<bool> exposed(read.size());
  for (size_t i = read.size(); i-- > 0;) {
    const lower::Step& step = program.steps[i];
    exposed[i] = read[i] && is_float(step.type) && is_arithmetic(step.op) && !step.has_own_nan();
    const bool passes_on =
        !is_arithmetic(step.op) && (read[i] || (step.op == Op::bitcast && step.type != step.operand_type));
    for (const int operand : step.operands) {
      if (operand >= 0 && passes_on) read[operand] = true;
    }
  }
  return exposed;
}

// Puts a Select after each exposed step, which replaces its NaN with another.
lower::Lowered with_other_nan(const lower::Lowered& program, int pattern) {
  const std::vector<bool> exposed = exposed_steps(program);
  lower::Lowered changed;
  std::vector<int> moved;
  const auto add = [&](const lower::Step& step) {
    changed.steps.push_back(step);
    return static_cast<int>(changed.steps.size()) - 1;
  };
  for (lower::Step step : program.steps) {
    for (int& operand : step.operands) operand = operand >= 0 ? moved[operand] : -1;
    int value = add(step);
    if (exposed[moved.size()]) {
      const Type type = step.type;
      const Format format = format_of(type);
      const std::array<Bits, kNanPatterns> nans = {format.sign_bit() | format.quiet_nan(),
                                                   format.sign_bit() - 1, 2 * format.sign_bit() - 1};
      const int nan = add({{{Op::constant, type, type, nans.at(pattern)}}});
      const int is_number = add({{{Op::eq, Type::mask, type}}, {value, value, -1}});
      value = add({{{Op::select, type, type}}, {is_number, value, nan}});
    }
    moved.push_back(value);
  }
  changed.result = moved[program.result];
  return changed;
}

// Whether measuring at bounds already covers this variation.
bool is_covered(const lower::Lowered& variation, const lower::Lowered& program) {
  const auto rounds = [&](ir::AssumedRounding way) {
    return has_item(mapped(variation.steps, &lower::Step::rounding), way);
  };
  return variation.steps.size() == program.steps.size() &&
         !(rounds(ir::AssumedRounding::toward_zero) && rounds(ir::AssumedRounding::away_from_zero));
}

}  // namespace

int assumed_steps(const lower::Lowered& program) {
  return static_cast<int>(std::ranges::count(program.steps, true, &lower::Step::assumed));
}

std::vector<lower::Lowered> chip_variations(const lower::Lowered& program) {
  const int assumed = assumed_steps(program);
  const bool reads_nan = has_item(exposed_steps(program), true);
  const int count =
      std::max(assumed > 0 ? 1 << std::min(assumed, kMostIndependent) : 0, reads_nan ? kNanPatterns : 0);
  std::vector<lower::Lowered> variations = {program};
  evolve::Random random(0);
  for (int i = 0; i < count; ++i) {
    lower::Lowered variation = program;
    int position = 0;
    for (lower::Step& step : variation.steps) {
      if (!step.assumed) continue;
      const bool up = position < kMostIndependent ? (i >> position++) % 2 == 1 : random.chance(0.5);
      step.rounding = up ? ir::AssumedRounding::away_from_zero : ir::AssumedRounding::toward_zero;
    }
    variations.push_back(reads_nan ? with_other_nan(variation, i % kNanPatterns) : variation);
  }
  return variations;
}

Verifier::Survey Verifier::survey(const lower::Lowered& program) const {
  const std::vector<Point>& points = pool_.points();
  const std::vector<Bits> x = mapped(points, [](const Point& point) { return point.input[0]; });
  const std::vector<Bits> y = mapped(points, [](const Point& point) { return point.input[1]; });
  const std::vector<lower::Lowered> programs = chip_variations(program);
  std::vector<std::vector<Bits>> outputs(programs.size(), x);
  evolve::in_parallel(execution_.threads, programs.size(), [&](size_t i) {
    exec::Machine(programs[i]).run({x, std::span(y).first(program.arity() == 2 ? y.size() : 0)}, outputs[i]);
  });
  Survey survey;
  std::map<Bits, std::pair<double, score::Input>> by_binade;
  double worst_miss = allowed();
  for (size_t i = 0; i < points.size(); ++i) {
    double error = 0;
    for (size_t k = 0; k < outputs.size(); ++k) {
      if (k == 0 || outputs[k][i] != outputs[0][i])
        error = std::max(error, points[i].error_of(pool_.format(), outputs[k][i]));
    }
    survey.misses += error > allowed() ? 1 : 0;
    survey.faults += std::isinf(error) ? 1 : 0;
    if (!std::isinf(error)) survey.error = std::max(survey.error, error);
    if (error > worst_miss) survey.miss = points[i].input;
    worst_miss = std::max(worst_miss, error);
    if (pool_.has_every_input() && !constraints_.coverage.sample) continue;
    auto& peak = by_binade[x[i] / kHuntPatterns];
    peak = std::max(peak, {error, points[i].input});
  }
  auto peaks = mapped(by_binade, [](const auto& entry) { return entry.second; });
  std::ranges::sort(peaks, std::greater());
  for (size_t i = 0; i < std::min(peaks.size(), kSuspects); ++i) survey.suspects.push_back(peaks[i].second);
  return survey;
}

bool Verifier::is_fragile(const meter::Result& result) const {
  if (missed(result.worst())) return false;
  const lower::Lowered& program = result.candidate.lowered();
  const std::optional<score::Input> input = survey(program).miss;
  if (!input) return false;
  // The result may be of a sample that lacks this input.
  const Point& point = *std::ranges::find(pool_.points(), *input, &Point::input);
  return std::ranges::all_of(chip_variations(program), [&](const lower::Lowered& it) {
    return !is_covered(it, program) ||
           point.error_of(pool_.format(), it.trace(*input)[it.result]) <= allowed();
  });
}

std::optional<score::Input> Verifier::missed(const score::Accuracy& accuracy) const {
  if (accuracy.undecided > 0) return accuracy.undecided_intervals.at(0).first;
  if (const auto input = accuracy.first_fault(constraints_.allow)) return input;
  for (const std::optional<score::Input>& input : accuracy.over_budget) {
    if (input) return input;
  }
  return std::nullopt;
}

score::Accuracy Verifier::swept(const meter::Candidate& candidate, const lower::Lowered& program,
                                const score::InputSet& inputs, const score::Execution& execution) const {
  const auto new_runner = [&] {
    return [machine = exec::Machine(program, constraints_.coverage.mpfr_only)](
               const Columns& columns, auto got) mutable { machine.run(columns, got); };
  };
  return sweep(new_runner, inputs, candidate.scoring(constraints_.coverage), execution);
}

std::optional<score::Input> Verifier::hunt(const meter::Candidate& candidate, const Survey& survey) const {
  if (pool_.has_every_input() || !constraints_.coverage.values.empty()) return std::nullopt;
  const score::InputSet all = evolve::domain_of(candidate, constraints_.coverage);
  std::vector<score::InputSet> sets = {{all.axes(), kHuntSample, {}}};
  for (const score::Input& suspect : survey.suspects) {
    const Bits first = suspect[0] / kHuntPatterns * kHuntPatterns;
    for (const score::Axis::Run& run : all.axes()[0].runs) {
      if (candidate.arity == 1 && suspect[0] >= run.first && suspect[0] <= run.last)
        sets.emplace_back(std::vector{
            score::Axis{{{std::max(first, run.first), std::min(first + (kHuntPatterns - 1), run.last)}}}});
    }
  }
  const std::vector<lower::Lowered> programs = chip_variations(candidate.lowered());
  for (const score::InputSet& inputs : sets) {
    for (const lower::Lowered& program : programs) {
      throw_if_stopped();
      if (const auto input = missed(swept(candidate, program, inputs, {execution_.threads}))) return input;
    }
  }
  return std::nullopt;
}

Verifier::Proof Verifier::prove(const meter::Candidate& candidate) const {
  meter::Coverage coverage = search::full_coverage(candidate, constraints_.coverage);
  coverage.at_bounds = coverage.survey = true;
  const score::InputSet inputs = inputs_for(candidate, coverage);
  std::vector<lower::Lowered> programs = chip_variations(candidate.lowered());
  std::erase_if(programs, [&](const lower::Lowered& it) { return is_covered(it, candidate.lowered()); });
  std::optional<Proof> proof;
  const auto work = [&](const score::Execution& execution) {
    proof = {measure(candidate, inputs, coverage, execution)};
    proof->max_ulp = proof->result.worst().peaks[score::kUlp].error;
    proof->miss = missed(proof->result.worst());
    for (size_t i = 0; i < programs.size() && !proof->miss; ++i) {
      const score::Accuracy accuracy = swept(candidate, programs[i], inputs, execution);
      proof->max_ulp = std::max(proof->max_ulp, accuracy.peaks[score::kUlp].error);
      proof->miss = missed(accuracy);
    }
  };
  if (execution_.run_long_sweep) {
    execution_.run_long_sweep(work_of(candidate, coverage) + inputs.about() * programs.size(), work);
  } else {
    work({execution_.threads});
  }
  return std::move(*proof);
}

meter::Result Verifier::figures(const meter::Candidate& candidate) const {
  meter::Coverage coverage = search::full_coverage(candidate, constraints_.coverage);
  coverage.at_bounds = coverage.survey = true;
  throw_if_stopped();
  const score::InputSet all = inputs_for(candidate, coverage);
  if (all.is_list() || (all.exhaustive() && all.about() <= kHuntSample))
    return measure(candidate, all, coverage, {execution_.threads});
  coverage.exhaustive = false;
  coverage.sample = std::min(coverage.sample.value_or(kHuntSample), kHuntSample / 4);
  std::vector<score::Input> edges = inputs_for(candidate, coverage).edges();
  std::ranges::copy(survey(candidate.lowered()).suspects, std::back_inserter(edges));
  return measure(candidate, {all.axes(), *coverage.sample, edges}, coverage, {execution_.threads});
}

}  // namespace ulplab::optimizer
