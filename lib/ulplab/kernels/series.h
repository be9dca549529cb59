#pragma once

#include <string>
#include <utility>
#include <vector>

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// A function of x to approximate by a polynomial in x. Taylor's is about zero.
struct PowerSeries {
  std::string function;
  double lo;
  double hi;
  std::vector<double> pinned{};  // the leading Taylor coefficients, which the recipe applies itself
  int stride = 1;                // 2 where only every other power follows them
  double share = 1;              // of the setting's goal
  bool relative = true;
};

// The coefficients that follow the pinned ones, lowest first, as the `fit` parameter asks.
//
// A kernel's first polynomial has the `degree` parameter, by default the least that meets its goal. A later
// one has the least degree that meets its own goal, or misses it by no more than the first does.
std::vector<double> fitted(Setting& setting, const PowerSeries& series);

// The same for the odd and the even part of one polynomial, which share its degree.
std::pair<std::vector<double>, std::vector<double>> fitted(Setting& setting, const PowerSeries& odd,
                                                           const PowerSeries& even);

// A function's values, from MPFR.
std::vector<double> values_at(const std::string& function, const std::vector<double>& positions);

}  // namespace ulplab::kernels
