#pragma once

#include <vector>

#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval.h"
#include "ulplab/exact/taylor_model.h"

namespace ulplab::exact {

// What the screen knows of f over a range of its one input.
struct Segment {
  Interval<double> bounds;
  Interval<double> ratio;  // f / x, where x is a factor of f
  TaylorModel model;       // in t, which runs from -1 at the first input to 1 at the last
};

// Bounds an expression with double arithmetic. Where the bounds are too wide to decide a question, or
// unknown, the caller asks the oracle. A screen holds scratch space: use one for each thread.
class Screen {
 public:
  explicit Screen(const Expression& expression);

  // f at one point.
  Interval<double> at(double x, double y = 0);

  // f at every x from `first` to `last`. Both must be finite, and their mean and half distance exact doubles.
  Segment over(double first, double last);

 private:
  Interval<double> evaluate(Interval<double> x, Interval<double> y);
  TaylorModel model_of(size_t index) const;
  Interval<double> ratio_of(size_t index) const;

  std::vector<Expression::Node> nodes_;
  std::vector<size_t> varying_;  // the nodes that depend on an input
  std::vector<Interval<double>> values_;
  std::vector<Interval<double>> ratios_;
  std::vector<TaylorModel> models_;
};

}  // namespace ulplab::exact
