#pragma once

#include <array>

#include "ulplab/number/operands.h"

namespace ulplab::exact {

// The value of each input of a function. It is 0 where there is no such input.
using Point = std::array<double, kMostOperands>;

inline Point point_of(Format format, const InputBits& operands) {
  Point point{format.to_double(operands[0])};
  for (size_t k = 1; k < point.size(); ++k) {
    if (operands[k] != 0) point[k] = format.to_double(operands[k]);
  }
  return point;
}

}  // namespace ulplab::exact
