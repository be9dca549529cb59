#include "ulplab/search/choose.h"

#include <tuple>

#include "ulplab/kernels/registry.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/search/choose_rows.h"
#include "ulplab/search/examiner.h"

namespace ulplab::search {
namespace {

// A variant with faults is a near miss only if at most one input in this many fails.
constexpr size_t kNearMissOneIn = 10;

using Filter = std::function<bool(const Trial&)>;

bool any(const Trial& /*trial*/) { return true; }

bool is_native(const Trial& trial) { return has_native_method(trial.candidate); }

bool has_what_if_table(const Trial& trial) {
  return std::ranges::any_of(
      trial.candidate.kernel.program.instructions,
      [](const ir::Instruction& instruction) { return static_cast<bool>(instruction.table); });
}

// Max ULP is only known to within 1e-6, so a smaller gain is ignored.
bool clearly_below(double ulp, double other) { return ulp < other - 1e-6 * std::max(1.0, other); }

bool fails(const Candidate& candidate, const meter::Evaluation& evaluation, const Constraints& constraints) {
  const score::Verdict& verdict = evaluation.verdict;
  const auto over = [&](const score::Budget& budget) {
    return verdict.error.at(budget.metric) >= 0 &&
           exceeds(budget, candidate.kernel.function, format_of(candidate.options.result_type()),
                   exact::point_of(format_of(candidate.options.dtype), evaluation.input), evaluation.got,
                   exact::Interval<double>::unknown());
  };
  if (verdict.fault != score::Fault::none) return !has_item(constraints.allow, verdict.fault);
  return (verdict.undecided && !verdict.excused) || std::ranges::any_of(constraints.coverage.budgets, over);
}

std::vector<score::Metric> metrics_of(const Constraints& constraints) {
  std::vector<score::Metric> metrics;
  for (const score::Budget& budget : constraints.coverage.budgets) metrics.push_back(budget.metric);
  metrics.push_back(score::kUlp);
  return metrics;
}

// Evidence is a lower bound on a trial's error. So the search keeps examining the trial that looks best, and
// stops when that trial has been examined in full.
class Search {
 public:
  Search(SearchSpace space, const Constraints& constraints, const SearchExecution& execution, bool frugal)
      : constraints_(constraints),
        metric_(metrics_of(constraints)[0]),
        examiner_(space.example, constraints, execution),
        pool_(std::move(space.families), examiner_.probe(), metrics_of(constraints), execution.threads,
              frugal),
        what_if_(std::ranges::any_of(pool_.trials(), has_what_if_table)) {}

  Choice run(const meter::KernelOptions& options) {
    Choice choice{options};
    Trial* best = winner(any);
    if (best != nullptr) choice.best = best->result;
    if (best != nullptr && is_native(*best)) {
      Trial* other = winner(std::not_fn(is_native));
      choice.without_native_meets = other != nullptr;
      if (other == nullptr) other = closest(std::not_fn(is_native));
      if (other != nullptr) choice.without_native = examiner_.figures(*other);
    }
    if (best == nullptr) choice.closest = examiner_.figures(*closest(any));
    const std::vector<Trial*> points = front(best);
    for (Trial* trial : points) choice.front.push_back(examiner_.figures(*trial));
    if (best != nullptr && !constraints_.coverage.budgets.empty())
      choice.next_cheaper = next_cheaper(*best, points);
    choice.variants = pool_.trials().size();
    choice.what_if = what_if_;
    return choice;
  }

  std::optional<meter::Result> winner_alone() {
    Trial* best = winner(any);
    if (best == nullptr && pool_.climb_to(-1)) best = winner(any);
    return best != nullptr ? best->result : std::nullopt;
  }

 private:
  int64_t rom(const Trial& trial) const { return what_if_ ? rom_bits(trial.candidate) : 0; }
  double error(const Trial& trial) const { return trial.evidence.error.at(metric_); }
  bool affordable(const Trial& trial) const {
    return trial.cycles() <= constraints_.most_cycles.value_or(INT64_MAX) &&
           !trial.candidate.cost()->spills();
  }

  // Returns the first trial with the least key.
  template <class Key>
  Trial* least(const Filter& wanted, Key key) {
    Trial* found = nullptr;
    for (Trial& trial : pool_.trials()) {
      if (wanted(trial) && (found == nullptr || key(trial) < key(*found))) found = &trial;
    }
    return found;
  }

  Trial* winner(const Filter& among) {
    const Filter open = [&](const Trial& trial) {
      return among(trial) && affordable(trial) && !trial.evidence.fails();
    };
    return constraints_.coverage.budgets.empty() ? most_accurate(open) : cheapest(open);
  }

