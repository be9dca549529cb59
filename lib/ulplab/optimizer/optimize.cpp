#include "ulplab/optimizer/optimize.h"

#include "ulplab/base/stop.h"
#include "ulplab/evolve/archipelago.h"
#include "ulplab/number/float_environment.h"
#include "ulplab/optimizer/front.h"
#include "ulplab/optimizer/writer.h"
#include "ulplab/request/prepare.h"
#include "ulplab/search/examiner.h"

namespace ulplab::optimizer {
namespace {

using evolve::Archipelago;
using evolve::kMostNodes;
using evolve::Sketch;
using evolve::Trial;

// Work is counted in the nodes of the candidates that are run, so that long programs take no more time.
constexpr uint64_t kWorkOfAnEffort = 30'000'000;
constexpr int kRounds = 6;
constexpr int kSlices = 4;  // of a round, after each of which the best so far is known
constexpr size_t kFirstIslands = 128;
constexpr int kMostLongProofs = 4;

// A kernel that has met the constraints on the pool, in every variation of the chip.
struct Finalist {
  meter::Candidate candidate;
  std::optional<Sketch> sketch{};
  bool is_start = false;
  Verifier::Survey survey{};
  bool hunted = false;
  bool polished = false;

  int64_t cycles() const { return candidate.cost()->cycles; }
};

class Optimizer {
 public:
  Optimizer(Brief brief, const search::Constraints& constraints, const Settings& settings,
            const search::SearchExecution& execution, const Observer& observer)
      : brief_(std::move(brief)),
        constraints_(constraints),
        settings_(settings),
        observer_(observer),
        threads_(execution.threads),
        palette_(brief_.example.options),
        pool_(brief_.example, constraints, threads_,
              brief_.start ? chip_variations(brief_.start->lowered()) : std::vector<lower::Lowered>()),
        verifier_(pool_, constraints, execution),
        problem_{palette_, pool_, brief_.example.kernel.function, brief_.example.options.dtype,
                 brief_.example.arity},
        stopped_([this, token = thread_stop_token()] {
          return token.stop_requested() || observer_.interrupted();
        }),
        archipelago_(problem_, settings.seed, threads_, stopped_),
        work_(settings.effort * kWorkOfAnEffort / (settings.constants_only ? 16 : 1)) {
    const bool has_budget = !constraints.coverage.budgets.empty();
    aim_ = {.accuracy = !has_budget || settings.constants_only, .constants_only = settings.constants_only};
    if (!has_budget && !settings.constants_only)
      aim_.most_cycles = std::min<int64_t>(*constraints.most_cycles, 1 << 29);
    const meter::Coverage full = search::full_coverage(brief_.example, constraints.coverage);
    is_long_ = inputs_for(brief_.example, full).about() > uint64_t{1} << 26U;
    aim_.most_assumed = settings.constants_only ? kMostNodes
                        : !is_long_             ? kMostIndependent
                        : problem_.arity == 1   ? 4
                                                : 2;
  }

  Outcome run() {
    Outcome outcome{brief_.example.options};
    take_given_kernels();
    search();
    outcome.interrupted = observer_.interrupted();
    verify(outcome);
    if (brief_.start && !outcome.start)
      outcome.start = {verifier_.figures(*brief_.start), text_of(*brief_.start)};
    draw_front(outcome, runners_up(outcome.best.has_value()), verifier_,
               std::bind_front(&Optimizer::as_file, this));
    outcome.start_is_fragile = outcome.start && verifier_.is_fragile(outcome.start->result);
    outcome.candidates = archipelago_.candidates();
    return outcome;
  }

 private:
  void take_given_kernels() {
    if (!brief_.start) return;
    std::vector<Sketch> founders;
    std::vector<meter::Candidate> given = brief_.others;
    given.insert(given.begin(), *brief_.start);
    for (size_t i = 0; i < given.size(); ++i) {
      std::optional<Sketch> sketch = palette_.sketch_of(given[i].lowered());
      if (!sketch && settings_.constants_only)
        fail("{} has more than {} instructions and constants, which is the most that optimize can tune",
             in_quotes(given[i].kernel.source), kMostNodes);
      for (int n = 0; sketch && !settings_.constants_only && n < sketch->size(); ++n)
        (*sketch)[n].origin = -1;
      if (sketch) founders.insert(founders.end(), 8, *sketch);
      enter({given[i], sketch, i == 0});
    }
    archipelago_.found(aim_, founders);
  }

