// How an island draws new programs and grows their series.

#include "ulplab/evolve/island.h"

namespace ulplab::evolve {

// The most promising way to add a term, if any lowers the loss.
std::optional<Trial> Island::grown(const Trial& trial) {
  second_editor_.open(trial.sketch);
  std::optional<Trial> best;
  for (Sketch& sketch : second_editor_.grown()) {
    std::optional<Trial> next = tried(std::move(sketch), 6);
    if (next && next->score.loss < trial.score.loss - 0.02 && (!best || promise(*next) < promise(*best)))
      best = std::move(next);
  }
  return best;
}

// Starts race one another: at each stage only those in the better part go on to get another term. Half of the
// starts are variations on the best so far.
std::vector<Trial> Island::prospect(uint64_t amount, const std::function<bool()>& stopped) {
  constexpr size_t kStages = 20;
  constexpr size_t kModels = 12;
  standard_.limit = 1;
  std::vector<Trial> found;
  std::array<std::vector<double>, kStages> promises;
  std::multimap<double, Derivation> models;
  while (work() < amount && !stopped()) {
    Derivation derivation;
    if (!models.empty() && random_.chance(0.5))
      derivation = std::next(models.begin(), random_.below(models.size()))->second;
    std::optional<Sketch> sketch = editor_.started(derivation);
    std::optional<Trial> trial = sketch ? tried(std::move(*sketch), 10) : std::nullopt;
    if (!trial) continue;
    Trial best = *trial;
    for (size_t stage = 0; trial && stage < kStages; ++stage) {
      if (promise(*trial) < promise(best)) best = *trial;
      std::vector<double>& others = promises.at(stage);
      const auto place = others.insert(std::ranges::lower_bound(others, promise(*trial)), promise(*trial));
      const auto ahead = static_cast<size_t>(place - others.begin());
      const bool goes_on =
          ahead <= 2 + others.size() * (stage == 0 ? 5 : 6) / 10 && promise(*trial) < 1.3 * promise(best);
      trial = goes_on && trial->score.worst_number > 1 ? grown(*trial) : std::nullopt;
    }
    if (std::ranges::none_of(models, [&](const auto& model) { return model.second == derivation; }))
      models.emplace(promise(best), std::move(derivation));
    if (models.size() > kModels) models.erase(std::prev(models.end()));
    found.push_back(std::move(best));
    // Only the best are wanted, and a high effort finds very many.
    if (found.size() < 4096) continue;
    std::ranges::stable_sort(found, {}, [&](const Trial& it) { return promise(it); });
    found.resize(2048);
  }
  return found;
}

}  // namespace ulplab::evolve
