#pragma once

#include <set>
#include <string>
#include <vector>

#include "ulplab/experiment/experiment.h"

namespace ulplab::experiment {

struct Answer {
  // The results that agree in the fields of `per`.
  struct Group {
    bool met = false;
    // With `least`, the winner or else the closest. Otherwise the result that is hardest on the claim.
    const report::ResultRow* row = nullptr;
    std::string text{};  // its own answer, short enough for a cell
  };

  std::string text;
  std::string verdict{};  // of a claim: holds, fails or mixed
  std::vector<Group> groups{};
};

// From the rows that are judged, those of them that meet what the question wants, and the rows of `against`.
Answer answer_of(const Question& question, const report::Rows& rows,
                 const std::set<const report::ResultRow*>& meeting, const report::Rows& baselines);

}  // namespace ulplab::experiment
