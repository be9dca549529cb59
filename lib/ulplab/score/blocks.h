#pragma once

#include <array>
#include <span>

#include "ulplab/number/patterns.h"

namespace ulplab::score {

// The scorer's inner loops. They add up in a fixed order, and their only fused multiply-add has an exact
// product, so every vector width gives the same bits. Unless it says otherwise, a block's length is a
// multiple of kWidestVector.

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

}  // namespace ulplab::score
