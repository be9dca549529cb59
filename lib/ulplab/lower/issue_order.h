#pragma once

#include <vector>

namespace ulplab::lower {

// What an order of instructions must respect. Instructions are numbered so that each comes after those that
// it reads.
struct Dependencies {
  struct Instruction {
    bool issues = false;
    std::vector<int> reads{};  // the results of other instructions
    int loads = 0;             // the constants and inputs that it needs in registers
  };

  std::vector<Instruction> instructions;
  int result = -1;
};

// Each value is made just before its first use, and the longest chain first.
std::vector<int> depth_first(const Dependencies& graph);

// An order that keeps few values alive at once, from a beam search. It is depth_first() for a long program.
std::vector<int> with_few_alive(const Dependencies& graph);

}  // namespace ulplab::lower
