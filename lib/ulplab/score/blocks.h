#pragma once

#include <array>
#include <span>

#include "ulplab/exact/taylor_model.h"
#include "ulplab/score/accuracy.h"

namespace ulplab {

// The scorer's inner loops. They use no fused multiply-add and add up in a fixed order, so every vector
// width gives the same bits. Unless it says otherwise, a block's length is a multiple of kWidestVector.

inline constexpr size_t kLongestBlock = 1024;

// first, first + 1, ... Any length.
void count_up(Bits first, std::span<Bits> patterns);

struct PatternRange {
  Bits least;
  Bits most;
};
PatternRange range_of(std::span<const Bits> patterns);

// A number of fp32 values from the start, at least 1, among which none falls (or with `rising` false, rises)
// from the one before. The first that does, if any, is soon after. Any length.
size_t ordered_prefix(std::span<const Bits> values, bool rising);

// f over consecutive fp32 inputs in one binade, in ULP, as an offset from the pattern `base`: at the i-th
// input from the block's middle it is slope * i + c[0] + c[1] i + c[2] i^2 + c[3] i^3. `slope` is so short
// that its products are exact.
struct Curve {
  Bits base;
  float slope;
  std::array<float, 4> c;
};

struct CurveErrors {
  float most;
  double sum;
};

// Writes each output's distance from the curve to `errors`.
CurveErrors errors_from_curve(const Curve& curve, std::span<const Bits> got, float* errors);

// How many errors are above `low`, and how many above `high`.
std::array<size_t, 2> count_above(std::span<const float> errors, float low, float high);

// Bounds on f, lane by lane. See Interval.
struct LaneBounds {
  alignas(64) std::array<double, kLongestBlock> lo;
  alignas(64) std::array<double, kLongestBlock> hi;
};

// Bounds from a polynomial in j, for j = first, first + 1, ..., kept within `limits`.
void bounds_from_model(const TaylorModel& model, double first, Interval<double> limits, size_t count,
                       LaneBounds& f);

// Narrows the bounds to `ratio` times x, for x = first, first + step, ..., all of one sign.
void narrow_by_ratio(Interval<double> ratio, double first, double step, size_t count, LaneBounds& f);

// Bounds on the errors, lane by lane and by metric. A lane that is left to the scalar path has kLeftOver.
using LaneErrors = std::array<std::array<double, kLongestBlock>, kMetrics.size()>;
inline constexpr double kLeftOver = -2;

struct LaneTotals {
  size_t scored = 0;
  std::array<size_t, kBucketEnds.size()> beyond{};  // how many distances are past each bucket
  double ulp_sum = 0;
  Errors most = kNoErrors;
};

// The vector form of judge_within(), for the lanes whose output and want are finite and not zero, or with
// `normal_only` whose want is normal. `values` is the outputs as fp32.
LaneTotals score_lanes(Format format, const LaneBounds& f, std::span<const Bits> got, const Bits* values,
                       bool normal_only, LaneErrors& errors);

}  // namespace ulplab
