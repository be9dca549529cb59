#pragma once

#include <array>

#include "ulplab/score/lanes.h"
#include "ulplab/standards/standards.h"

namespace ulplab::standards {

// The standards' inner loops. As in blocks.h, a count is a multiple of kWidestVector, and every vector width
// gives the same bits.

// One standard in one dtype, for one function.
struct StandardRule {
  Standard standard;
  Format format;
  double tolerance;  // ascend-sample's 1e-3, cann's T, torch's rtol or opencl's ULP limit

  // Whether the standard compares with the exact f, and not with the rounded `want`.
  bool uses_exact() const { return standard == Standard::opencl; }

  // Whether an infinity on one side only is scored as the largest finite value, and is no fault.
  bool saturates() const { return standard == Standard::cann; }
};

inline constexpr double kLeftOut = -1;

struct StandardLanes {
  score::LaneBounds f;
  alignas(64) std::array<Bits, score::kLongestBlock> got;  // as fp32
  alignas(64) std::array<double, score::kLongestBlock> golden;
  alignas(64) std::array<double, score::kLongestBlock> weight;  // or kLeftOut
  alignas(64) std::array<double, score::kLongestBlock> score;   // or kLeftOut
};

// Sets `golden` in each lane where got and want are finite and the bounds on f decide it. Other lanes get
// NaN, as do those with a subnormal want if `normal_only` is set. Returns whether any lane got NaN.
bool find_goldens(const StandardRule& rule, bool normal_only, size_t count, StandardLanes& lanes);

struct StandardSums {
  double weight = 0;
  // Weighted sums. ascend-sample: of the lanes over its absolute, then its relative tolerance. cann: of r.
  std::array<double, 2> terms{};
  double worst = kLeftOut;  // the largest score
};

// Sets `score`: ascend-sample's relative error, cann's r, torch's error over its tolerance, or opencl's ULP.
StandardSums score_standard(const StandardRule& rule, size_t count, StandardLanes& lanes);

}  // namespace ulplab::standards
