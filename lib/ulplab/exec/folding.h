#pragma once

#include <optional>

#include "ulplab/exec/lane_graph.h"
#include "ulplab/number/patterns.h"

namespace ulplab::exec {

// Over neighbouring inputs, much of a program does nothing: a clamp is not reached, the exponent of a range
// reduction stays the same, and one branch of a Select is not used. Folding proves that from the least and
// the greatest input, and leaves a shorter program that gives the same bits for every input between them.

// What one node can be replaced by.
struct Fold {
  std::optional<Bits> constant{};
  int same_as = -1;  // or an earlier node

  bool operator==(const Fold&) const = default;
};

// An input with no range may be anything.
using InputRanges = std::array<std::optional<PatternRange>, kMostOperands>;

// One entry for each node. The caller holds a DefaultFloatEnvironment.
std::vector<Fold> find_folds(const LaneGraph& graph, const InputRanges& inputs);

LaneGraph folded(LaneGraph graph, std::span<const Fold> folds);

}  // namespace ulplab::exec
