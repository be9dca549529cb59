#include "ulplab/kernels/gaussian.h"

#include <fmt/core.h>

#include "ulplab/kernels/newton.h"
#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {
namespace {

// A larger c lowers the degree, and makes P steeper and so its rounding errors larger.
constexpr double kShift = 3;

}  // namespace

Value tail_ratio(Setting& setting, Value a, double k, double factor, double lo, double hi) {
  const auto variable = [](double at) { return at / (at + kShift) - 0.5; };
  const std::string a_of_x = fmt::format("({}*(0.5+x)/(0.5-x))", kShift);
  const std::string function =
      fmt::format("{0}/(0.5-x)*exp({1}*{2}^2)*erfc(sqrt({1})*{2})", factor * kShift, k, a_of_x);
  // With no wider type, rounding costs several ULP, and a fit closer than one would gain nothing.
  const double share = setting.widened() ? share_beside_division(setting) : 4;
  const std::vector<double> c = fitted(setting, {function, variable(lo), variable(hi), {}, 1, share});
  const Value y = reciprocal(setting, a + kShift);
  return polynomial(setting, mad(a, y, -0.5), c) * y;
}

}  // namespace ulplab::kernels
