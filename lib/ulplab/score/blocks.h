#pragma once

#include <array>
#include <span>

#include "ulplab/exact/taylor_model.h"
#include "ulplab/number/pattern_range.h"
#include "ulplab/score/accuracy.h"

namespace ulplab::score {

// The scorer's inner loops. They use no fused multiply-add and add up in a fixed order, so every vector
// width gives the same bits. Unless it says otherwise, a block's length is a multiple of kWidestVector.

inline constexpr size_t kLongestBlock = 1024;

// Fills `patterns`, which may have any length, with first, first + 1, ...
void count_up(Bits first, std::span<Bits> patterns);

// The length, at least 1, of a prefix in which the fp32 values never fall (never rise, if not `rising`). If
// any value is NaN or breaks that order, the first to do so is soon after the prefix. `values` may have any
// length.
size_t ordered_prefix(std::span<const Bits> values, bool rising);

// How many values equal the first, before any that differs. `values` may have any length but 0.
size_t equal_prefix(std::span<const Bits> values);

// f over consecutive fp32 inputs in one binade, as an offset in ULP from the pattern `base`. At i inputs from
// the block's middle, the offset is slope * i + c[0] + c[1] i + c[2] i^2 + c[3] i^3. `slope` has so few
// significant bits that slope * i is exact.
struct Curve {
  Bits base;
  float slope;
  std::array<float, 4> c;
};

// The errors that cannot be told from some limit. Neither end is negative.
struct Band {
  float low;
  float high;
};

// How many errors are above the band's low end, and how many above its high end.
std::array<size_t, 2> count_above(std::span<const float> errors, Band band);

struct CurveErrors {
  float most;
  double sum;
  std::array<size_t, 2> above;  // as count_above() gives them
};

// Writes each output's distance from the curve to `errors`.
CurveErrors errors_from_curve(const Curve& curve, std::span<const Bits> got, Band band, float* errors);

// Sets the errors that are at most `limit` to 0, and returns the sum of the others.
double drop_up_to(std::span<float> errors, float limit);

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
  std::array<size_t, kBucketEnds.size()> beyond{};  // how many distances are past each bucket
  double ulp_sum = 0;
  Errors most = kNoErrors;
};

// The SIMD form of judge_within(), for a binary format or an integer that is no bool. It scores the lanes
// whose want is f rounded to a finite value (a normal one, with `normal_only`), and whose output is an
// integer, or finite and nonzero. `values` holds the outputs as fp32 or int32. A negative `atol` excuses
// nothing.
LaneTotals score_lanes(Format format, const LaneBounds& f, std::span<const Bits> got, const Bits* values,
                       bool normal_only, double atol, LaneErrors& errors);

}  // namespace ulplab::score
