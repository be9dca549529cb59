#include "ulplab/score/stretch.h"

#include <algorithm>

#include "ulplab/number/rounding.h"

namespace ulplab::score {
namespace {

constexpr int kDegree = exact::TaylorModel::kDegree;

// In ULP: the error that a model should meet, and the looser limit for a short stretch, which is needed where
// the function cancels.
constexpr double kModelGoal = 1.5e-7;
constexpr double kModelLimit = kWidestBounds / 2.5;
constexpr size_t kShortStretch = 4096;
constexpr size_t kShortestStretch = 128;

// In ULP: the truncation error allowed to a block's cubic, and the largest size of its curved terms for which
// their rounding in floats does not matter.
constexpr double kCubicGoal = 1e-6;
constexpr double kMostBend = 6;
constexpr size_t kShortestBlock = 128;
constexpr double kCurveLimit = 1e-4;

// A term of a model that is this small is far below any ULP.
constexpr double kNegligible = 0x1p-300;

constexpr double kFloatRoundoff = 0x1p-24;

double least_ulp(Format result, const exact::TaylorModel& model) {
  return result.ulp_at(std::max(std::abs(model.c[0]) - model.radius(), 0.0));
}

// The first four Taylor coefficients at a position, by synthetic division.
std::array<double, kDegree + 1> series_at(const Stretch& stretch, double position) {
  std::array<double, kDegree + 1> c = stretch.model.c;
  for (int done = 0; done < 4; ++done) {
    for (int k = kDegree - 1; k >= done; --k) c[k] += c[k + 1] * position;
  }
  return c;
}

// Bounds on f within h of that position, where the cubic is off by `error` at most.
exact::Interval<double> bounds_around(const Stretch& stretch, const std::array<double, kDegree + 1>& c,
                                      double h, double error) {
  const double swing =
      (h * (std::abs(c[1]) + h * (std::abs(c[2]) + h * std::abs(c[3]))) + error) * (1 + 0x1p-40);
  return {std::max(c[0] - swing, stretch.bounds.lo), std::min(c[0] + swing, stretch.bounds.hi)};
}

// Changes the variable from t in [-1, 1] to the position, and chooses the block length.
void take_model(Stretch& stretch, Format result, const exact::TaylorModel& model) {
  constexpr std::array<double, kDegree + 1> kChooseFour = {0, 0, 0, 0, 1, 5, 15};
  const double per_input = 2 / static_cast<double>(stretch.count - 1);
  stretch.model = model;
  // Horner's rule and adding the error each round the constant term once. Other terms get 64 roundings.
  stretch.model.error += std::abs(model.c[0]) * 0x1p-51 + model.radius() * 0x1p-47;
  double scale = 1;
  for (int k = 0; k <= kDegree; ++k, scale *= per_input) {
    // A negligible term is moved to the error, before it can turn into a slow subnormal.
    const bool negligible = k > 0 && std::abs(model.c[k]) < kNegligible;
    stretch.model.c[k] = negligible ? 0 : model.c[k] * scale;
    stretch.model.error += negligible ? kNegligible : 0;
    stretch.quartic += negligible ? 0 : kChooseFour[k] * std::abs(model.c[k]);
  }
  stretch.quartic *= per_input * per_input * per_input * per_input * (1 + 0x1p-40);
  const double ulp = least_ulp(result, model);
  for (; stretch.block > kShortestBlock; stretch.block /= 2) {
    const auto square = static_cast<double>(stretch.block * stretch.block) / 4;
    if (stretch.quartic * square * square <= kCubicGoal * ulp &&
        (result != kFp32 || std::abs(stretch.model.c[2]) * square <= kMostBend * ulp))
      break;
  }
}

// Rounds the ends outward to 28 bits. Returns unknown unless one of the ends was very near to such a number.
exact::Interval<double> short_ratio(exact::Interval<double> ratio) {
  if (ratio.is_unknown() || ratio.straddles_zero()) return exact::Interval<double>::unknown();
  constexpr uint64_t kLowBits = (uint64_t{1} << 25U) - 1;
  const exact::Interval<double> size = ratio.magnitude();
  const exact::Interval<double> wider{
      std::bit_cast<double>(std::bit_cast<uint64_t>(size.lo) & ~kLowBits),
      std::bit_cast<double>((std::bit_cast<uint64_t>(size.hi) + kLowBits) & ~kLowBits)};
  const bool useful = size.lo > 0x1p-200 && size.hi < 0x1p200 &&
                      std::min(size.lo - wider.lo, wider.hi - size.hi) < size.lo * 0x1p-44;
  return !useful ? exact::Interval<double>::unknown() : ratio.is_negative() ? -wider : wider;
}

// Whether f is far below the least subnormal, and its sign is not known.
bool lacks_sign(const exact::Segment& f) {
  return f.bounds.straddles_zero() && f.model.radius() < 0x1p-160 &&
         std::abs(f.model.c[0]) < f.model.radius() + 8 * kNegligible;
}

// Whether f stays so near a power of two that the model cannot tell the side, and `got` is not that power.
bool lacks_binade(Format result, const exact::Segment& f, Bits got) {
  const Bits want = round_to(result, f.model.c[0]);
  const double power = result.to_double(want);
  return !result.is_whole() && got != want && result.is_finite(got) && result.is_normal(want) &&
         std::abs(power) == power_of_two(exponent_of(power)) && f.bounds.lo < power && f.bounds.hi > power &&
         std::abs(f.model.c[0] - power) + f.model.radius() < kCurveLimit * least_ulp(result, f.model);
}

bool is_settled(Format result, const exact::Segment& f) {
  const auto want = wanted_within(result, f.bounds);
  return want && want->kind != exact::Want::Kind::rounded;
}

struct Splitter {
  exact::Screen& screen;
  Format result;
  Bits first;
  std::span<const Bits> got;
  std::vector<Stretch>& stretches;

