#pragma once

#include <optional>
#include <vector>

#include "ulplab/exact/screen.h"
#include "ulplab/score/blocks.h"

namespace ulplab {

// Consecutive fp32 inputs over which the screen knows f as one piece.
struct Stretch {
  size_t offset = 0;  // in the chunk
  size_t count = 0;
  Interval<double> bounds = Interval<double>::unknown();
  // Bounds on f / x whose products with x are exact, where they are close together. For tiny x, silu is x/2
  // and a little more: that says on which side of a tie it is, which no polynomial in doubles can.
  Interval<double> ratio = Interval<double>::unknown();
  bool overflows = false;  // want is one infinity, or NaN, throughout
  // In j, the position from the stretch's middle. Its error covers the rounding of its evaluation.
  TaylorModel model = TaylorModel::unknown();
  double quartic = 0;            // bounds the fourth Taylor coefficient anywhere in the stretch
  size_t block = kLongestBlock;  // a length over which a cubic in floats follows the model

  double position(size_t at) const {
    return static_cast<double>(at - offset) - static_cast<double>(count - 1) / 2;
  }
};

// Cuts `count` patterns from `first` on, all of one exponent field, into stretches.
void find_stretches(Screen& screen, Bits first, size_t count, std::vector<Stretch>& stretches);

// f over a block of a stretch, where it keeps to one sign and binade.
struct BlockCurve {
  Curve curve;
  double error;  // of the distances that errors_from_curve() finds, in ULP, but for 2^-22 of the distance
  double ulp;
  double lo;  // |f| is between these, in ULP
  double hi;
  Bits origin;  // the pattern that stands for 0 ULP
};

std::optional<BlockCurve> curve_of(const Stretch& stretch, size_t offset, size_t count);

}  // namespace ulplab
