#include "ulplab/search/pool.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "ulplab/base/stop.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::search {
namespace {

// With one ladder, the climb stops after four values that gain nothing. Several ladders multiply the
// variants, so there it stops after two values that each gain less than 5%.
struct Patience {
  int rungs;
  double gain;
};

Patience patience_for(size_t ladders) { return ladders == 1 ? Patience{4, 0} : Patience{2, 0.05}; }

// A target with no Exp runs the built-in exp in its place, so two variants may be one program. The one that
// is written out names the instructions that really run.
bool spells_out(const Candidate& variant, const Candidate& known) {
  return has_native_method(known) && !has_native_method(variant) &&
         variant.kernel.program.instructions.size() > known.kernel.program.instructions.size();
}

}  // namespace

bool has_native_method(const Candidate& candidate) {
  const std::string method = candidate.kernel.parameter("method");
  return method == "native" || method == "vendor" || method == "lean" || method == "rational";
}

Pool::Pool(std::vector<Family> families, const Probe& probe, std::vector<score::Metric> metrics, int threads,
           bool frugal)
    : families_(std::move(families)),
      probe_(probe),
      metrics_(std::move(metrics)),
      threads_(threads),
      frugal_(frugal) {
  for (const auto start : {&Ladder::least, &Ladder::usual}) {
    std::vector<Place> places;
    for (size_t family = 0; family < families_.size(); ++family) {
      Place place(family, {});
      for (const Ladder& ladder : families_[family].ladders) place.second.push_back(ladder.*start);
      if (!rungs_.contains(place)) places.push_back(std::move(place));
    }
    build(places);
    if (!frugal_) climb_to(-1);
  }
}

bool Pool::climb_to(int64_t cycles) {
  const size_t before = trials_.size();
  for (auto places = next_places(cycles); !places.empty(); places = next_places(cycles)) build(places);
  return trials_.size() > before;
}

std::vector<Pool::Place> Pool::next_places(int64_t cycles) const {
  std::set<Place> places;
  for (const auto& [place, rung] : rungs_) {
    const std::vector<Ladder>& ladders = families_[place.first].ladders;
    if (frugal_ && cycles >= 0 && rung.trial != nullptr && rung.trial->cycles() > cycles) continue;
    const bool cheap = ladders.size() == 1 && rung.trial != nullptr && rung.trial->cycles() <= cycles;
    const bool early = ladders.size() == 1 && place.second[0] < ladders[0].usual;
    if (rung.idle >= patience_for(ladders.size()).rungs && !cheap && !early) continue;
    for (size_t i = 0; i < ladders.size(); ++i) {
      Place next = place;
      if (++next.second[i] <= ladders[i].most && !rungs_.contains(next)) places.insert(std::move(next));
    }
  }
  return {places.begin(), places.end()};
}

void Pool::build(const std::vector<Place>& places) {
  std::vector<std::optional<Candidate>> built(places.size());
  in_parallel(places.size(),
              [&](size_t i) { built[i] = families_[places[i].first].build(places[i].second); });

  const size_t before = trials_.size();
  std::vector<Trial*> found(places.size());
  for (size_t i = 0; i < places.size(); ++i) {
    if (!built[i]) continue;
    Trial** known = &found[i];
    if (const lower::Lowered* program = built[i]->subject->program()) {
      Steps steps;
      for (const lower::Step& step : program->steps) steps.emplace_back(step, step.operands);
      known = &programs_[std::move(steps)];
    }
    if (*known == nullptr)
      *known = &trials_.emplace_back(Trial{std::move(*built[i])});
    else if (!(*known)->result && spells_out(*built[i], (*known)->candidate))
      (*known)->candidate = std::move(*built[i]);
    found[i] = *known;
  }
  in_parallel(trials_.size() - before, [&](size_t i) {
    Trial& trial = trials_[before + i];
    probe_.test(trial.candidate, 0, probe_.first_look(), trial.evidence);
    trial.probed = probe_.first_look();
  });
  for (size_t i = 0; i < places.size(); ++i) rungs_[places[i]] = rung_at(places[i], found[i]);
}

Pool::Rung Pool::rung_at(const Place& place, const Trial* trial) const {
  Rung rung{trial,
            {.error = {exact::kInfinity, exact::kInfinity, exact::kInfinity}, .faults = score::kMostInputs}};
  const auto take = [&](const Evidence& evidence) {
    rung.best.faults = std::min(rung.best.faults, evidence.faults);
    for (const score::Metric metric : metrics_)
      rung.best.error.at(metric) = std::min(rung.best.error.at(metric), evidence.error.at(metric));
  };
  bool free = false;  // a step that costs no cycles, as to a larger table, is worth any gain
  for (size_t i = 0; i < place.second.size(); ++i) {
    Place below = place;
    --below.second[i];
    if (const auto lower = rungs_.find(below); lower != rungs_.end()) {
      const Trial* other = lower->second.trial;
      free = free ||
             (trial != nullptr && other != nullptr && other != trial && other->cycles() == trial->cycles());
      take(lower->second.best);
      rung.idle = std::max(rung.idle, lower->second.idle);
    }
  }
  ++rung.idle;
  if (trial == nullptr) return rung;
  const double kept = free ? 1 : 1 - patience_for(place.second.size()).gain;
  const Evidence& now = trial->evidence;
  const auto gains = [&](score::Metric metric) {
    // Even a correctly rounded result is half a ULP off, so only the error above that counts.
    const double floor = metric == score::kUlp && now.error[score::kUlp] > 0.5 ? 0.5 : 0;
    return now.error.at(metric) - floor < (rung.best.error.at(metric) - floor) * kept;
  };
  if (static_cast<double>(now.faults) < static_cast<double>(rung.best.faults) * kept ||
      std::ranges::any_of(metrics_, gains))
    rung.idle = 0;
  take(now);
  return rung;
}

void Pool::in_parallel(size_t count, const std::function<void(size_t)>& work) const {
  const int cores = tbb::this_task_arena::max_concurrency();
  const std::stop_token& stop = thread_stop_token();
  tbb::task_arena(threads_ > 0 ? std::min(threads_, cores) : cores).execute([&] {
    tbb::parallel_for(size_t{0}, count, [&](size_t i) {
      const DefaultFloatEnvironment environment;
      throw_if_stopped(stop);
      work(i);
    });
  });
}

}  // namespace ulplab::search
