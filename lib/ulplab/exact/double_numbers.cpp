#include "ulplab/exact/double_numbers.h"

#include "ulplab/exact/mpfr_numbers.h"
#include "ulplab/exact/special_functions.h"
#include "ulplab/number/format.h"

namespace ulplab::exact {
namespace {

// At zeros, infinities and the ends of a domain, a function gives one of these exactly or a multiple of pi.
bool is_limit(double y) { return !std::isfinite(y) || y == 0 || std::abs(y) == 1 || y == 2; }

Interval<double> special_at(const RealFunction& f, double x) {
  if (f.special->far_out != nullptr) {
    if (const Interval<double> bounds = f.special->far_out(x); !bounds.is_unknown()) return bounds;
  }
  const Interval<BigFloat> bounds = MpfrNumbers{53}.call(f, BigFloat(x));
  return {bounds.lo.to_double(MPFR_RNDD), bounds.hi.to_double(MPFR_RNDU)};
}

}  // namespace

// The C library may take a step for each bit between the two exponents. This takes up to 63 bits at a time.
Interval<double> DoubleNumbers::fmod(double a, double b) {
  if (!std::isnormal(a) || !moderate(b) || std::abs(a) <= std::abs(b)) return I::point(std::fmod(a, b));
  // |x| as an odd integer and the exponent of its last bit
  const auto parts = [](double x) {
    const uint64_t digits = std::bit_cast<uint64_t>(x) % (uint64_t{1} << 52U) + (uint64_t{1} << 52U);
    const int zeros = std::countr_zero(digits);
    return std::pair{digits >> zeros, exponent_of(x) - 52 + zeros};
  };
  auto [rest, exponent] = parts(a);
  const auto [divisor, last] = parts(b);
  if (exponent < last) {
    rest %= divisor << (last - exponent);
  } else {
    const int room = std::countl_zero(divisor);
    for (rest %= divisor; exponent > last; exponent -= std::min(room, exponent - last))
      rest = (rest << std::min(room, exponent - last)) % divisor;
  }
  return I::point(std::copysign(static_cast<double>(rest) * power_of_two(exponent), a));
}

Interval<double> DoubleNumbers::call(const RealFunction& f, double x) {
  if (f.special != nullptr) return special_at(f, x);
  if (f.shape == Shape::stairs) return I::point(f.in_doubles(x));
  if (!(x >= f.domain.lo && x <= f.domain.hi)) return I::point(std::numeric_limits<double>::quiet_NaN());
  const double y = f.in_doubles(x);
  const bool landmark = x == 0 || x == f.anchor_x || x == f.domain.lo || x == f.domain.hi ||
                        (f.half_turns && (std::abs(x) > 0x1p52 || 4 * x == std::floor(4 * x)));
  if (landmark && is_limit(y)) return I::point(y);
  if (f.mpfr == mpfr_sqrt && moderate(x)) return beside(y, std::fma(-y, y, x));
  I result = widened(y);
  result = {std::max(result.lo, f.range.lo), std::min(result.hi, f.range.hi)};
  if (f.shape == Shape::increasing || f.shape == Shape::decreasing) {
    if ((x > f.anchor_x) == (f.shape == Shape::increasing)) {
      result.lo = std::max(result.lo, f.anchor_y);
    } else {
      result.hi = std::min(result.hi, f.anchor_y);
    }
  }
  return result;
}

Interval<double> DoubleNumbers::call2(const RealFunction2& f, double x, double y) {
  const double z = f.in_doubles(x, y);
  if (std::isnan(z)) return I::point(z);
  const bool power = f.mpfr == mpfr_pow;
  if (!regular(x) || !regular(y) || (power && x == 1))
    return !regular(z) || (power && z == 1) ? I::point(z) : widened(z);
  I result = widened(z);
  if (power && x > 0) {
    if ((x > 1) == (y > 0)) {
      result.lo = std::max(result.lo, 1.0);
    } else {
      result.hi = std::min(result.hi, 1.0);
    }
  }
  return result;
}

Interval<double> DoubleNumbers::literal(const std::string& text) {
  BigFloat lo;
  BigFloat hi;
  mpfr_strtofr(lo.get(), text.c_str(), nullptr, 0, MPFR_RNDD);
  mpfr_strtofr(hi.get(), text.c_str(), nullptr, 0, MPFR_RNDU);
  return {lo.to_double(MPFR_RNDD), hi.to_double(MPFR_RNDU)};
}

}  // namespace ulplab::exact
