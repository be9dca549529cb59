#pragma once

#include <memory>

#include "ulplab/exact/expression.h"
#include "ulplab/exact/interval.h"
#include "ulplab/number/operands.h"

namespace ulplab::exact {

// What each row should come to: function(row) * gamma + beta.
struct RowFunction {
  Expression function;
  double eps = 0;
  std::vector<double> gamma{};  // none, or one for each element of a row, as is beta
  std::vector<double> beta{};
};

// Whether the function has one value for a whole row, as a sum has.
bool is_one_a_row(const Expression& function);

// Whether a result can be the small difference of large terms, which has no useful ULP.
bool cancels(const RowFunction& function);

// Bounds a function of rows, in memory that does not grow with the row. It holds scratch space: use one for
// each thread.
class RowReference {
 public:
  // The levels of effort: doubles, and then MPFR at three rising precisions.
  static constexpr int kScreen = 0;
  static constexpr int kLevels = 4;

  RowReference(RowFunction function, Format inputs);
  ~RowReference();
  RowReference(const RowReference&) = delete;
  RowReference& operator=(const RowReference&) = delete;

  // The columns hold one row, and must last until the next call.
  void set_row(const Columns& row);

  // Bounds on f at an element. A level reduces the whole row when it is first asked about it.
  Interval<double> at(size_t element, int level = kScreen);

  // |f - value| to the nearest double, from MPFR.
  double distance(size_t element, double value);

 private:
  struct Levels;

  std::unique_ptr<Levels> levels_;
};

}  // namespace ulplab::exact
