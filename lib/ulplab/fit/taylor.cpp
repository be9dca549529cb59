// As its nodes move together, an interpolating polynomial tends to the Taylor polynomial. With enough digits
// this needs no rules of differentiation, so it works for every function.

#include "ulplab/fit/stages.h"

#include <algorithm>

#include "ulplab/base/error.h"

namespace ulplab::fit {
namespace {

using Wide = boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<620>,
                                           boost::multiprecision::et_off>;

constexpr mpfr_prec_t kWideBits = 2048;

// Each node beyond those that the degree needs gains one more factor of the spacing in accuracy.
constexpr int kSparePoints = 10;

// The coefficients of c[0] + (t - z[0]) (c[1] + (t - z[1]) (...)) in powers of t.
std::vector<Wide> multiplied_out(std::vector<Wide> c, const std::vector<Wide>& z) {
  for (size_t i = c.size() - 1; i-- > 0;) {
    for (size_t k = i; k + 1 < c.size(); ++k) c[k] -= z[i] * c[k + 1];
  }
  return c;
}

// Returns coefficients in powers of x - about. The centre is not a node, since the function may be 0/0 there.
std::vector<Wide> interpolate(const exact::Expression& function, double about, double spacing, int count) {
  std::vector<Wide> offsets;
  std::vector<Wide> c;
  for (int i = 0; i < count; ++i) {
    const int step = i % 2 == 0 ? i + 1 : -(i + 1);
    const double x = about + step * spacing;
    offsets.push_back(Wide(x) - about);
    c.push_back(real_at<Wide>(function, x, kWideBits));
  }
  for (int order = 1; order < count; ++order) {
    for (int i = count - 1; i >= order; --i) c[i] = (c[i] - c[i - 1]) / (offsets[i] - offsets[i - order]);
  }
  return multiplied_out(std::move(c), offsets);
}

}  // namespace

Reals taylor(const exact::Expression& function, double about, int degree) {
  const double scale = about == 0 ? 1 : power_of_two(exponent_of(about));
  const int count = degree + 1 + kSparePoints;
  const std::vector<Wide> coarse = interpolate(function, about, scale * 0x1p-36, count);
  std::vector<Wide> fine = interpolate(function, about, scale * 0x1p-44, count);
  // As the nodes move together, a coefficient converges, tends to 0, or grows if f has no such derivative.
  Wide size = 0;
  for (int k = 0; k <= degree + 2; ++k) {
    const Wide term = abs(fine[k]) * pow(Wide(scale), k);
    if (abs(fine[k] - coarse[k]) <= abs(fine[k]) * 0x1p-100) {
      size = std::max(size, term);
    } else if (abs(fine[k]) < abs(coarse[k]) * 0x1p-40 || term < size * 0x1p-600) {
      fine[k] = 0;
    } else {
      fail("{} has no Taylor series about {:.9g}; give another {}, or use {}", in_quotes(function.text),
           about, option_text("about"), option_text("method", "remez"));
    }
  }
  fine.resize(degree + 1);
  Reals coefficients;
  for (const Wide& c : multiplied_out(fine, std::vector<Wide>(degree + 1, about)))
    coefficients.emplace_back(c);
  return coefficients;
}

}  // namespace ulplab::fit