  void search() {
    report(0);
    if (!settings_.constants_only) archipelago_.prospect(aim_, work_ / 6, kFirstIslands);
    for (int round = 0; round < kRounds && !stopped_(); ++round) {
      for (int slice = 0; slice < kSlices && !stopped_(); ++slice) {
        collect();
        report((1 + 5.0 * (round * kSlices + slice) / (kRounds * kSlices)) / 6);
        archipelago_.evolve(work_ * 5 / 6 / kRounds / kSlices);
      }
      collect();
      if (round > 0) hunt();
      archipelago_.keep_best(std::max<size_t>(kFirstIslands >> (round + 1U), 4));
    }
    collect();
    for (const Trial& trial : archipelago_.front()) {
      if (is_worth_a_run(trial, exact::kInfinity)) enter({candidate_of(trial.sketch), trial.sketch});
    }
    throw_if_stopped();
    report(1);
  }

  void report(double share) const {
    if (!observer_.progress) return;
    observer_.progress(share, finalists_.empty() ? ""
                              : constraints_.coverage.budgets.empty()
                                  ? fmt::format("{:.4g} ULP", finalists_[0].survey.error)
                                  : fmt::format("{} cycles", with_commas(finalists_[0].cycles())));
  }

  meter::Candidate candidate_of(const Sketch& sketch) const {
    return optimizer::candidate_of(sketch, palette_, brief_);
  }

  // The kernel as a user gets it: read back from its text.
  meter::Candidate as_file(const std::string& text) const {
    return request::prepare_source(text, {settings_.file, {}}, brief_.example.options).at(0);
  }

  std::pair<double, double> rank_of(int64_t cycles, double error) const {
    return aim_.accuracy ? std::pair<double, double>(error, cycles)
                         : std::pair<double, double>(cycles, error);
  }

  // Makes a finalist of a kernel that meets the constraints on the pool, and returns its miss there if it has
  // one.
  std::optional<score::Input> enter(Finalist finalist) {
    finalist.survey = verifier_.survey(finalist.candidate.lowered());
    if (finalist.survey.miss || !is_eligible(finalist.candidate)) return finalist.survey.miss;
    finalists_.push_back(std::move(finalist));
    std::ranges::stable_sort(finalists_, {},
                             [&](const Finalist& it) { return rank_of(it.cycles(), it.survey.error); });
    return std::nullopt;
  }

  // Whether a kernel meets the constraints on all but its errors. Constants that become 1, or equal, can make
  // instructions fold away.
  bool is_eligible(const meter::Candidate& candidate) const {
    const auto instructions = [](const meter::Candidate& it) {
      Words names = mapped(it.lowered().steps, &lower::Step::instruction);
      std::erase(names, "");
      std::ranges::sort(names);
      return names;
    };
    return candidate.cost()->fits &&
           candidate.cost()->cycles <= constraints_.most_cycles.value_or(INT64_MAX) &&
           (!settings_.constants_only || instructions(candidate) == instructions(*brief_.start));
  }

  // The islands only estimate a schedule, so there a trial is set against the estimate for the best finalist.
  int64_t cycles_to_beat() const {
    const Finalist& best = finalists_[0];
    if (!best.candidate.cost()->iteration || !best.sketch) return best.cycles();
    return std::max<int64_t>(best.cycles(), palette_.cycles(*best.sketch) + palette_.unit());
  }

  // Whether a trial may beat the best finalist, and has not been run yet. The evaluator errs on the safe
  // side, so a near miss may pass.
  bool is_worth_a_run(const Trial& trial, double most_error = 1.5) {
    const bool has_budget = !constraints_.coverage.budgets.empty();
    const bool beats =
        finalists_.empty() || (aim_.accuracy ? trial.score.worst < 1.1 * finalists_[0].survey.error
                                             : trial.cycles < cycles_to_beat());
    return beats && trial.cycles <= constraints_.most_cycles.value_or(INT64_MAX) &&
           (!has_budget || trial.score.worst < most_error) &&
           surveyed_.insert(trial.sketch.fingerprint()).second;
  }

  // Runs the islands' best programs on the real simulator.
  void collect() {
    for (const auto& island : archipelago_.islands()) {
      for (int attempt = 0;
           attempt < 3 && island->champion() != nullptr && is_worth_a_run(*island->champion()); ++attempt) {
        const Finalist finalist{candidate_of(island->champion()->sketch), island->champion()->sketch};
        const std::optional<score::Input> miss = enter(finalist);
        const lower::Cost cost = *finalist.candidate.cost();
        if (!miss && cost.fits && (!cost.iteration || is_eligible(finalist.candidate))) break;
        // A champion that is known to be over the budget is the best that its island has.
        if (island->champion()->score.worst > 1 && !constraints_.coverage.budgets.empty()) break;
        island->refute(miss ? pool_.add(*miss) : std::nullopt);
      }
    }
    for (const Trial& trial : archipelago_.front()) {
      if (is_worth_a_run(trial)) enter({candidate_of(trial.sketch), trial.sketch});
    }
  }

