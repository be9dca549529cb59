#include "ulplab/kernels/pi_reduction.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ulplab/base/error.h"
#include "ulplab/fit/memo.h"
#include "ulplab/kernels/float_parts.h"
#include "ulplab/number/big_float.h"

namespace ulplab::kernels {
namespace {

using std::numbers::pi;

// How far, in steps, r may pass half a step. Further out, the polynomials lose accuracy.
constexpr double kMostDrift = 0.125;

// However poor the polynomial is, r keeps its sign and its first bits.
constexpr double kLoosestTolerance = 0.125;

BigFloat precise_pi() {
  constexpr mpfr_prec_t kBits = 256;
  BigFloat value(0, kBits);
  mpfr_const_pi(value.get(), MPFR_RNDN);
  return value;
}

double rounded_to(Format format, double x, Rounding mode = Rounding::rint) {
  return format.to_double(round_to(format, x, mode));
}

double lowest_bit_of(double x) {
  double bit = power_of_two(exponent_of(x));
  while (std::fmod(x, bit) != 0) bit /= 2;
  return bit;
}

// The most by which the function magnifies a relative error in pi, over the dtype's inputs up to `limit`.
// That is z/|x - z|, for the input x nearest to a zero z.
double magnification(Circular function, Type dtype, double limit) {
  static fit::Memo<std::tuple<Circular, Type, double>, double> memo;
  const auto search = [function, dtype, limit] {
    BigFloat rest = precise_pi();
    mpfr_sub_d(rest.get(), rest.get(), pi, MPFR_RNDN);
    const double pi_rest = rest.to_double();
    double most = 1;
    for (int halves = function == Circular::sin ? 2 : 1; (halves - 2) * pi / 2 < limit; halves += 2) {
      const double n = halves / 2.0;
      const double x = std::min(rounded_to(format_of(dtype), n * pi), limit);
      most = std::max(most, n * pi / std::abs(std::fma(-n, pi, x) - n * pi_rest));
    }
    return most;
  };
  return memo.find({function, dtype, limit}, search).get();
}

}  // namespace

bool has_spare_bits(const Setting& setting) {
  constexpr int kSpareBits = 6;
  return setting.goal() >= power_of_two(kSpareBits - setting.format().precision);
}

PiReduction::PiReduction(Setting& setting, Circular function)
    : setting_(setting),
      function_(function),
      by_pi_(setting.word("multiple", has_spare_bits(setting) ? "pi" : "half_pi") == "pi"),
      limit_(setting.domain().most) {
  const bool whole = setting.word("domain", "all") == "all";
  if (whole) limit_ = std::min(limit_, kDefaultAngleLimit);
  if (can_reduce(limit_)) return;
  limit_ = power_of_two_within(limit_);
  if (whole) return;
  fail(
      "{} with compute={} and multiple={} can reduce |x| up to {}, and domain={} goes further; narrow the "
      "domain{}",
      function == Circular::sin ? "sin" : "cos", name_of(setting.compute()), by_pi_ ? "pi" : "half_pi",
      with_commas(static_cast<uint64_t>(limit_)), printable(setting.word("domain", "all")),
      setting.compute() == Type::fp32 ? "" : ", or use compute=fp32");
}

double PiReduction::step() const { return by_pi_ ? pi : pi / 2; }

// 1/step and its product with x are rounded, so n can be the second nearest integer.
double PiReduction::drift(double limit) const {
  const Format format = setting_.format();
  const double quotient = limit / step();
  const double half_ulp = power_of_two(exponent_of(quotient + 1) - format.precision);
  return std::abs(limit * rounded_to(format, 1 / step()) - quotient) + half_ulp * (has_half() ? 2 : 1);
}

// The fewest pieces that give r to this relative error, or none if the compute type cannot. Only the last is
// rounded to nearest, and only its product may be inexact. The others are cut short, which keeps all of them
// positive, so that subtracting their products with +0 leaves -0 as it is.
std::vector<PiReduction::Piece> PiReduction::pieces(double limit, double tolerance) const {
  const Format format = setting_.format();
  const bool fused = setting_.target().rounds_once(setting_.compute());
  const double largest_n = std::floor(limit / step() + 0.5 + drift(limit));
  const double multiplier = fused ? 1 : std::max(1.0, has_half() ? 2 * largest_n + 1 : largest_n);
  const double allowed = step() * tolerance / magnification(function_, setting_.dtype(), limit);
  BigFloat rest = precise_pi();
  if (!by_pi_) mpfr_div_2ui(rest.get(), rest.get(), 1, MPFR_RNDN);

  std::vector<Piece> all;
  while (true) {
    const double left = rest.to_double(MPFR_RNDZ);
    const double last = rounded_to(format, left);
    if (std::abs(left - last) + (fused ? 0 : last * power_of_two(-format.precision)) <= allowed) {
      all.push_back({last, 0, 0});
      return all;
    }
    double piece = rounded_to(format, left, Rounding::trunc);
    while (piece > 0 && multiplier * piece > lowest_bit_of(piece) * power_of_two(format.precision))
      piece -= lowest_bit_of(piece);
    if (piece == 0) return {};
    mpfr_sub_d(rest.get(), rest.get(), piece, MPFR_RNDN);
    all.push_back({piece, lowest_bit_of(piece), rest.to_double()});
  }
}

bool PiReduction::can_reduce(double limit) const {
  return drift(limit) <= kMostDrift && !pieces(limit, setting_.goal()).empty();
}

double PiReduction::power_of_two_within(double most) const {
  double limit = power_of_two(exponent_of(most));
  while (limit >= 1 && !can_reduce(limit)) limit /= 2;
  return limit;
}

PiReduction::Angle PiReduction::reduce(Value x) const {
  const Format format = setting_.format();
  // cos x is sin(x + pi/2), so its count is a quadrant ahead.
  const double shift = integer_shift(format) + (function_ == Circular::cos && !by_pi_ ? 1 : 0);
  const Value count = has_half() ? mad(x, 1 / step(), 0.5) + shift : mad(x, 1 / step(), shift);
  const Value n = has_half() ? (count - shift) - 0.5 : count - shift;

  const double tolerance = std::min(setting_.goal() * setting_.shortfall().value_or(1), kLoosestTolerance);
  const std::vector<Piece> all = pieces(limit_, tolerance);
  // A subtraction is exact for as long as the piece has no bit below the last place of the largest r.
  const double last_place = power_of_two(format.ulp_exponent(exponent_of(reach())));
  const auto inexact = std::ranges::find_if(all, [&](const Piece& piece) { return piece.grid < last_place; });
  const auto add_products = [&](Value sum, double sign, std::span<const Piece> some) {
    for (const Piece& piece : some) sum = mad(n, sign * piece.value, sum);
    return sum;
  };
  const Value head = add_products(x, -1, {all.begin(), inexact});
  if (all.end() - inexact < 2 || !setting_.is_on("compensate", !has_spare_bits(setting_)))
    return {count, add_products(head, -1, {inexact, all.end()})};

  // Each further subtraction would round. So r is estimated with one product, and the pieces go into the
  // estimate's error, which is small enough to hold them.
  const Value estimate = head - n * (inexact->value + inexact->rest);
  return {count, estimate - add_products(estimate - head, 1, {inexact, all.end()})};
}

}  // namespace ulplab::kernels
