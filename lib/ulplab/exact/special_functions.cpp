#include "ulplab/exact/special_functions.h"

#include <numbers>

#include "ulplab/exact/double_double.h"
#include "ulplab/exact/taylor_arithmetic.h"

namespace ulplab::exact {
namespace {

using std::numbers::pi;
using Enclosure = Interval<double>;

constexpr double kFactorial7 = 5040;

double seventh_power(double x) { return x * x * x * x * x * x * x; }

Enclosure give_or_take(double value, double error) { return {value - error, value + error}; }

// The gamma family has poles at 0, -1, -2, ... This is the distance to the nearest, or 0 if one is inside.
double pole_distance(double lo, double hi) {
  if (lo > 0) return lo;
  return std::floor(lo) == std::floor(hi) ? std::min(lo - std::floor(lo), std::floor(lo) + 1 - hi) : 0;
}

// Below this, lgamma and digamma come from their reflections.
constexpr double kFarBelow = -40;

// Derivative n of lgamma is (n - 1)! times the sum of (x + k)^-n over the poles. On each side of x, that sum
// is at most its first term plus an integral.
Steepness lgamma_bound(double lo, double hi) {
  const double distance = pole_distance(lo, hi);
  return {2 * 720 * (1 + distance / 6), hi < kFarBelow ? 0 : distance};
}

Steepness digamma_bound(double lo, double hi) {
  const auto [size, distance] = lgamma_bound(lo, hi);
  return {7 * size / distance, distance};
}

// Cauchy's estimate. Off the real line |gamma| is smaller than on it, and between two poles it is convex.
Steepness gamma_bound(double lo, double hi) {
  const double reach = std::min(0.75 * pole_distance(lo, hi), 4.0);
  if (reach == 0 || lo < -200) return {};
  const auto size = [](double x) { return std::abs(doubles::from_mpfr(mpfr_gamma, x)) + 0x1p-1000; };
  return {kFactorial7 * std::max(size(lo - reach), size(hi + reach)), reach};
}

// Cauchy's estimate, with |zeta - 1| from its series, from the Euler-Maclaurin formula, or from its
// reflection.
Steepness zeta_bound(double lo, double hi) {
  if (lo > 1) return {kFactorial7 / ((lo - 1) / 2), (lo - 1) / 2};
  const double reach = std::min(0.25, (1 - hi) / 2);
  if (lo > -0.6 && hi < 1) return {kFactorial7 * (1 / reach + 2), reach};
  if (hi > -0.5 || lo < -160) return {};
  const auto size = [](double s) {
    return 2 * doubles::pow(2 * pi, s) * doubles::from_mpfr(mpfr_gamma, 1 - s);
  };
  return {kFactorial7 * std::max(size(lo - reach), size(hi + reach)), reach};
}

// These two are Leibniz's rule on the slopes, e^x / x and -log|1 - x| / x.
Steepness eint_bound(double lo, double hi) {
  const double least = std::max(lo, -hi);
  return {(doubles::exp(hi) + 0x1p-1000) / (least + 6), least > 0 ? least / (least + 6) : 0};
}

Steepness li2_bound(double lo, double hi) {
  const double distance = std::max(lo - 1, 1 - hi);
  return {720 * (2.5 + std::abs(doubles::log(distance))), distance};
}

// Beyond this, the Bessel functions come from Hankel's series.
constexpr double kManyWaves = 1024;

// A derivative of a Bessel function is a mean of those of nearby orders. Every J is at most 1.
Steepness j_bound(double lo, double hi) { return {1, std::max(lo, -hi) > kManyWaves ? 0.0 : 1.0}; }

// Y0 and Y1 are below 1 + 1/x, and by the recurrence, order m + 1 is at most 1 + 2m/x times those before it.
template <int kOrder>
Steepness y_bound(double lo, double /*hi*/) {
  if (lo <= 0 || lo > kManyWaves) return {};
  double size = (lo + 1) * (kOrder == 0 ? 1 : 1 + 14 / lo);
  for (int m = 1; m < 7; ++m) size *= lo + 2 * m;
  return {size, lo};
}

// Hankel's P and Q, each to three terms, give the size and the phase. Each is within its first missing term,
// which is below 2^-56 of it.
template <int kOrder, bool kSecondKind>
Enclosure bessel(double x) {
  const double size = std::abs(x);
  if (!(size > kManyWaves && size < 0x1p500) || (kSecondKind && x < 0)) return Enclosure::unknown();
  std::array<double, 6> terms{1};
  for (int k = 1; k < 6; ++k) {
    const double factor = (4 * kOrder * kOrder - (2 * k - 1) * (2 * k - 1)) / (8.0 * k);
    terms.at(k) = size < 0x1p100 || k == 1 ? terms.at(k - 1) * (factor * (1 / size)) : 0;
  }
  const double p = terms[0] - terms[2] + terms[4];
  const double q = terms[1] - terms[3] + terms[5];
  const double t = q / p;
  const double phase = t - t * t * t * (1.0 / 3 - t * t / 5);
  const double height = std::sqrt((p * p + q * q) * (2 / pi) / size) * (x < 0 && kOrder == 1 ? -1 : 1);
  const double wave = doubles::sin_beyond(size, (kSecondKind ? -1 : 1) - 2 * kOrder, phase);
  return give_or_take(height * wave,
                      std::abs(height) * ((std::abs(wave) + std::abs(phase)) * 0x1p-48 + 0x1p-67));
}

bool is_far_below(double x, double limit) { return x < limit && x != std::floor(x); }

// The reflection, with Stirling's series to four terms. They leave out less than 2^-58.
Enclosure lgamma_far_out(double x) {
  if (!is_far_below(x, kFarBelow)) return Enclosure::unknown();
  const double a = -x;
  const double product = (a + 0.5) * doubles::log(a);
  const double series =
      polynomial(1 / (a * a), std::array{1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680}) / a;
  const double wave = doubles::log(std::sqrt(pi / 2) / std::abs(doubles::sinpi(x)));
  return give_or_take(wave - series - (product - a), product * 0x1p-50);
}

Enclosure lngamma_far_out(double x) {
  const bool is_negative = is_far_below(x, kFarBelow) && doubles::sinpi(x) < 0;
  return is_negative ? Enclosure::point(kNan) : lgamma_far_out(x);
}

// The same for digamma, whose four terms leave out less than 2^-60.
Enclosure digamma_far_out(double x) {
  if (!is_far_below(x, kFarBelow)) return Enclosure::unknown();
  const double w = 1 / (x * x);
  const double smooth =
      doubles::log(-x) +
      (w * polynomial(w, std::array{-1.0 / 12, 1.0 / 120, -1.0 / 252, 1.0 / 240}) - 0.5 / x);
  const double wave = pi / doubles::tanpi(x);
  return give_or_take(smooth - wave, smooth * 0x1p-51 + std::abs(wave) * 0x1.2p-49);
}

// These two are far below and far above every format, with the sign of a sine.
Enclosure gamma_far_out(double x) {
  constexpr Enclosure kTiny{0, 0x1p-1000};
  return !is_far_below(x, -200) ? Enclosure::unknown() : doubles::sinpi(x) < 0 ? -kTiny : kTiny;
}

Enclosure zeta_far_out(double x) {
  constexpr Enclosure kHuge{0x1p400, kInfinity};
  return !is_far_below(x / 2, -80) ? Enclosure::unknown() : doubles::sinpi(x / 2) < 0 ? -kHuge : kHuge;
}

constexpr Extent kAboveZero{0, kInfinity};
constexpr Extent kAfterTheDip{1.5, kInfinity};
constexpr Extent kBeforeTheDip{0, 1.4};

}  // namespace

namespace special {
// clang-format off
const Special kGamma{gamma_bound, gamma_far_out, {kAfterTheDip, kNowhere}, {kBeforeTheDip, {-0.5, 0}}, true};
const Special kLgamma{lgamma_bound, lgamma_far_out, {kAfterTheDip, {-0.5, 0}}, {kBeforeTheDip, kNowhere}, true};
const Special kLngamma{lgamma_bound, lngamma_far_out, {kAfterTheDip, {-1, 0}}, {kBeforeTheDip, kNowhere}, true};
const Special kDigamma{digamma_bound, digamma_far_out, {kAboveZero, kNowhere}, {kNowhere, kNowhere}, true};
const Special kZeta{zeta_bound, zeta_far_out, {kNowhere, kNowhere}, {Extent{1, kInfinity}, {-2, 1}}, true};
const Special kEint{eint_bound, nullptr, {kAboveZero, kNowhere}, {Extent{-kInfinity, 0}, kNowhere}};
const Special kLi2{li2_bound, nullptr, {Extent{-kInfinity, 2}, kNowhere}, {Extent{2, kInfinity}, kNowhere}};
const Special kJ0{j_bound, bessel<0, false>, {Extent{-3, 0}, kNowhere}, {Extent{0, 3}, kNowhere}};
const Special kJ1{j_bound, bessel<1, false>, {Extent{-1, 1}, kNowhere}};
const Special kY0{y_bound<0>, bessel<0, true>};
const Special kY1{y_bound<1>, bessel<1, true>};
// clang-format on
}  // namespace special

template <class T>
Model<T> interpolated(const RealFunction& f, const Model<T>& u) {
  // They are near Chebyshev's. The product of t's distances from them stays below kSpread, and an error in
  // the values grows by less than 3.
  constexpr std::array<double, kDegree + 1> kPoints = {0,        0.4375,  -0.4375, 0.78125,
                                                       -0.78125, 0.96875, -0.96875};
  constexpr double kSpread = 0.02;
  constexpr mpfr_prec_t kBits = kIsWide<T> ? 256 : 64;
  const Wide centre = u.c[0];
  const double radius = std::max(u.radius(), size_of(centre) * 0x1p-100);
  const auto [size, scale] = f.special->seventh_derivative((centre - radius).to_double(MPFR_RNDD),
                                                           (centre + radius).to_double(MPFR_RNDU));
  const double truncation = size * kSpread / kFactorial7 * seventh_power(radius / scale);
  if (!(scale > 0) || !std::isfinite(truncation)) return Model<T>::unknown();

  std::array<Wide, kDegree + 1> c;
  double largest = 0;
  for (size_t k = 0; k < c.size(); ++k) {
    c.at(k) = Wide::rounded(kBits, f.mpfr, centre + Wide(radius) * kPoints.at(k));
    largest = std::max(largest, size_of(c.at(k)));
    // A model with fewer digits than an fp32 serves nothing.
    if (!(truncation < largest * 0x1p-20 + 0x1p-170) || !std::isfinite(size_of(c.at(k))))
      return Model<T>::unknown();
  }
  // Newton's divided differences, and then the powers of t.
  for (int order = 1; order <= kDegree; ++order) {
    for (int k = kDegree; k >= order; --k)
      c.at(k) = (c.at(k) - c.at(k - 1)) / (kPoints.at(k) - kPoints.at(k - order));
  }
  for (int order = kDegree - 1; order > 0; --order) {
    for (int k = order; k < kDegree; ++k) c.at(k) = c.at(k) - c.at(k + 1) * kPoints.at(order);
  }
  Model<T> series = Model<T>::zero(kDegree, u.order);
  std::ranges::transform(c, series.c.begin(), coefficient_of<T>);
  series.error = padded(truncation + largest * power_of_two(2 - kBits) + size_from(series, 0) * kRoundoff<T>);
  return compose(series, u, radius);
}

template TaylorModel interpolated(const RealFunction&, const TaylorModel&);
template WideModel interpolated(const RealFunction&, const WideModel&);

}  // namespace ulplab::exact