  Trial* cheapest(const Filter& open) {
    const auto key = [&](const Trial& trial) {
      return std::tuple(trial.cycles(), !trial.candidate.cost()->fits, rom(trial), error(trial));
    };
    while (Trial* trial = least(open, key)) {
      if (pool_.climb_to(trial->cycles()) || examiner_.toward_figures(*trial)) continue;
      while (open(*trial) && !trial->settled) examiner_.toward_verdict(*trial);
      if (open(*trial)) return trial;
    }
    return nullptr;
  }

  Trial* most_accurate(const Filter& open) {
    while (const Trial* lowest = least(open, [&](const Trial& trial) { return error(trial); })) {
      Trial* trial =
          least([&](const Trial& one) { return open(one) && !clearly_below(error(*lowest), error(one)); },
                [&](const Trial& one) { return std::pair(one.cycles(), rom(one)); });
      if (trial->settled) return trial;
      examiner_.toward_verdict(*trial);
    }
    return nullptr;
  }

  // The trial that comes nearest to the budgets. With only a limit on cycles, that is the cheapest. Of trials
  // with faults, it is the one that fails on the fewest inputs.
  Trial* closest(const Filter& among) {
    const auto key = [&](const Trial& trial) {
      const bool by_cost = constraints_.coverage.budgets.empty() || !trial.evidence.fails();
      return std::tuple(trial.evidence.faults > 0 ? 1 + trial.evidence.misses : 0, !by_cost,
                        by_cost ? 0 : static_cast<float>(error(trial)), trial.cycles(), error(trial));
    };
    Trial* trial = least(among, key);
    while (trial != nullptr && examiner_.toward_figures(*trial)) trial = least(among, key);
    return trial;
  }

  std::vector<Trial*> front(const Trial* best) {
    while (true) {
      std::vector<Trial*> points = apparent_front(best);
      const auto learn = [&](Trial* trial) { return examiner_.toward_figures(*trial); };
      if (std::ranges::none_of(points, learn)) return points;
    }
  }

  std::vector<Trial*> apparent_front(const Trial* best) {
    const Trial& soundest = *least(any, [](const Trial& trial) {
      return std::pair(trial.candidate.cost()->spills(), trial.evidence.faults);
    });
    const bool all_spill = soundest.candidate.cost()->spills();
    const uint64_t faults = soundest.evidence.faults;
    std::vector<Trial*> all;
    for (Trial& trial : pool_.trials()) {
      if (trial.evidence.faults == faults && (all_spill || !trial.candidate.cost()->spills()))
        all.push_back(&trial);
    }
    const auto ulp = [](const Trial* trial) { return trial->evidence.error[score::kUlp]; };
    // The winner stands for every trial of its cost, since samples would understate the others' errors.
    const auto cost = [&](const Trial* trial) { return std::pair(trial->cycles(), rom(*trial)); };
    std::ranges::stable_sort(
        all, {}, [&](const Trial* trial) { return std::tuple(cost(trial), trial != best, ulp(trial)); });
    std::vector<Trial*> points;
    for (Trial* trial : all) {
      const auto beats = [&](const Trial* point) {
        return cost(point) == cost(trial) ||
               (rom(*point) <= rom(*trial) && !clearly_below(ulp(trial), ulp(point)));
      };
      if (trial == best || std::ranges::none_of(points, beats)) points.push_back(trial);
    }
    return points;
  }

  // Returns the point of the front just before the winner. If every cheaper variant has faults, it returns
  // the one that fails on the fewest inputs, if that is a near miss.
  std::optional<Failure> next_cheaper(const Trial& best, const std::vector<Trial*>& points) {
    Trial* trial =
        least([&](const Trial& one) { return one.cycles() < best.cycles() && affordable(one); },
              [&](const Trial& one) {
                const bool is_point = has_item(points, &one);
                return std::tuple(!is_point, is_point ? 0 : one.evidence.misses, -one.cycles(), error(one));
              });
    if (trial == nullptr || (trial->evidence.faults > 0 &&
                             trial->evidence.misses * kNearMissOneIn > examiner_.probe().first_look()))
      return std::nullopt;
    const meter::Result result = examiner_.figures(*trial);
    const Candidate& candidate = trial->candidate;
    // Prefer an input that fails even when assumed instructions round to nearest.
    for (const ir::AssumedRounding rounding : roundings_of(candidate)) {
      for (const score::Input& input : trial->evidence.inputs()) {
        const meter::Evaluation evaluation = evaluate(candidate, input, rounding, constraints_.coverage.atol);
        if (fails(candidate, evaluation, constraints_)) return Failure{result, evaluation, rounding};
      }
    }
    throw std::logic_error(
        fmt::format("{} was rejected on an input that it passes", candidate.kernel.name()));
  }

