#pragma once

#include "ulplab/score/accuracy.h"
#include "ulplab/standards/lanes.h"
#include "ulplab/standards/value_weights.h"

namespace ulplab::standards {

// What a standard is applied to.
struct StandardTask {
  StandardRule rule;
  score::Scoring scoring;
  double score_limit = 0;  // if the golden value is the exact f, MPFR computes the scores near this limit
  std::optional<ValueWeights> weights{};  // none for equal weights
};

// The sums and the worst case that a verdict needs, over part of the inputs.
struct StandardTally {
  double weight = 0;
  std::array<double, 2> terms{};  // see StandardSums
  score::Peak worst;              // by score
  uint64_t faults = 0;
  std::optional<score::Input> first_fault;

  // Adds the tally of the inputs that follow these.
  void append(const StandardTally& next);
};

StandardTally tally_chunk(const StandardTask& task, const score::Chunk& chunk, std::span<const Bits> got);

}  // namespace ulplab::standards
