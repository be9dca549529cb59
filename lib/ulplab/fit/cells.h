#pragma once

#include <functional>
#include <vector>

#include "ulplab/exact/screen.h"

namespace ulplab::fit {

struct Subinterval {
  double lo;
  double hi;
  bool resolved;
};

// Bisects the range, widest cells first, until `enough` accepts the screen's result for each cell, or a limit
// on depth or on the number of cells is reached. This finds features that a fixed grid would miss. Zero is
// never inside a cell.
std::vector<Subinterval> subdivide(const exact::Expression& function, double lo, double hi, int deepest,
                                   const std::function<bool(const exact::Segment&)>& enough);

// `count` + 1 points from lo to hi, closer together near the ends. Points that coincide are given once.
std::vector<double> spread(double lo, double hi, int count);

// The x at which `height` is greatest, by golden-section search. It must have one peak between lo and hi.
double summit(const std::function<double(double)>& height, double lo, double hi, int steps);

// The positions of the `most` highest local maxima.
std::vector<size_t> highest_peaks(const std::vector<double>& heights, size_t most);

}  // namespace ulplab::fit
