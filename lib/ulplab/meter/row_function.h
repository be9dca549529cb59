#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/number/big_float.h"

namespace ulplab::meter {

// A function whose output depends on a whole row of inputs.
struct RowFunction {
  std::string_view name;
  // Replaces the values of a row by the function's, before gamma and beta, at the row's own precision.
  void (*compute)(std::span<BigFloat> row, double eps);
};

// Takes any spelling, such as layer_norm or LayerNorm. Gives null if there is none of that name.
const RowFunction* find_row_function(std::string_view name);

// What each row should come to: function(row) * gamma + beta.
struct RowReference {
  const RowFunction* function = nullptr;
  uint64_t length = 0;
  std::string eps;              // as the user typed it
  std::vector<double> gamma{};  // one for each element of a row, as is beta
  std::vector<double> beta{};
};

}  // namespace ulplab::meter
