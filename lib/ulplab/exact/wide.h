#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "ulplab/exact/taylor_model.h"
#include "ulplab/number/big_float.h"

namespace ulplab::exact {

// A coefficient of the wide screen's Taylor models: an MPFR number that needs no allocation. Each operation
// rounds to nearest. The precision leaves 100 bits where terms up to the fourth power of an fp32 value
// cancel.
class Wide {
 public:
  static constexpr mpfr_prec_t kPrecision = 704;

  Wide() { mpfr_custom_init_set(value_, MPFR_ZERO_KIND, 0, kPrecision, limbs_.data()); }
  // NOLINTNEXTLINE(google-explicit-constructor): the models' formulas mix doubles and coefficients.
  Wide(double value) : Wide() { mpfr_set_d(value_, value, MPFR_RNDN); }
  Wide(const Wide& other) { *this = other; }
  ~Wide() = default;

  Wide& operator=(const Wide& other) {
    if (this == &other) return *this;
    *value_ = *other.value_;
    limbs_ = other.limbs_;
    exact_ = other.exact_;
    mpfr_custom_move(value_, limbs_.data());
    return *this;
  }

  // The result of an MPFR function.
  template <class Function, class... Operands>
  static Wide of(Function function, const Operands&... operands) {
    Wide result;
    result.exact_ = function(result.value_, operands.value_..., MPFR_RNDN) == 0 && (operands.exact_ && ...);
    return result;
  }

  // The same for a slow function, to fewer bits.
  template <class Function>
  static Wide rounded(mpfr_prec_t bits, Function function, const Wide& operand) {
    BigFloat short_operand(0, std::max<mpfr_prec_t>(mpfr_min_prec(operand.value_), MPFR_PREC_MIN));
    mpfr_set(short_operand.get(), operand.value_, MPFR_RNDN);
    BigFloat value(0, bits);
    function(value.get(), short_operand.get(), MPFR_RNDN);
    Wide result;
    mpfr_set(result.value_, value.get(), MPFR_RNDN);
    result.exact_ = false;
    return result;
  }

  // Whether no operation that led to it has rounded.
  bool is_exact() const { return exact_; }
  bool is_zero() const { return mpfr_zero_p(value_) != 0; }
  double to_double(mpfr_rnd_t mode = MPFR_RNDN) const { return mpfr_get_d(value_, mode); }

  // An upper bound on |x|.
  friend double size_of(const Wide& x) { return x.is_zero() ? 0 : std::abs(x.to_double(MPFR_RNDA)); }

  friend Wide operator-(const Wide& a) { return of(mpfr_neg, a); }
  friend Wide operator+(const Wide& a, const Wide& b) { return of(mpfr_add, a, b); }
  friend Wide operator-(const Wide& a, const Wide& b) { return of(mpfr_sub, a, b); }
  friend Wide operator*(const Wide& a, const Wide& b) { return of(mpfr_mul, a, b); }
  friend Wide operator/(const Wide& a, const Wide& b) { return of(mpfr_div, a, b); }
  friend bool operator<(const Wide& a, double b) { return mpfr_cmp_d(a.value_, b) < 0; }

 private:
  mpfr_t value_{};
  std::array<mp_limb_t, kPrecision / GMP_NUMB_BITS> limbs_{};
  bool exact_ = true;
};

// A wide model keeps the powers up to its `order`, but stores only those that it has so far. The result of an
// operation has the highest order of its operands.
template <>
struct Model<Wide> {
  std::vector<Wide> c{Wide()};
  double error = 0;
  int order = TaylorModel::kDegree;

  static Model constant(const Wide& value, double error = 0) { return {{value}, error}; }
  static Model line(const Wide& centre, double radius, int order) { return {{centre, radius}, 0, order}; }
  static Model zero(int degree, int order) { return {std::vector<Wide>(degree + 1), 0, order}; }
  static Model unknown() { return constant(0, std::numeric_limits<double>::infinity()); }

  bool known() const { return error < std::numeric_limits<double>::infinity(); }
  double radius() const;
};

}  // namespace ulplab::exact
