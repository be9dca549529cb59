#pragma once

#include "ulplab/standards/lanes.h"
#include "ulplab/standards/value_weights.h"

namespace ulplab {

// What a standard is applied to.
struct StandardTask {
  StandardRule rule;
  Scoring scoring;
  double score_limit = 0;  // for a standard whose golden value is f: scores near it are found with MPFR
  std::optional<ValueWeights> weights{};  // none for equal weights
};

// What a standard's verdict needs, over some of the inputs.
struct StandardTally {
  double weight = 0;
  std::array<double, 2> terms{};  // see StandardSums
  Peak worst;                     // by score
  uint64_t faults = 0;
  std::optional<Input> first_fault;

  // Adds the inputs that follow.
  void append(const StandardTally& next);
};

StandardTally tally_chunk(const StandardTask& task, const Chunk& chunk, std::span<const Bits> got);

}  // namespace ulplab
