#pragma once

#include <mpfr.h>

#include <compare>

#include "ulplab/number/format.h"

namespace ulplab::inline number {

// An MPFR number with value semantics. Arithmetic is done with MPFR's own functions on get().
class BigFloat {
 public:
  BigFloat() : BigFloat(0) {}
  explicit BigFloat(double value, mpfr_prec_t precision = 53) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  BigFloat(const BigFloat& other) {
    mpfr_init2(value_, mpfr_get_prec(other.value_));
    mpfr_set(value_, other.value_, MPFR_RNDN);
  }
  BigFloat(BigFloat&& other) noexcept : value_{*other.value_}, owner_(other.owner_) { other.owner_ = false; }
  BigFloat& operator=(BigFloat other) noexcept {
    std::swap(*value_, *other.value_);
    std::swap(owner_, other.owner_);
    return *this;
  }
  ~BigFloat() {
    if (owner_) mpfr_clear(value_);
  }

  mpfr_ptr get() { return value_; }
  mpfr_srcptr get() const { return value_; }

  double to_double(mpfr_rnd_t mode = MPFR_RNDN) const { return mpfr_get_d(value_, mode); }

  // The double that rounds like this value in every format: see round_to. With `side` +1 or -1 it stands
  // for a number just above or just below this value.
  double odd_double(int side = 0) const;

  BigFloat operator-() const {
    BigFloat result(*this);
    mpfr_neg(result.value_, value_, MPFR_RNDN);
    return result;
  }

  bool operator==(const BigFloat& other) const { return mpfr_equal_p(value_, other.value_) != 0; }
  bool operator==(double other) const { return (*this <=> other) == 0; }
  std::partial_ordering operator<=>(const BigFloat& other) const {
    if (mpfr_unordered_p(value_, other.value_) != 0) return std::partial_ordering::unordered;
    return mpfr_cmp(value_, other.value_) <=> 0;
  }
  std::partial_ordering operator<=>(double other) const {
    if (mpfr_nan_p(value_) != 0) return std::partial_ordering::unordered;
    return (other == 0 ? mpfr_sgn(value_) : mpfr_cmp_d(value_, other)) <=> 0;
  }

  friend bool isnan(const BigFloat& x) { return mpfr_nan_p(x.value_) != 0; }
  friend bool isinf(const BigFloat& x) { return mpfr_inf_p(x.value_) != 0; }
  friend bool signbit(const BigFloat& x) { return mpfr_signbit(x.value_) != 0; }
  friend BigFloat abs(const BigFloat& x) { return signbit(x) ? -x : x; }

 private:
  mpfr_t value_{};
  bool owner_ = true;
};

}  // namespace ulplab::inline number
