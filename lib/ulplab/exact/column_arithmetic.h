#pragma once

#include <array>

#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval.h"
#include "ulplab/number/format.h"

namespace ulplab::exact {

// The bounds on one value at each of a block of inputs.
struct Column {
  static constexpr size_t kLanes = 256;

  alignas(64) std::array<double, kLanes> lo{};
  alignas(64) std::array<double, kLanes> hi{};
  bool all_points = false;  // if set, no lane is open or unknown
  bool all_floats = false;  // if set, every lane is a point that an fp32 holds
  bool uniform = false;     // if set, every lane is the same

  Interval<double> operator[](size_t i) const { return {lo[i], hi[i]}; }
  void set(size_t i, Interval<double> bounds) {
    lo[i] = bounds.lo;
    hi[i] = bounds.hi;
  }
};

// Sets the first `count` lanes to fp32 values. Here and below, `count` is a multiple of kWidestVector.
void fill_column(const Bits* floats, size_t count, Column& column);

// The SIMD form of IntervalArithmetic<DoubleNumbers>::apply(), with the same bits. It leaves a lane unknown
// if it has no rule for it, and then returns false.
bool apply_to_lanes(const Expression::Node& node, const Column& a, const Column& b, size_t count,
                    Column& result);

}  // namespace ulplab::exact
