#include "ulplab/evolve/archipelago.h"

namespace ulplab::evolve {

void Archipelago::found(const Aim& aim, std::span<const Sketch> sketches) {
  const size_t first = islands_.size();
  for (size_t i = 0; i < sketches.size(); ++i)
    islands_.push_back(std::make_unique<Island>(problem_, aim, random_.next()));
  in_parallel(threads_, sketches.size(), [&](size_t i) { islands_[first + i]->settle(sketches[i]); });
  rank();
}

void Archipelago::prospect(const Aim& aim, uint64_t work, size_t count) {
  constexpr size_t kProspectors = 8;
  const uint64_t seed = random_.next();
  std::vector<std::vector<std::pair<double, Sketch>>> found_by(kProspectors);
  std::vector<uint64_t> tried(kProspectors);
  in_parallel(threads_, kProspectors, [&](size_t i) {
    Island island(problem_, aim, seed + i);
    for (Trial& trial : island.prospect(work / kProspectors, stopped_))
      found_by[i].emplace_back(island.promise(trial), std::move(trial.sketch));
    tried[i] = island.candidates();
  });
  std::vector<std::pair<double, Sketch>> all;
  for (size_t i = 0; i < kProspectors; ++i) {
    std::ranges::move(found_by[i], std::back_inserter(all));
    dropped_candidates_ += tried[i];
  }
  std::ranges::stable_sort(all, {}, [](const auto& entry) { return entry.first; });
  std::set<uint64_t> shapes;
  std::vector<Sketch> founders;
  // No level of cost may take most of the places, since the cheap ones always promise more than they keep.
  std::map<int, size_t> at_cost;
  for (auto& [promise, sketch] : all) {
    if (founders.size() < count && shapes.insert(sketch.shape()).second &&
        ++at_cost[problem_.palette.cycles(sketch) / problem_.palette.unit()] <= count / 12)
      founders.push_back(std::move(sketch));
  }
  found(aim, founders);
}

void Archipelago::evolve(uint64_t work) {
  in_parallel(threads_, islands_.size(),
              [&](size_t i) { islands_[i]->evolve(work / islands_.size(), stopped_); });
  rank();
}

void Archipelago::rank() {
  std::ranges::stable_sort(islands_, {}, [](const auto& island) { return island->promise(); });
}

// Islands whose champions cost the same have often come to one program, so only a few of them keep their
// rank.
void Archipelago::keep_best(size_t count) {
  dropped_front_ = front();
  std::map<int, size_t> at_cost;
  std::vector<std::unique_ptr<Island>> later;
  for (auto& island : std::exchange(islands_, {})) {
    const Trial* champion = island->champion();
    const bool crowded = champion != nullptr && ++at_cost[champion->cycles] > std::max<size_t>(count / 4, 1);
    (crowded ? later : islands_).push_back(std::move(island));
  }
  std::ranges::move(later, std::back_inserter(islands_));
  for (; islands_.size() > count; islands_.pop_back()) dropped_candidates_ += islands_.back()->candidates();
}

std::vector<Trial> Archipelago::front() const {
  std::vector<Trial> all = dropped_front_;
  for (const auto& island : islands_) std::ranges::move(island->front(), std::back_inserter(all));
  std::ranges::stable_sort(all, {},
                           [](const Trial& trial) { return std::pair(trial.cycles, trial.score.worst); });
  std::vector<Trial> kept;
  for (Trial& trial : all) {
    if (kept.empty() || trial.score.worst < 0.98 * kept.back().score.worst) kept.push_back(std::move(trial));
  }
  return kept;
}

uint64_t Archipelago::candidates() const {
  uint64_t count = dropped_candidates_;
  for (const auto& island : islands_) count += island->candidates();
  return count;
}

}  // namespace ulplab::evolve
