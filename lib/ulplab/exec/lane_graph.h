#pragma once

#include <optional>

#include "ulplab/exec/plan.h"

namespace ulplab {

// A lowered program as operations on 32-bit lanes, before they are given slots.
struct LaneNode {
  enum class Kind : uint8_t { input, constant, move, call };

  Kind kind = Kind::move;
  Code code = Code::load;
  std::array<int, 3> operands{-1, -1, -1};  // for a move: the accumulator, p and q
  Bits constant = 0;                        // or an input's position
  std::optional<Call> call{};
};

struct LaneGraph {
  std::vector<LaneNode> nodes;
  int result = -1;
};

LaneGraph to_lanes(const Lowered& program, Host host);

}  // namespace ulplab
