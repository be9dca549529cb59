#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "ulplab/exact/column_arithmetic.h"
#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval.h"
#include "ulplab/exact/point.h"
#include "ulplab/exact/taylor_model.h"

namespace ulplab::exact {

// What the screen knows of f over a range of its one input.
struct Segment {
  Interval<double> bounds;
  Interval<double> ratio;  // f / x, where x is a factor of f
  TaylorModel model;       // in t, which runs from -1 at the first input to 1 at the last
};

// An open interval that holds both numbers.
inline Interval<double> between(double first, double last) {
  return {std::nextafter(std::min(first, last), -kInfinity),
          std::nextafter(std::max(first, last), kInfinity)};
}

// Bounds an expression with double arithmetic. Where the bounds are too wide to decide a question, or
// unknown, the caller asks the oracle. A screen holds scratch space: use one for each thread.
class Screen {
 public:
  explicit Screen(Expression expression);
  ~Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  const Expression& function() const { return function_; }

  // f at one point. Where plain doubles lose it, exponents are carried apart.
  Interval<double> at(const Point& point);

  // The same at each of many inputs in a float format, and several times as quickly.
  void at_each(Format format, const Columns& inputs, double* lo, double* hi);

  // Whether plain doubles lose f at this point, as they cancel, overflow or underflow. A shorter segment
  // cannot help there, but over_widely() may.
  bool loses(double x);

  // f at every x from `first` to `last`. Both must be finite, and their mean and half distance exact doubles.
  // If `grain`, a power of two, is given, only its multiples count.
  Segment over(double first, double last, double grain = 0);

  // The same from the WideScreen, which takes a hundred times as long.
  Segment over_widely(double first, double last);

 private:
  struct Fallbacks;

  Interval<double> evaluate(const Point& point);
  const Column& evaluate(Format format, const Columns& inputs);
  Interval<double> scaled_at(const Point& point);
  Interval<double> ratio_of(size_t index) const;
  // Over a segment: the branch that is taken, or the integers that a rounding leaves alone. -1 if there is
  // none.
  int operand_equal_to(size_t index) const;
  double grain_of(size_t index) const;

  Expression function_;
  bool has_exponentials_;
  std::vector<size_t> varying_;  // the nodes that depend on an input
  std::vector<Interval<double>> values_;
  std::vector<Interval<double>> ratios_;
  std::vector<double> grains_;  // a power of two of which each value is a multiple, or 0
  std::vector<TaylorModel> models_;
  std::vector<Column> columns_;  // made when they are first needed
  std::unique_ptr<Fallbacks> fallbacks_;
};

}  // namespace ulplab::exact
