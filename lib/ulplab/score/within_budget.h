#pragma once

#include <algorithm>

#include "ulplab/exact/double_numbers.h"
#include "ulplab/score/accuracy.h"

namespace ulplab::score {

// Whether an output is within the budget for every f within the bounds. The arithmetic rounds outward, and is
// exact where it can be. So a plateau whose error is almost at the limit is decided without MPFR.
inline bool surely_within(Budget budget, Format format, Bits got, exact::Interval<double> f) {
  if (f.is_unknown() || f.straddles_zero() || !format.is_finite(got)) return false;
  if (!format.has_infinity) {
    const auto want = wanted_within(format, f);
    if (!want || !want->has_error()) return false;
    if (want->replaces_f()) f = exact::Interval<double>::point(format.to_double(want->bits));
  }
  const double value = format.to_double(got);
  const double most =
      std::max(exact::DoubleNumbers::add(value, -f.lo).hi, exact::DoubleNumbers::add(f.hi, -value).hi);
  const double size = f.magnitude().lo;
  const Errors units = {power_of_two(format.ulp_exponent(exponent_of(size))), size, 1};
  return most <= exact::DoubleNumbers::multiply(budget.limit, units.at(budget.metric)).lo;
}

// A scorer stops checking a budget once a peak exceeds it. This records that peak's input as the witness.
inline void take_peaks_as_witnesses(const std::vector<Budget>& budgets, Accuracy& accuracy) {
  for (size_t i = 0; i < budgets.size(); ++i) {
    const Peak& peak = accuracy.peaks.at(budgets[i].metric);
    if (peak.error > budgets[i].limit * kBoundPadding) accuracy.over_budget.at(i) = peak.input;
  }
}

}  // namespace ulplab::score
