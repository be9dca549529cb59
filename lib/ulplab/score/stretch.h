#pragma once

#include <optional>
#include <vector>

#include "ulplab/exact/screen.h"
#include "ulplab/score/lanes.h"

namespace ulplab::score {

// Consecutive fp32 inputs for which one result of the screen describes f.
struct Stretch {
  size_t offset = 0;  // in the chunk
  size_t count = 0;
  exact::Interval<double> bounds = exact::Interval<double>::unknown();
  // Bounds on f / x, if they are tight, with so few bits that their products with x are exact. For tiny x,
  // silu is just above x/2. The ratio shows on which side of that tie f lies; a polynomial in doubles cannot.
  exact::Interval<double> ratio = exact::Interval<double>::unknown();
  bool overflows = false;  // whether want is the same throughout, and no error depends on f
  bool lost = false;  // whether every output is one NaN or infinity that want is not, so f needs no model
  bool undecided = false;  // whether it is given up, since neither the screens nor MPFR find want
  // A model in j, the position from the stretch's middle. Its error includes the rounding in evaluating it.
  exact::TaylorModel model = exact::TaylorModel::unknown();
  double quartic = 0;            // bounds the fourth Taylor coefficient anywhere in the stretch
  size_t block = kLongestBlock;  // a length over which a cubic in floats follows the model

  double position(size_t at) const {
    return static_cast<double>(at - offset) - static_cast<double>(count - 1) / 2;
  }
};

// Cuts `count` patterns from `first` on, all of one exponent field, into stretches. Given the outputs, it
// also makes sure of f's binade on a plateau where they need it.
void find_stretches(exact::Screen& screen, Format result, Bits first, size_t count,
                    std::vector<Stretch>& stretches, std::span<const Bits> got = {});

// Bounds on f over a block of a stretch that has a model, and the mean of f at its inputs.
struct BlockRange {
  exact::Interval<double> f;
  double mean;
  double error;  // of the mean
};

BlockRange range_over(const Stretch& stretch, size_t offset, size_t count);

// For an fp32 result: f over a block of a stretch in which f keeps one sign and one binade.
struct BlockCurve {
  Curve curve;
  double error;  // bounds the error of errors_from_curve(), in ULP, apart from 2^-22 of each distance
  double ulp;
  double lo;  // |f| is between these, in ULP
  double hi;
  Bits origin;  // the pattern that stands for 0 ULP
};

std::optional<BlockCurve> curve_of(const Stretch& stretch, size_t offset, size_t count);

}  // namespace ulplab::score
