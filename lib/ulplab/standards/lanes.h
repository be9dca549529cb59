#pragma once

#include <array>

#include "ulplab/score/blocks.h"
#include "ulplab/standards/standards.h"

namespace ulplab {

// The standards' inner loops. As in blocks.h, a count is a multiple of kWidestVector, and every vector width
// gives the same bits.

// One standard in one dtype, for one function.
struct StandardRule {
  Standard standard;
  Format format;
  double tolerance;  // ascend-sample's 1e-3, cann's T, torch's rtol or opencl's ULP

  // Whether the golden value is f, and not want.
  bool uses_exact() const { return standard == Standard::cann || standard == Standard::opencl; }
};

inline constexpr double kLeftOut = -1;

struct StandardLanes {
  LaneBounds f;
  alignas(64) std::array<Bits, kLongestBlock> got;  // as fp32
  alignas(64) std::array<double, kLongestBlock> golden;
  alignas(64) std::array<double, kLongestBlock> weight;  // or kLeftOut
  alignas(64) std::array<double, kLongestBlock> score;   // or kLeftOut
};

// Sets `golden` in the lanes where got and want are finite and the bounds on f decide it, and NaN in the
// rest. With `normal_only` a subnormal want is left too. Says whether it left any.
bool find_goldens(const StandardRule& rule, bool normal_only, size_t count, StandardLanes& lanes);

struct StandardSums {
  double weight = 0;
  // Weighted. ascend-sample: the lanes over its absolute and its relative tolerance. cann: r.
  std::array<double, 2> terms{};
  double worst = kLeftOut;  // score
};

// Sets `score`: ascend-sample's relative error, cann's r, torch's error over its tolerance, or opencl's ULP.
StandardSums score_standard(const StandardRule& rule, size_t count, StandardLanes& lanes);

}  // namespace ulplab