  double x_at(size_t offset) const { return kFp32.to_double(first + offset); }

  // Where a kernel gives up, as a sine does for huge inputs, f may be too wild for any model.
  bool is_lost(const exact::Segment& f, size_t offset, size_t count) const {
    if (got.empty() || !f.bounds.is_open() || result.is_finite(got[offset])) return false;
    const bool is_finite = std::max(-f.bounds.lo, f.bounds.hi) < result.largest();
    return (is_finite || result.is_nan(got[offset])) && equal_prefix(got.subspan(offset, count)) == count;
  }

  bool serves(const exact::Segment& f, size_t count) const {
    return !f.bounds.is_unknown() && !lacks_sign(f) &&
           f.model.error / least_ulp(result, f.model) <= (count > kShortStretch ? kModelGoal : kModelLimit);
  }

  // MPFR would take a minute for each chunk of a function such as exp(log(x)) - x. So a long stretch is given
  // up whole if three inputs across it are undecided.
  bool is_hopeless(size_t offset, size_t count) const {
    const std::array probes = {count / 2 + 1, size_t{2}, count - 1};
    return count > kShortStretch && std::ranges::none_of(probes, [&](size_t i) {
             return want_at(screen, result, {x_at(offset + i)}).has_value();
           });
  }

  // Whether even the shortest stretches have no model, as for the sine of a large angle. Halving would only
  // find that out a thousand times.
  bool is_wild(size_t offset, size_t count, bool widely) const {
    const auto is_enough = [&](const exact::Segment& f) {
      return serves(f, kShortestStretch) || is_settled(result, f);
    };
    const std::array probes = {size_t{0}, count / 3, count - kShortestStretch};
    return count > kShortStretch && std::ranges::none_of(probes, [&](size_t i) {
             const double x = x_at(offset + i);
             const double last = x_at(offset + i + kShortestStretch - 1);
             return is_enough(screen.over(x, last, std::abs(x_at(offset + i + 1) - x))) ||
                    (widely && is_enough(screen.over_widely(x, last)));
           });
  }

