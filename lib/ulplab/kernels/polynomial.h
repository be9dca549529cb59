#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "ulplab/kernels/setting.h"

namespace ulplab {

// A function to approximate near zero, by relative error.
struct Series {
  std::string_view function;
  double (*taylor)(int power);  // its Taylor coefficient
  double lo;
  double hi;
  int first;  // powers below this keep their Taylor coefficients, which the recipe applies itself
  int stride = 1;
  double share = 1;  // of the setting's goal
};

double inverse_factorial(int n);

// The `degree` parameter. Its default is the least at which every series meets the setting's goal.
int degree_for(Setting& setting, std::initializer_list<Series> series);

// The coefficients of x^first, x^(first + stride), ... up to `degree`, as the `fit` parameter asks.
std::vector<double> coefficients(Setting& setting, const Series& series, int degree);

// c[0] + c[1] x + ..., as the `scheme` parameter asks. With one coefficient it is that number.
Operand polynomial(Setting& setting, Value x, std::span<const double> c);

// sum + factor * polynomial(x), or sum alone where there is no coefficient.
Value add_terms(Setting& setting, Value sum, Value factor, Value x, std::span<const double> c);

}  // namespace ulplab
