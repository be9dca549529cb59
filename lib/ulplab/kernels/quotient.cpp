#include "ulplab/kernels/quotient.h"

#include "ulplab/fit/remez.h"
#include "ulplab/kernels/polynomial.h"

namespace ulplab::kernels {
namespace {

// The coefficients from `first` on in steps of `stride`, without the zeros at the end.
std::vector<double> terms_of(const std::vector<double>& all, size_t first, size_t stride) {
  std::vector<double> terms;
  for (size_t power = first; power < all.size(); power += stride) terms.push_back(all[power]);
  while (terms.size() > 1 && terms.back() == 0) terms.pop_back();
  return terms;
}

}  // namespace

Value Quotient::at(Value x) const {
  const Value u = odd ? x * x : x;
  const ir::Operand above = by_horner(u, top);
  if (bottom.empty()) return x * above;
  Value below = u + bottom[bottom.size() - 2];
  for (size_t k = bottom.size() - 2; k-- > 0;) below = mad(below, u, bottom[k]);
  const Value ratio = above / below;
  return x * (whole == 0 ? ratio : ratio + whole);
}

Quotient unit_slope_polynomial(const std::string& function, bool odd, double reach, int degree) {
  const int stride = odd ? 2 : 1;
  const fit::Polynomial p = fit::remez(
      {exact::parse_expression(function), odd ? 0 : -reach, reach, degree, 1 + stride, stride, {0, 1}});
  return {.top = terms_of(p.coefficients, 1, stride), .odd = odd, .error = p.max_error};
}

Quotient minimax_quotient(const std::string& function, bool odd, double reach, int count) {
  if (count == 1) return unit_slope_polynomial(function, odd, reach, 1);
  const int stride = odd ? 2 : 1;
  const fit::Rational r = fit::rational_minimax(
      {exact::parse_expression(function), odd ? 0 : -reach, reach, 1 + (count - 1) / 2 * stride, 1, stride},
      count / 2 * stride);
  Quotient q{terms_of(r.numerator, 1, stride), terms_of(r.denominator, 0, stride), 0, odd, r.max_error};
  if (q.bottom.size() == 1) return {.top = q.top, .odd = odd, .error = q.error};

  // A last coefficient of 1 saves a multiplication, and dividing out the whole part saves another.
  const double last = q.bottom.back();
  for (double& c : q.top) c /= last;
  for (double& c : q.bottom) c /= last;
  if (q.top.size() == q.bottom.size()) {
    q.whole = q.top.back();
    q.top.pop_back();
    for (size_t k = 0; k < q.top.size(); ++k) q.top[k] -= q.whole * q.bottom[k];
  }
  return q;
}

}  // namespace ulplab::kernels