  const Constraints& constraints_;
  score::Metric metric_;
  Examiner examiner_;
  Pool pool_;
  bool what_if_;
};

SearchSpace checked_space(std::string_view kernel_string, const meter::KernelOptions& options,
                          const Constraints& constraints) {
  require_budget("choose", constraints);
  SearchSpace space = search_space(kernel_string, options, constraints.coverage.ranges);
  work_of(space.example,
          space.example.rows ? constraints.coverage : full_coverage(space.example, constraints.coverage));
  return space;
}

}  // namespace

void require_budget(std::string_view command, const Constraints& constraints) {
  if (constraints.coverage.budgets.empty() && !constraints.most_cycles)
    fail("{} needs a budget; give {}, {}, {} or {}", command, option_text("max_ulp"), option_text("max_rel"),
         option_text("max_abs"), option_text("max_cycles"));
}

Constraints constraints_of(const request::Request& request) {
  Constraints constraints{request.coverage, request.max_cycles};
  std::ranges::copy_if(score::kFaults, std::back_inserter(constraints.allow),
                       [&](score::Fault fault) { return has_item(request.allow, name_of(fault)); });
  return constraints;
}

bool fails_by_flushing(const meter::Result& result, const Constraints& constraints) {
  const Candidate& candidate = result.candidate;
  const bool flushes = candidate.options.modes.ftz || candidate.options.target->partly_fuses(Type::fp32);
  if (!flushes || candidate.rows || constraints.coverage.ignore_subnormals) return false;
  const score::Accuracy& worst = result.worst();
  std::vector<score::Input> failing;
  for (const score::FaultInterval& interval : worst.fault_intervals) {
    if (!has_item(constraints.allow, interval.fault))
      failing.insert(failing.end(), {interval.first, interval.last});
  }
  for (const score::Budget& budget : constraints.coverage.budgets) {
    if (const score::Peak& peak = worst.peaks.at(budget.metric); peak.error > budget.limit)
      failing.push_back(peak.input);
  }
  const score::Scoring scoring = candidate.scoring({.ignore_subnormals = true});
  return std::ranges::any_of(failing, [&](score::Input input) {
    return scoring.skips(input) || scoring.skips(exact::Want{evaluate(candidate, input).verdict.want});
  });
}

void check_search(std::string_view kernel_string, const meter::KernelOptions& options,
                  const Constraints& constraints) {
  const DefaultFloatEnvironment environment;
  checked_space(kernel_string, options, constraints);
}

Choice choose(std::string_view kernel_string, const meter::KernelOptions& options,
              const Constraints& constraints, const SearchExecution& execution) {
  const DefaultFloatEnvironment environment;
  SearchSpace space = checked_space(kernel_string, options, constraints);
  if (space.example.rows) return choose_over_rows(space, options, constraints, execution);
  Choice choice = Search(std::move(space), constraints, execution, false).run(options);
  const std::string source = kernels::parse_kernel_string(kernel_string).source;
  if (find_named(kernels::built_ins(), source) != nullptr) choice.built_in = source;
  return choice;
}

std::optional<meter::Result> cheapest_within(std::string_view kernel_string,
                                             const meter::KernelOptions& options,
                                             const Constraints& constraints,
                                             const SearchExecution& execution) {
  const DefaultFloatEnvironment environment;
  return Search(checked_space(kernel_string, options, constraints), constraints, execution, true)
      .winner_alone();
}

int64_t rom_bits(const Candidate& candidate) {
  if (candidate.subject->program() == nullptr) return 0;
  std::map<std::pair<ir::Op, ir::TableShape>, int64_t> tables;
  for (const lower::Step& step : candidate.lowered().steps) {
    if (!step.table) continue;
    // The root's table has a half for each parity of the exponent.
    int64_t& bits = tables[{step.op, step.table}] =
        int64_t{step.table.output_bits} << (step.table.index_bits + (step.op == ir::Op::rsq ? 1 : 0));
    if (!step.segments) continue;
    bits = 0;
    for (const auto& line : step.segments->lines) {
      for (const int64_t number : line) bits += std::bit_width(static_cast<uint64_t>(std::abs(number)));
    }
  }
  int64_t bits = 0;
  for (const auto& entry : tables) bits += entry.second;
  return bits;
}

}  // namespace ulplab::search
