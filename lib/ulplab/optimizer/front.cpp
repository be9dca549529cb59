#include "ulplab/optimizer/front.h"

#include "ulplab/optimizer/writer.h"

namespace ulplab::optimizer {
namespace {

constexpr size_t kMostOnFront = 6;  // beside the best

int64_t cycles_in(const meter::Candidate& candidate) { return candidate.cost()->cycles; }

}  // namespace

void draw_front(Outcome& outcome, std::vector<meter::Candidate> candidates, const Verifier& verifier,
                const std::function<meter::Candidate(const std::string&)>& as_file) {
  const int64_t dearest = outcome.best ? cycles_in(outcome.best->result.candidate) - 1 : INT64_MAX;
  std::erase_if(candidates, [&](const meter::Candidate& it) { return cycles_in(it) > dearest; });
  std::ranges::stable_sort(candidates, {}, cycles_in);
  const auto surveys =
      mapped(candidates, [&](const meter::Candidate& it) { return verifier.survey(it.lowered()); });

  // A step along the front must gain something that a reader would notice.
  std::vector<size_t> steps;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const bool has_correct_bits = surveys[i].error < verifier.pool().cap() / 8;
    if (surveys[i].faults > 0 || !has_correct_bits ||
        (!steps.empty() && surveys[i].error >= 0.97 * surveys[steps.back()].error))
      continue;
    if (!steps.empty() && cycles_in(candidates[steps.back()]) == cycles_in(candidates[i])) steps.pop_back();
    steps.push_back(i);
    // This one is too dear, or it would be the best. A dearer one is no closer.
    if (!surveys[i].miss && !outcome.best) break;
  }
  // Where all have faults, the closest is the cheapest of those that miss about the fewest inputs.
  if (!outcome.best && steps.empty() && !surveys.empty()) {
    const size_t fewest = std::ranges::min(surveys, {}, &Verifier::Survey::misses).misses;
    const auto is_close = [&](const Verifier::Survey& survey) {
      return survey.misses <= fewest + fewest / 8;
    };
    steps.push_back(std::ranges::find_if(surveys, is_close) - surveys.begin());
  }
  // The surveys take the worst chip, and the figures that are shown do not.
  const auto error_of = [](const Found& it) { return it.result.worst().peaks[score::kUlp].error; };
  for (const size_t i : std::span(steps).last(std::min(steps.size(), kMostOnFront))) {
    const std::string text = text_of(candidates[i]);
    Found found{verifier.figures(as_file(text)), text};
    const bool beats_best = outcome.best && error_of(found) <= error_of(*outcome.best);
    if (!beats_best && (outcome.front.empty() || error_of(found) < error_of(outcome.front.back())))
      outcome.front.push_back(std::move(found));
  }
  if (outcome.best) outcome.front.push_back(*outcome.best);
  if (outcome.best || outcome.front.empty()) return;
  outcome.closest = outcome.front.back();
  outcome.closest_is_fragile = verifier.is_fragile(outcome.closest->result);
}

}  // namespace ulplab::optimizer
