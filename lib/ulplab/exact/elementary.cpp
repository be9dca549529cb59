#include "ulplab/exact/elementary.h"

#include <array>
#include <numbers>

#include "ulplab/base/simd.h"
#include "ulplab/exact/oracle.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ulplab/exact/elementary.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ulplab::exact::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, kWidestVector / 2> kD;
constexpr hn::RebindToUnsigned<decltype(kD)> kU;
constexpr hn::RebindToSigned<decltype(kD)> kI;
constexpr hn::Rebind<float, decltype(kD)> kF;
using V = hn::Vec<decltype(kD)>;

// Both series have a relative error below 2^-45, or 256 ULP of a double, whether or not MulAdd is fused. So a
// result that is more than this many ULP from every 25-bit number rounds as the exact value does.
constexpr uint64_t kMargin = 512;

// Adding this to a small number leaves that number, rounded to an integer, in the low bits.
constexpr double kIntegerShift = 0x1.8p52;

HWY_INLINE V splat(double value) { return hn::Set(kD, value); }

template <size_t kCount>
HWY_INLINE V horner(V x, const std::array<double, kCount>& c) {
  V sum = splat(c[kCount - 1]);
#pragma GCC unroll 16
  for (size_t k = 2; k <= kCount; ++k) sum = hn::MulAdd(sum, x, splat(c[kCount - k]));
  return sum;
}

// e^x = 2^n e^r with |r| <= 0.347. The series' relative truncation error is below 2^-46.3, and the error of r
// below 2^-46.5. Past |x| = 110 every format overflows or underflows, and below 2^-30 only the sign matters.
HWY_INLINE V exp_series(V x) {
  constexpr auto kEven = std::to_array({1.0, 1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40320, 1.0 / 3628800});
  constexpr auto kOdd = std::to_array({1.0, 1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880, 1.0 / 39916800});
  x = hn::CopySignToAbs(hn::Min(hn::Max(hn::Abs(x), splat(0x1p-30)), splat(110)), x);
  const V shifted = hn::MulAdd(x, splat(std::numbers::log2e), splat(kIntegerShift));
  const V r = hn::NegMulAdd(shifted - splat(kIntegerShift), splat(std::numbers::ln2), x);
  const V p = hn::MulAdd(r, horner(r * r, kOdd), horner(r * r, kEven));
  return hn::BitCast(kD, hn::BitCast(kU, p) + hn::ShiftLeft<52>(hn::BitCast(kU, shifted)));
}

// x = 2^n m with m in [0.707, 1.414], and log m = 2 atanh s with s = (m - 1)/(m + 1), so |s| <= 0.172. The
// series' truncation error is below 2^-49.
HWY_INLINE V log_series(V x) {
  constexpr auto kSeries =
      std::to_array({2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17});
  const auto field = hn::ShiftRight<52>(hn::BitCast(kU, x * splat(std::numbers::sqrt2)));
  const V n = hn::BitCast(kD, field + hn::BitCast(kU, splat(kIntegerShift))) - splat(kIntegerShift + 1023);
  const V m = hn::BitCast(kD, hn::BitCast(kU, x) - hn::ShiftLeft<52>(field) + hn::BitCast(kU, splat(1)));
  const V s = (m - splat(1)) / (m + splat(1));
  return hn::MulAdd(n, splat(std::numbers::ln2), s * horner(s * s, kSeries));
}

HWY_INLINE auto too_close(V y) {
  const auto low_bits =
      hn::And(hn::BitCast(kU, y) + hn::Set(kU, kMargin), hn::Set(kU, (uint64_t{1} << 28U) - 1));
  return hn::RebindMask(kD, hn::BitCast(kI, low_bits) < hn::Set(kI, 2 * kMargin));
}

HWY_NOINLINE void ask_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), const float* x,
                           double* result) {
  for (size_t i = 0; i < hn::Lanes(kD); ++i) result[i] = odd_value(function, x[i]);
}

}  // namespace

void exp_block(const float* operands, double* result, size_t count) {
  for (size_t i = 0; i < count; i += hn::Lanes(kD)) {
    const V x = hn::PromoteTo(kD, hn::LoadU(kF, operands + i));
    const V y = exp_series(x);
    const auto regular = hn::And(hn::Abs(x) < splat(kInfinity), hn::Abs(x) > splat(0));
    const V special = hn::IfThenZeroElse(x < splat(0), x + splat(1));
    hn::StoreU(hn::IfThenElse(regular, y, special), kD, result + i);
    if (!hn::AllFalse(kD, hn::And(regular, too_close(y)))) ask_mpfr(mpfr_exp, operands + i, result + i);
  }
}

void log_block(const float* operands, double* result, size_t count) {
  for (size_t i = 0; i < count; i += hn::Lanes(kD)) {
    const V x = hn::PromoteTo(kD, hn::LoadU(kF, operands + i));
    const V y = log_series(x);
    const auto regular = hn::And(x<splat(kInfinity), x> splat(0));
    const V special =
        hn::IfThenElse(x == splat(0), splat(-kInfinity), hn::IfThenElse(x < splat(0), hn::NaN(kD), x));
    hn::StoreU(hn::IfThenElse(regular, y, special), kD, result + i);
    const auto inexact = hn::AndNot(x == splat(1), regular);
    if (!hn::AllFalse(kD, hn::And(inexact, too_close(y)))) ask_mpfr(mpfr_log, operands + i, result + i);
  }
}

}  // namespace ulplab::exact::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ulplab::exact {

HWY_EXPORT(exp_block);
HWY_EXPORT(log_block);

void roundable_exp(std::span<const float> x, double* result) {
  HWY_DYNAMIC_DISPATCH(exp_block)(x.data(), result, x.size());
}

void roundable_log(std::span<const float> x, double* result) {
  HWY_DYNAMIC_DISPATCH(log_block)(x.data(), result, x.size());
}

}  // namespace ulplab::exact
#endif