  // The input joins the pool, and every kernel that it shows to be wrong is withdrawn.
  void withdraw(const score::Input& miss) {
    const Finalist failed = finalists_[0];
    finalists_.erase(finalists_.begin());
    const std::optional<Point> point = pool_.add(miss);
    for (Finalist& finalist : std::exchange(finalists_, {})) enter(std::move(finalist));
    for (const auto& island : archipelago_.islands()) {
      if (point) island->learn(*point);
      const Trial* champion = island->champion();
      if (champion != nullptr && failed.sketch && champion->sketch.shape() == failed.sketch->shape())
        island->refute(point);
    }
  }

  void hunt() {
    while (!finalists_.empty() && !std::exchange(finalists_[0].hunted, true)) {
      if (const auto miss = verifier_.hunt(finalists_[0].candidate, finalists_[0].survey)) withdraw(*miss);
    }
  }

  // Lowers the best finalist's error, so that it does not just scrape by, and then shortens its constants.
  void polish() {
    Finalist& leader = finalists_[0];
    if (std::exchange(leader.polished, true) || !leader.sketch || leader.is_start) return;
    const Finalist before = leader;
    Archipelago workshop(problem_, settings_.seed, threads_, [] { return false; });
    workshop.found({.accuracy = true, .constants_only = true, .most_assumed = kMostNodes},
                   std::vector(2, *leader.sketch));
    workshop.evolve(std::min(work_ / 40, kWorkOfAnEffort / 4));
    const std::optional<Sketch> sketch = workshop.islands()[0]->shortened();
    if (!sketch) return;
    Finalist after{.candidate = candidate_of(*sketch), .sketch = sketch, .hunted = true, .polished = true};
    after.survey = verifier_.survey(after.candidate.lowered());
    // Short constants are worth a little error, unless the error is what was asked for or the start has less.
    double most_error = before.survey.error * (constraints_.coverage.budgets.empty() ? 1 : 1.15);
    for (const Finalist& other : finalists_) {
      if (other.is_start && other.cycles() <= after.cycles())
        most_error = std::min(most_error, other.survey.error);
    }
    if (after.survey.miss || after.cycles() > before.cycles() || after.survey.error > most_error ||
        !is_eligible(after.candidate) || verifier_.hunt(after.candidate, after.survey))
      return;
    finalists_.insert(finalists_.begin(), std::move(after));
  }

  void verify(Outcome& outcome) {
    for (int failures = 0;; ++failures) {
      // Each proof may take a minute, so after a few only the start gets one.
      if (is_long_ && failures >= kMostLongProofs)
        std::erase_if(finalists_, [](const Finalist& it) { return !it.is_start; });
      hunt();
      if (finalists_.empty()) return;
      polish();
      const Finalist& leader = finalists_[0];
      const std::string text = text_of(leader.candidate);
      Verifier::Proof proof = verifier_.prove(as_file(text));
      if (leader.is_start) outcome.start = {proof.result, text};
      if (leader.is_start) outcome.start->result.candidate = leader.candidate;
      if (!proof.miss) {
        outcome.best = {std::move(proof.result), text};
        outcome.best_is_start = leader.is_start;
        outcome.best_ulp_on_any_chip = proof.max_ulp;
        outcome.assumed_steps = assumed_steps(leader.candidate.lowered());
        return;
      }
      withdraw(*proof.miss);
      archipelago_.evolve(work_ / 16);
      collect();
    }
  }

  // The kernels that may stand on the front.
  std::vector<meter::Candidate> runners_up(bool has_best) const {
    std::vector<Trial> trials = archipelago_.front();
    if (!has_best && !archipelago_.islands().empty())
      std::ranges::move(archipelago_.islands()[0]->elites(), std::back_inserter(trials));
    std::vector<meter::Candidate> candidates =
        mapped(trials, [&](const Trial& trial) { return candidate_of(trial.sketch); });
    if (brief_.start) candidates.push_back(*brief_.start);
    return candidates;
  }

  Brief brief_;
  const search::Constraints& constraints_;
  const Settings& settings_;
  const Observer& observer_;
  int threads_;
  evolve::Palette palette_;
  Pool pool_;
  Verifier verifier_;
  evolve::Problem problem_;
  std::function<bool()> stopped_;
  Archipelago archipelago_;
  uint64_t work_;
  evolve::Aim aim_;
  bool is_long_ = false;             // whether a sweep of every input takes seconds or more
  std::vector<Finalist> finalists_;  // the best first
  std::set<uint64_t> surveyed_;
};

}  // namespace

Outcome optimize(std::string_view subject, const meter::KernelOptions& options,
                 const search::Constraints& constraints, const Settings& settings,
                 const search::SearchExecution& execution, const Observer& observer) {
  const DefaultFloatEnvironment environment;
  return Optimizer(brief_of(subject, options, constraints, settings, execution), constraints, settings,
                   execution, observer)
      .run();
}

}  // namespace ulplab::optimizer
