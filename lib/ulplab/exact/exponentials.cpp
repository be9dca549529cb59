// The exponential, the logarithm, and the functions that are made of them. See double_functions.h.

#include <numbers>

#include "ulplab/exact/double_double.h"
#include "ulplab/exact/double_functions.h"

namespace ulplab::exact::doubles {
namespace {

struct Logarithms {
  static constexpr int kFirst = 96;

  DoubleDouble ln2 = DoubleDouble::of(53, mpfr_log, 2.0);
  DoubleDouble ln10 = DoubleDouble::of(53, mpfr_log, 10.0);
  DoubleDouble short_ln2 = DoubleDouble::of(35, mpfr_log, 2.0);  // its multiples up to 2^18 are exact
  DoubleDouble log2e = over_log(2);
  DoubleDouble log10e = over_log(10);
  std::array<DoubleDouble, 97> of_node;  // log(j / 128) from j = kFirst

  Logarithms() {
    for (int j = 0; j < std::ssize(of_node); ++j)
      of_node.at(j) = DoubleDouble::of(53, mpfr_log, (j + kFirst) / 128.0);
  }

  static DoubleDouble over_log(double base) {
    const auto inverse = [](mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t mode) {
      mpfr_log(result, x, mode);
      mpfr_ui_div(result, 1, result, mode);
    };
    return DoubleDouble::of(53, inverse, base);
  }
};

const Logarithms& logarithms() {
  static const Logarithms all;
  return all;
}

// e^x is 2^power times `value`.
struct Exponential {
  int power;
  DoubleDouble value;
};

// For |x| up to 800, x = (64 k + j) log(2) / 64 + r with |r| < 0.0055, and e^x = 2^k 2^(j/64) e^r. The first
// difference in r is exact. The series of e^r - 1 leaves out 0.1 u of it and rounds by 3.5 u, which is 0.02 u
// of the value.
Exponential exponential(DoubleDouble x) {
  static const auto ln2 = DoubleDouble::of(35, mpfr_log, 2.0);
  static const auto powers = [] {
    std::array<DoubleDouble, 64> all;
    for (int j = 0; j < 64; ++j) all.at(j) = DoubleDouble::of(53, mpfr_exp2, j / 64.0);
    return all;
  }();
  const double n = nearest_whole(x.hi * (64 * std::numbers::log2e));
  const double r = (x.hi - n * (ln2.hi / 64)) + (x.lo - n * (ln2.lo / 64));
  const double series =
      r + r * r * polynomial(r, std::array{1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720});
  const DoubleDouble node = powers[static_cast<int>(n) & 63];
  return {static_cast<int>(n) >> 6, {node.hi, node.lo + node.hi * series}};
}

// e^x 2^scale, within 1.1 u.
double exp_of(DoubleDouble x, int scale = 0) {
  if (!(std::abs(x.hi) < 800)) return x.hi < 0 ? 0 : x.hi + kInfinity;
  const auto [power, value] = exponential(x);
  return value.rounded() * power_of_two(power / 2) * power_of_two(power - power / 2 + scale);
}

// x = 2^k m with m in [0.75, 1.5), c is the multiple of 1/128 nearest to m, and log(m / c) = 2 atanh(s) with
// s = (m - c) / (m + c), so |s| < 0.0027. The terms after the first are below 2^-18 of it, and all else is
// kept to two doubles. The relative error is below 2^-67.
DoubleDouble logarithm(double x) {
  if (!(x > 0 && x < kInfinity)) return {x == 0 ? -kInfinity : x < 0 ? kNan : x};
  const Logarithms& known = logarithms();
  const int lift = x < 0x1p-1000 ? 100 : x > 0x1p1000 ? -100 : 0;
  x *= power_of_two(lift);
  const int exponent = exponent_of(x * 1.3333333333333333);
  const double m = x * power_of_two(-exponent);
  const double node = nearest_whole(m * 128);
  const double top = m - node / 128;
  const auto [bottom, bottom_rest] = two_sum(m, node / 128);
  const double s = top / bottom;
  const double s_rest = (std::fma(-s, bottom, top) - s * bottom_rest) / bottom;
  const double series = s * s * s * polynomial(s * s, std::array{2.0 / 3, 2.0 / 5, 2.0 / 7});
  const DoubleDouble of_node = known.of_node[static_cast<int>(node) - Logarithms::kFirst];
  const double k = exponent - lift;
  const auto [base, base_rest] = two_sum(k * known.short_ln2.hi, of_node.hi);
  const auto [sum, sum_rest] = two_sum(base, 2 * s);
  const auto [hi, lo] =
      two_sum(sum, (k * known.short_ln2.lo + of_node.lo + base_rest + sum_rest) + (2 * s_rest + series));
  return {hi, lo};
}

double scaled_logarithm(double x, DoubleDouble factor) {
  const DoubleDouble natural = logarithm(x);
  return std::isfinite(natural.hi) ? (natural * factor).rounded() : natural.hi;
}

// e^(x^2) erfc(x) for x from 0 to 8, within 8 u. It is y in y' = 2 x y - 2 / sqrt(pi), which gives its series
// about the nearest multiple of 1/8. Coefficient k is below 1.1 / gamma(k/2 + 1) of y, so 12 leave out 0.1 u.
// Over half a step, the equation enlarges the roundings in the first two by a factor of e at most.
double scaled_erfc(double x) {
  static const auto series = [] {
    const auto value = [](mpfr_ptr result, mpfr_srcptr at, mpfr_rnd_t mode) {
      BigFloat factor(0, 128);
      mpfr_sqr(factor.get(), at, mode);
      mpfr_exp(factor.get(), factor.get(), mode);
      mpfr_erfc(result, at, mode);
      mpfr_mul(result, result, factor.get(), mode);
    };
    std::array<std::array<double, 12>, 65> all{};
    for (int j = 0; j < std::ssize(all); ++j) {
      const double c = j / 8.0;
      std::array<double, 12>& a = all.at(j);
      a[0] = DoubleDouble::of(53, value, c).hi;
      a[1] = std::fma(2 * c, a[0], -2 * std::numbers::inv_sqrtpi);
      for (int k = 1; k < 11; ++k) a.at(k + 1) = 2 * (c * a.at(k) + a.at(k - 1)) / (k + 1);
    }
    return all;
  }();
  const double node = nearest_whole(x * 8);
  return polynomial(x - node / 8, series[static_cast<size_t>(node)]);
}

}  // namespace

double from_mpfr(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t), double x) {
  BigFloat value;
  function(value.get(), BigFloat(x).get(), MPFR_RNDN);
  return value.to_double();
}

