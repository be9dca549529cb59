#pragma once

#include "ulplab/exec/machine_code.h"

namespace ulplab::exec {

// A lowered program as operations on 32-bit lanes, before they are given slots.
struct LaneNode {
  enum class Kind : uint8_t { input, constant, micro_op, block_op };

  Kind kind = Kind::micro_op;
  Code code = Code::load;
  std::array<int, 3> operands{-1, -1, -1};  // for a micro-op: the accumulator, p and q
  Bits constant = 0;                        // or an input's position
  std::shared_ptr<const BlockOp> block_op{};
};

struct LaneGraph {
  std::vector<LaneNode> nodes;
  int result = -1;
};

LaneGraph to_lanes(const lower::Lowered& program, Host host);
MachineCode machine_code_of(LaneGraph graph);

}  // namespace ulplab::exec
