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
    // With `least`, this is the winner or else the closest result. For a claim it is the worst result.
    const ResultRow* row = nullptr;
    std::string text{};  // its own answer, short enough for a cell
  };

  std::string text;
  std::string verdict{};  // of a claim: holds, fails or mixed
  std::vector<Group> groups{};
};

// `rows` are judged, `meeting` are those that meet every condition, and `baselines` come from `against`.
Answer answer_of(const Question& question, const Rows& rows, const std::set<const ResultRow*>& meeting,
                 const Rows& baselines);

}  // namespace ulplab::experiment