// These six are within 1.1 u.
double exp(double x) { return exp_of({x}); }
double exp2(double x) { return exp_of(DoubleDouble{x} * logarithms().ln2); }
double exp10(double x) { return exp_of(DoubleDouble{x} * logarithms().ln10); }
double log(double x) { return logarithm(x).hi; }
double log2(double x) { return scaled_logarithm(x, logarithms().log2e); }
double log10(double x) { return scaled_logarithm(x, logarithms().log10e); }

// Near 0 the 1 cancels exactly, and the result is at least as large as the series: 7 u.
double expm1(double x) {
  if (!(std::abs(x) < 36) || x == 0) return x == 0 ? x : exp(x) - 1;
  const auto [power, value] = exponential({x});
  return (value.hi * power_of_two(power) - 1) + value.lo * power_of_two(power);
}

// What 1 + x rounds away is added to first order: 2.1 u.
double log1p(double x) {
  if (std::abs(x) < 0x1p-30) return x - x * x / 2;
  const auto [sum, rest] = two_sum(1, x);
  const DoubleDouble value = logarithm(sum);
  return std::isfinite(value.hi) ? value.hi + (value.lo + rest / sum) : value.hi;
}

// The exponent is below 800 and within 2^-67 of itself, which adds 0.1 u to the exponential's 1.1.
double pow(double x, double y) {
  if (x == 1 || y == 0) return 1;
  const bool whole = std::floor(y) == y;
  if (std::isnan(y) || (x < 0 && x > -kInfinity && !whole)) return kNan;
  const double size = std::abs(x) == 1 ? 1 : exp_of(logarithm(std::abs(x)) * DoubleDouble{y});
  return whole && std::floor(y / 2) != y / 2 ? std::copysign(size, x) : size;
}

// 1.2 u, as for pow.
double cbrt(double x) {
  constexpr DoubleDouble kThird{1.0 / 3, 0x1p-54 / 3};
  return std::copysign(exp_of(logarithm(std::abs(x)) * kThird), x);
}

// With E = e^|x| - 1, no sum in these three cancels: 10 u, 3.2 u and 9 u.
double sinh(double x) {
  if (!(std::abs(x) < 36)) return std::copysign(exp_of({std::abs(x)}, -1), x);
  const double e = expm1(std::abs(x));
  return std::copysign(e + e / (e + 1), x) / 2;
}

double cosh(double x) {
  const double half = exp_of({std::abs(x)}, -1);
  return half + 0.25 / half;
}

double tanh(double x) {
  const double e = expm1(2 * std::min(std::abs(x), 20.0));
  return std::copysign(e / (e + 2), x);
}

// No sum in these three cancels, so log1p's argument is within 6 u, and log1p does not enlarge that: 8.1 u.
// Past 2^28, log(2 x) leaves out less than 2^-58.
double asinh(double x) {
  const double a = std::abs(x);
  return std::copysign(
      a < 0x1p28 ? log1p(a + a * a / (1 + std::sqrt(1 + a * a))) : log(a) + std::numbers::ln2, x);
}

double acosh(double x) {
  if (!(x >= 1)) return kNan;
  return x < 0x1p28 ? log1p((x - 1) + std::sqrt((x - 1) * (x + 1))) : log(x) + std::numbers::ln2;
}

double atanh(double x) { return std::copysign(log1p(2 * std::abs(x) / (1 - std::abs(x))) / 2, x); }

// From 8 on, the asymptotic series is within its first missing term, which is below 0.1 u: 10.1 u.
double erfc(double x) {
  if (x < 0) return 2 - erfc(-x);
  if (!(x < 28)) return std::isnan(x) ? x : 0;
  const double gaussian = exp_of(DoubleDouble{-x} * DoubleDouble{x});
  if (x < 8) return gaussian * scaled_erfc(x);
  double series = 1;
  const double step = -0.5 / (x * x);
  for (int n = 17; n > 0; --n) series = 1 + (2 * n - 1) * step * series;
  return gaussian * (series * std::numbers::inv_sqrtpi / x);
}

// Below 1/2, twelve terms of the series leave out 0.1 u and round by 4 u. Above, erfc is less than erf: 11 u.
double erf(double x) {
  if (!(std::abs(x) < 0.5)) return std::copysign(1 - erfc(std::abs(x)), x);
  constexpr auto kSeries = [] {
    std::array<double, 12> c{};
    double factorial = 1;
    for (int n = 0; n < 12; factorial *= -(++n))
      c.at(n) = 2 * std::numbers::inv_sqrtpi / (factorial * (2 * n + 1));
    return c;
  }();
  return x * polynomial(x * x, kSeries);
}

}  // namespace ulplab::exact::doubles
