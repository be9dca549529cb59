#pragma once

#include "ulplab/exact/oracle.h"

namespace ulplab::exact {

// While it lives, MPFR has its widest exponent range on this thread.
class WideExponents {
 public:
  WideExponents() {
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
  }
  ~WideExponents() {
    mpfr_set_emin(emin_);
    mpfr_set_emax(emax_);
  }
  WideExponents(const WideExponents&) = delete;
  WideExponents& operator=(const WideExponents&) = delete;

 private:
  mpfr_exp_t emin_ = mpfr_get_emin();
  mpfr_exp_t emax_ = mpfr_get_emax();
};

// The oracle's arithmetic: MPFR at one precision.
struct MpfrNumbers {
  using Number = BigFloat;
  using I = Interval<BigFloat>;

  mpfr_prec_t precision;

  // This rounds up and not down, so that x - x is +0, as it is when rounding to nearest.
  template <class Function, class... Operands>
  I bound(Function function, Operands... operands) const {
    BigFloat hi(0, precision);
    const int ternary = function(hi.get(), operands..., MPFR_RNDU);
    BigFloat lo = hi;
    if (ternary != 0) mpfr_nextbelow(lo.get());
    return {std::move(lo), std::move(hi)};
  }

  I add(const BigFloat& a, const BigFloat& b) const { return bound(mpfr_add, a.get(), b.get()); }
  I multiply(const BigFloat& a, const BigFloat& b) const { return bound(mpfr_mul, a.get(), b.get()); }
  I divide(const BigFloat& a, const BigFloat& b) const { return bound(mpfr_div, a.get(), b.get()); }
  I fmod(const BigFloat& a, const BigFloat& b) const {
    const bool huge = mpfr_regular_p(a.get()) != 0 && mpfr_get_exp(a.get()) > kLastPrecision;
    return huge ? I::point(a) : bound(mpfr_fmod, a.get(), b.get());
  }
  I call(const RealFunction& f, const BigFloat& x) const {
    // To reduce a huge argument, MPFR would compute about as many bits of pi as the argument's exponent.
    const bool periodic = f.shape == Shape::wave || f.shape == Shape::branches || f.shape == Shape::other;
    if (periodic && mpfr_regular_p(x.get()) != 0 && mpfr_get_exp(x.get()) > kLastPrecision)
      return I::unknown();
    return bound(f.mpfr, x.get());
  }
  I call2(const RealFunction2& f, const BigFloat& x, const BigFloat& y) const {
    return bound(f.mpfr, x.get(), y.get());
  }
  I literal(const std::string& text) const { return bound(mpfr_strtofr, text.c_str(), nullptr, 0); }
  static bool holds_integer(const I& open) {
    BigFloat next = open.lo;
    mpfr_floor(next.get(), next.get());
    mpfr_add_ui(next.get(), next.get(), 1, MPFR_RNDD);
    return next < open.hi;
  }
  I pi() const { return bound(mpfr_const_pi); }
};

}  // namespace ulplab::exact
