// The circular functions and their inverses. See double_functions.h.

#include <numbers>
#include <vector>

#include "ulplab/exact/double_double.h"
#include "ulplab/exact/double_functions.h"

namespace ulplab::exact::doubles {
namespace {

using std::numbers::pi;

__extension__ using Turn = unsigned __int128;  // a fraction of a turn, in units of 2^-128

constexpr int kNodes = 1024;  // in a turn
constexpr int kQuarter = kNodes / 4;

constexpr double kNearZero = pi * 0x1p-18;

// `node` steps round the circle, and then `rest` radians, which is at most half a step.
struct Angle {
  int node;
  double rest;
};

struct Circle {
  static constexpr int kLeastExponent = -9;

  std::array<double, kNodes> sines{};
  // By the exponent of a double: the fraction of a turn that its last bit is, rounded down.
  std::array<Turn, 1024 - kLeastExponent> last_bits{};

  double sine_at(int node, int quarters) const { return sines[(node + quarters * kQuarter) & (kNodes - 1)]; }
  bool reduces(double x) const {
    return static_cast<size_t>(exponent_of(x) - kLeastExponent) < last_bits.size();
  }

  Circle() {
    for (int j = 0; j <= kQuarter; ++j) {
      sines.at(j) = sines.at(2 * kQuarter - j) = from_mpfr(mpfr_sinpi, 2.0 * j / kNodes);
      if (j > 0) sines.at(kNodes - j) = sines.at(2 * kQuarter + j) = -sines.at(j);
    }
    // Each doubling moves the next bit of 1 / (2 pi) before the point.
    BigFloat fraction(0, 1300);
    mpfr_const_pi(fraction.get(), MPFR_RNDN);
    mpfr_d_div(fraction.get(), 0.5, fraction.get(), MPFR_RNDN);
    Turn window = 0;
    for (int exponent = 52 - 128 + 1; exponent < 1024; ++exponent) {
      mpfr_mul_2ui(fraction.get(), fraction.get(), 1, MPFR_RNDN);
      window = window << 1U | (fraction >= 1.0 ? 1 : 0);
      mpfr_frac(fraction.get(), fraction.get(), MPFR_RNDN);
      if (exponent >= kLeastExponent) last_bits.at(exponent - kLeastExponent) = window;
    }
  }
};

const Circle& circle() {
  static const Circle all;
  return all;
}

// The sine at `rest` beyond a node, where `rest` is within 3.6 u. The series leave out 0.02 u.
// The worst angle is half a step from a zero, where the node's sine is twice the result: 10.6 u. Where the
// result is above 0.7, it is within 2.3 u.
double sine(double at_node, double slope, double rest) {
  const double square = rest * rest;
  const double sin = rest + rest * square * polynomial(square, std::array{-1.0 / 6, 1.0 / 120});
  const double cos_less_1 = square * polynomial(square, std::array{-1.0 / 2, 1.0 / 24});
  return at_node + (at_node * cos_less_1 + slope * sin);
}

double sine(const Circle& known, Angle angle, int quarters) {
  return sine(known.sine_at(angle.node, quarters), known.sine_at(angle.node, quarters + 1), angle.rest);
}

// |x|'s fraction of a turn, to 2^-75. The circle must reduce x.
Turn turn_of(const Circle& known, double x) {
  const uint64_t digits = std::bit_cast<uint64_t>(x) % (uint64_t{1} << 52U) + (uint64_t{1} << 52U);
  return digits * known.last_bits[exponent_of(x) - Circle::kLeastExponent];
}

// It keeps 2^-74 of a turn.
Angle angle_of(Turn turn) {
  const auto high = static_cast<uint64_t>(turn >> 64U);
  const auto rest = static_cast<int64_t>(high * kNodes + (static_cast<uint64_t>(turn) >> 54U));
  return {static_cast<int>((high + (uint64_t{1} << 53U)) >> 54U), static_cast<double>(rest) * (pi * 0x1p-73)};
}

// sin(x + quarters pi/2). What the reduction loses is 0.6 u of a rest above 2^-19 turns. MPFR takes the few
// inputs that are nearer to a zero.
template <int kQuarters>
double circular(double x) {
  const Circle& known = circle();
  if (!known.reduces(x))
    return !std::isfinite(x) ? kNan : x == 0 && kQuarters == 0 ? x : sine(known, {0, x}, kQuarters);
  const Angle angle = angle_of(turn_of(known, x));
  const double value = sine(known, angle, kQuarters);
  if (std::abs(value) < kNearZero) return from_mpfr(kQuarters == 0 ? mpfr_sin : mpfr_cos, x);
  return kQuarters == 0 && x < 0 ? -value : value;
}

// The same for many inputs. Short loops keep far more of a processor busy than one long chain does.
template <int kQuarters>
void circular_of_each(std::span<const double> x, double* y) {
  constexpr size_t kBlock = 64;
  // An input that the circle does not reduce stands at a zero, and so gets a second look.
  constexpr Turn kZero = Turn{kQuarters} << 126U;
  const Circle& known = circle();
  std::array<double, kBlock> at_node;
  std::array<double, kBlock> slope;
  for (; !x.empty(); x = x.subspan(std::min(kBlock, x.size())), y += kBlock) {
    const size_t count = std::min(kBlock, x.size());
    for (size_t i = 0; i < count; ++i) {
      const Angle angle = angle_of(known.reduces(x[i]) ? turn_of(known, x[i]) : kZero);
      const int quarters = kQuarters == 0 && std::signbit(x[i]) ? 2 : kQuarters;
      at_node[i] = known.sine_at(angle.node, quarters);
      slope[i] = known.sine_at(angle.node, quarters + 1);
      y[i] = angle.rest;
    }
    // The sign bit of a difference shows a value that is near zero, with no branch.
    uint64_t near_zero = 0;
    for (size_t i = 0; i < count; ++i) {
      y[i] = sine(at_node[i], slope[i], y[i]);
      near_zero |= std::bit_cast<uint64_t>(std::abs(y[i]) - kNearZero);
    }
    for (size_t i = 0; i < count && near_zero >> 63U != 0; ++i) {
      if (std::abs(y[i]) < kNearZero) y[i] = circular<kQuarters>(x[i]);
    }
  }
}

// sin(pi x + quarters pi/2), with +0 at its zeros. All but the product with pi is exact.
double in_half_turns(double x, int quarters) {
  if (!std::isfinite(x)) return kNan;
  const double steps = (x - 2 * std::nearbyint(x / 2)) * (kNodes / 2.0);
  const double node = nearest_whole(steps);
  return sine(circle(), {static_cast<int>(node), (steps - node) * (2 * pi / kNodes)}, quarters) + 0.0;
}

// The smaller of two magnitudes over the larger.
double lesser_ratio(double a, double b) { return a == b ? 1 : std::min(a, b) / std::max(a, b); }

}  // namespace

double sin(double x) { return circular<0>(x); }
double cos(double x) { return circular<1>(x); }

void sin_of_each(std::span<const double> x, double* y) { circular_of_each<0>(x, y); }
void cos_of_each(std::span<const double> x, double* y) { circular_of_each<1>(x, y); }

void tan_of_each(std::span<const double> x, double* y) {
  std::vector<double> cosines(x.size());
  sin_of_each(x, y);
  cos_of_each(x, cosines.data());
  for (size_t i = 0; i < x.size(); ++i) y[i] /= cosines[i];
}

double sin_beyond(double x, int eighths, double phase) {
  const Angle angle = angle_of(turn_of(circle(), x));
  return sine(circle(), {angle.node + eighths * kQuarter / 2, angle.rest + phase}, 0);
}

double sinpi(double x) {
  const double value = in_half_turns(x, 0);
  return value == 0 ? std::copysign(0.0, x) : value;
}
double cospi(double x) { return in_half_turns(x, 1); }

// One of the sine and the cosine is above 0.7, so these two are within 14 u.
double tan(double x) { return sin(x) / cos(x); }
double tanpi(double x) { return sinpi(x) / cospi(x); }

// For t in [0, 1] and the nearest multiple c of 1/32, atan t = atan c + atan s with s = (t - c) / (1 + t c),
// so |s| <= 1/64 and five terms leave out 0.01 u. The worst t is 1/64, where atan c is twice the result: 8 u.
// Taking that from pi/2 or pi leaves a larger number: 10 u.
double atan2(double y, double x) {
  static const auto at_nodes = [] {
    std::array<double, 33> all{};
    for (int j = 0; j <= 32; ++j) all.at(j) = from_mpfr(mpfr_atan, j / 32.0);
    return all;
  }();
  if (std::isnan(x) || std::isnan(y)) return kNan;
  const double t = y == 0 ? 0 : lesser_ratio(std::abs(x), std::abs(y));
  const double node = nearest_whole(t * 32);
  const double s = (t - node / 32) / (1 + t * node / 32);
  double angle = at_nodes[static_cast<size_t>(node)] +
                 (s + s * s * s * polynomial(s * s, std::array{-1.0 / 3, 1.0 / 5, -1.0 / 7, 1.0 / 9}));
  if (std::abs(y) > std::abs(x)) angle = pi / 2 - angle;
  return std::copysign(std::signbit(x) ? pi - angle : angle, y);
}

double atan(double x) { return atan2(x, 1); }

// The root is within 2.5 u, and atan2 does not enlarge that: 12.5 u.
double asin(double x) { return atan2(x, std::sqrt((1 - x) * (1 + x))); }
double acos(double x) { return atan2(std::sqrt((1 - x) * (1 + x)), x); }

// 3.3 u.
double hypot(double x, double y) {
  if (std::isinf(x) || std::isinf(y)) return kInfinity;
  if (std::isnan(x) || std::isnan(y)) return kNan;
  const double t = lesser_ratio(std::abs(x), std::abs(y));
  return std::max(std::abs(x), std::abs(y)) * std::sqrt(1 + t * t);
}

}  // namespace ulplab::exact::doubles