  void split(size_t offset, size_t count) const {
    Stretch stretch{offset, count};
    const double x = x_at(offset);
    size_t parts = 2;
    if (std::isnan(x)) {
      stretch.bounds = screen.at({x});
      return stretches.push_back(stretch);
    }
    if (count > 1 && x != 0 && !std::isinf(x)) {
      const double last = x_at(offset + count - 1);
      exact::Segment f = screen.over(x, last, std::abs(x_at(offset + 1) - x));
      const size_t middle = offset + count / 2;
      const bool widely =
          (!got.empty() && lacks_binade(result, f, got[middle])) ||
          (!serves(f, count) && !is_settled(result, f) && (lacks_sign(f) || screen.loses(x_at(middle - 1))));
      if (widely) {
        const exact::Segment wide = screen.over_widely(x, last);
        if (serves(wide, count) || !serves(f, count)) f = wide;
      }
      stretch.bounds = f.bounds;
      stretch.overflows = is_settled(result, f);
      if (stretch.overflows) return stretches.push_back(stretch);
      if (serves(f, count)) {
        take_model(stretch, result, f.model);
        stretch.ratio = short_ratio(f.ratio);
        return stretches.push_back(stretch);
      }
      stretch.lost = !widely && is_lost(f, offset, count);
      if (stretch.lost) return stretches.push_back(stretch);
      stretch.undecided = widely && is_hopeless(offset, count);
      if (stretch.undecided || is_wild(offset, count, widely)) return stretches.push_back(stretch);
      // Halving divides the truncation error by 2^(kDegree + 1).
      const double error = f.model.error / least_ulp(result, f.model);
      for (double left = error / (2 << kDegree); left > kModelGoal && parts < 16 && error < 1e6;
           left /= 2 << kDegree)
        parts *= 2;
    }
    if (count <= kShortestStretch) return stretches.push_back(stretch);
    const size_t length = std::max(std::bit_ceil(count) / parts, kShortestStretch);
    for (size_t done = 0; done < count; done += length) split(offset + done, std::min(length, count - done));
  }
};

}  // namespace

void find_stretches(exact::Screen& screen, Format result, Bits first, size_t count,
                    std::vector<Stretch>& stretches, std::span<const Bits> got) {
  stretches.clear();
  Splitter{screen, result, first, got, stretches}.split(0, count);
}

BlockRange range_over(const Stretch& stretch, size_t offset, size_t count) {
  const auto h = static_cast<double>(count - 1) / 2;
  const auto c = series_at(stretch, stretch.position(offset) + h);
  const double error = stretch.model.error + stretch.quartic * h * h * h * h;
  // The odd terms cancel, and the mean square of the positions is h (h + 1) / 3.
  return {bounds_around(stretch, c, h, error), c[0] + c[2] * h * (h + 1) / 3, error};
}

std::optional<BlockCurve> curve_of(const Stretch& stretch, size_t offset, size_t count) {
  const auto c = series_at(stretch, stretch.position(offset + count / 2));
  const auto h = static_cast<double>(count) / 2;
  const double model_error = stretch.model.error + stretch.quartic * h * h * h * h;
  const exact::Interval<double> f = bounds_around(stretch, c, h, model_error);
  if (f.is_unknown() || f.straddles_zero()) return std::nullopt;
  const exact::Interval<double> size = f.magnitude();
  const int binade = std::max(exponent_of(size.lo), kFp32.emin());
  if (size.hi > power_of_two(binade + 1) || size.hi > kFp32.to_double(kFp32.max_finite()))
    return std::nullopt;

  const double per_ulp = power_of_two(-kFp32.ulp_exponent(binade));
  const double scale = f.is_negative() ? -per_ulp : per_ulp;
  BlockCurve result{};
  result.ulp = power_of_two(kFp32.ulp_exponent(binade));
  result.lo = size.lo * per_ulp;
  result.hi = size.hi * per_ulp;
  result.origin =
      (f.is_negative() ? kFp32.sign_bit() : 0) + (static_cast<Bits>(binade - kFp32.emin()) << 23U);
  result.error = model_error * per_ulp;

  // A term too small to matter is moved to the error, which also keeps subnormals out of the floats.
  const auto term = [&](double coefficient, double power, double roundings) {
    const double reach = std::abs(coefficient) * power;
    const bool kept = reach > 1e-9;
    result.error += kept ? reach * roundings * kFloatRoundoff : reach;
    return kept ? static_cast<float>(coefficient) : 0.0F;
  };
  const double whole = (c[0] * scale + 0x1.8p52) - 0x1.8p52;
  // The slope keeps 15 bits and a position has at most 9, so their product is exact in a float.
  const double slope =
      std::abs(c[1] * scale) < 0x1p-20
          ? 0
          : std::bit_cast<double>(std::bit_cast<uint64_t>(c[1] * scale) & ~uint64_t{0} << 38U);
  result.curve = {result.origin + static_cast<Bits>(static_cast<int32_t>(whole)),
                  static_cast<float>(slope),
                  {term(c[0] * scale - whole, 1, 3.1), term(c[1] * scale - slope, h, 5.1),
                   term(c[2] * scale, h * h, 7.1), term(c[3] * scale, h * h * h, 8.1)}};
  return result.error <= kCurveLimit ? std::optional(result) : std::nullopt;
}

}  // namespace ulplab::score
