#pragma once

#include <memory>

#include "ulplab/exact/screen.h"

namespace ulplab::exact {

// The screen for segments where doubles cancel, overflow or underflow. Its Taylor models have 704-bit
// coefficients and carry exponents apart, and only the last is rounded to doubles. One segment takes about as
// long as MPFR takes for ten inputs. It holds scratch space and a reference to the expression.
class WideScreen {
 public:
  explicit WideScreen(const Expression& expression);
  ~WideScreen();
  WideScreen(const WideScreen&) = delete;
  WideScreen& operator=(const WideScreen&) = delete;

  // As Screen::over().
  Segment over(double first, double last);

 private:
  struct Evaluator;

  Segment to_order(double first, double last, int order);

  int lacking_ = 0;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace ulplab::exact
