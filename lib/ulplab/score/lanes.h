#pragma once

#include "ulplab/exact/taylor_model.h"
#include "ulplab/score/accuracy.h"
#include "ulplab/score/blocks.h"

namespace ulplab::score {

// The scorer's loops in 64-bit lanes, under the same rules as those of blocks.h.

// Bounds on f, lane by lane. See Interval.
struct LaneBounds {
  alignas(64) std::array<double, kLongestBlock> lo;
  alignas(64) std::array<double, kLongestBlock> hi;
};

// Sets the bounds from a model in j, for j = first, first + 1, ..., and clamps them to `limits`.
void bounds_from_model(const exact::TaylorModel& model, double first, exact::Interval<double> limits,
                       size_t count, LaneBounds& f);

// Narrows the bounds to `ratio` times x, for x = first, first + step, ..., all of one sign.
void narrow_by_ratio(exact::Interval<double> ratio, double first, double step, size_t count, LaneBounds& f);

// Bounds on the errors, lane by lane and by metric. A lane that is left to the scalar path has kLeftOver,
// and one that is excused has no error.
using LaneErrors = std::array<std::array<double, kLongestBlock>, kMetrics.size()>;
inline constexpr double kLeftOver = -2;

struct LaneTotals {
  size_t scored = 0;
  size_t excused = 0;
  size_t matched = 0;                               // NaNs and infinities that are right
  std::array<size_t, kBucketEnds.size()> beyond{};  // how many distances are past each bucket
  double ulp_sum = 0;
  Errors most = kNoErrors;
};

// The SIMD form of judge_within(), for a binary format or an integer that is no bool. It scores the lanes
// that have no fault, unless want is saturated, or is not normal with `normal_only`. `values` holds the
// outputs as fp32 or int32. A negative `atol` excuses nothing.
LaneTotals score_lanes(Format format, const LaneBounds& f, std::span<const Bits> got, const Bits* values,
                       bool normal_only, double atol, LaneErrors& errors);

}  // namespace ulplab::score
