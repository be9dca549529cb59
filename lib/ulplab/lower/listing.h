#pragma once

#include <string>
#include <vector>

#include "ulplab/lower/lower.h"

namespace ulplab::lower {

// One costed step, as an assembler would write it.
struct Line {
  int step = 0;
  std::string result;                 // v3
  std::string instruction;            // Cast.rint, Compare.lt
  std::string type;                   // fp32, or fp32>fp16
  std::vector<std::string> operands;  // x, v2, a scalar such as 0.5, or a constant vector such as [2]
};

std::vector<Line> listing_of(const Lowered& program, const std::vector<std::string>& inputs = {"x", "y"});

// A float's value, or an integer in hex.
std::string constant_text(Type type, Bits bits);

}  // namespace ulplab::lower
