#pragma once

#include <string>
#include <vector>

#include "ulplab/kernels/setting.h"

namespace ulplab::kernels {

// x (whole + top(u)/bottom(u)), where u is x^2 for an odd function and otherwise x. Coefficients are lowest
// first. A polynomial has no bottom, and otherwise the bottom's last coefficient is 1.
struct Quotient {
  std::vector<double> top{1};
  std::vector<double> bottom{};
  double whole = 0;
  bool odd = true;
  double error = 0;  // relative

  bool is_identity() const { return top.size() == 1 && bottom.empty(); }
  Value at(Value x) const;
};

// The minimax polynomial x (1 + ...) for |x| <= reach, of a function whose slope at zero is 1.
Quotient unit_slope_polynomial(const std::string& function, bool odd, double reach, int degree);

// The minimax quotient with `count` fitted coefficients, for |x| <= reach. For an odd function, a count of 2,
// 3, 4 or 5 gives the degrees 1/2, 3/2, 3/4 or 5/4. A count of 1 gives x itself.
Quotient minimax_quotient(const std::string& function, bool odd, double reach, int count);

}  // namespace ulplab::kernels
