#include "ulplab/score/verdict.h"

#include <algorithm>

#include "ulplab/number/rounding.h"
#include "ulplab/score/within_budget.h"

namespace ulplab::score {
namespace {

// Moves each open end inward to an odd double. It then rounds as the numbers just inside that end do, even if
// the end itself is a tie.
exact::Interval<double> inside(exact::Interval<double> f) {
  if (!f.is_open()) return f;
  const auto step = [](double end, bool up) {
    if (end == 0) return up ? 0x1p-1000 : -0x1p-1000;
    return std::bit_cast<double>((std::bit_cast<uint64_t>(end) - ((end > 0) == up ? 0 : 1)) | 1U);
  };
  return {step(f.lo, true), step(f.hi, false)};
}

// Sets the fault and the distance. Returns whether the output also has errors to compute.
bool classify(Format format, exact::Want want, Bits got, Verdict& verdict) {
  verdict.skipped = want.kind == exact::Want::Kind::none;
  verdict.fault = fault_of(format, got, want.bits);
  if (verdict.fault != Fault::none || !want.has_error()) return false;
  verdict.distance = std::abs(format.ordinal(got) - format.ordinal(want.bits));
  return verdict.distance != 0 || want.kind != exact::Want::Kind::saturated;
}

// f minus the output, at the two ends of the bounds.
std::array<double, 2> differences(const exact::Exact& exact, double got) {
  const auto from = [&](const BigFloat& f) {
    BigFloat difference(0, 64);
    mpfr_sub_d(difference.get(), f.get(), got, MPFR_RNDN);
    return difference.to_double();
  };
  return {from(exact.f.lo), from(exact.f.hi)};
}

// Bounds on the error in one metric.
exact::Interval<BigFloat> error_bounds(Metric metric, const exact::Exact& exact, Format format, double got) {
  const mpfr_prec_t precision = exact.precision + 512;
  const auto at = [&](const BigFloat& f, mpfr_rnd_t mode) {
    BigFloat error(0, precision);
    mpfr_sub_d(error.get(), f.get(), got, mode);
    if (metric == kRelative) mpfr_div(error.get(), error.get(), f.get(), mode);
    if (metric == kUlp) mpfr_mul_2si(error.get(), error.get(), -format.ulp_exponent(exact.binade), mode);
    return abs(error);
  };
  const bool around = exact.f.lo < got && exact.f.hi > got;
  return {around ? BigFloat() : std::min(at(exact.f.lo, MPFR_RNDZ), at(exact.f.hi, MPFR_RNDZ)),
          std::max(at(exact.f.lo, MPFR_RNDA), at(exact.f.hi, MPFR_RNDA))};
}

}  // namespace

std::string_view name_of(Fault fault) {
  constexpr std::array<std::string_view, 5> kNames = {"nan", "inf", "zero", "zero_sign", "none"};
  return kNames.at(static_cast<size_t>(fault));
}

std::optional<exact::Want> wanted_within(Format format, exact::Interval<double> f) {
  if (f.is_unknown()) return std::nullopt;
  const auto [lo, hi] = inside(f);
  return exact::want_between(format, lo, hi);
}

std::optional<Bits> want_within(Format format, exact::Interval<double> f) {
  const auto want = wanted_within(format, f);
  return want ? std::optional(want->bits) : std::nullopt;
}

std::optional<exact::Want> want_at(exact::Screen& screen, Format format, const exact::Point& point,
                                   exact::Patience* patience) {
  if (const auto want = wanted_within(format, screen.at(point))) return want;
  const auto exact = try_to_decide(screen.function(), format, point, exact::kFirstPrecision, patience);
  return exact ? std::optional(exact::Want{exact->want, exact->kind}) : std::nullopt;
}

// It runs once for each zero and infinity of a sample, and is quicker with its helpers inlined.
[[gnu::flatten]] std::optional<Verdict> judge_within(Format format, exact::Interval<double> f, Bits got) {
  const auto want = wanted_within(format, f);
  if (!want) return std::nullopt;
  Verdict verdict{want->bits};
  if (!classify(format, *want, got, verdict)) return verdict;
  if (want->replaces_f()) f = exact::Interval<double>::point(format.to_double(want->bits));

  const double value = format.to_double(got);
  const exact::Interval<double> size = f.magnitude();
  const int binade = std::max(exponent_of(size.lo), format.emin());
  // If the output is a power of two, it does not matter on which side of that power f lies.
  if (size.hi > power_of_two(binade + 1) && verdict.distance != 0) return std::nullopt;
  const double per_ulp = power_of_two(-format.ulp_exponent(binade));
  const double error = std::abs(value - (f.lo + f.hi) * 0.5);
  if ((f.hi - f.lo) * per_ulp > kWidestBounds * std::max(1.0, error * per_ulp)) return std::nullopt;
  const double most = std::max(std::abs(value - f.lo), std::abs(value - f.hi)) * kBoundPadding;
  const bool normal = format.is_normal(want->bits);
  verdict.error = {error * per_ulp, normal ? error / size.lo : -1, error};
  verdict.bound = {most * per_ulp, normal ? most / size.lo : -1, most};
  return verdict;
}

Verdict judge_against(const exact::Exact& exact, Format format, Bits got) {
  Verdict verdict{exact.want};
  if (!classify(format, {exact.want, exact.kind}, got, verdict)) return verdict;
  // The error is taken from the end of f that is nearer to the output.
  const auto [lo, hi] = differences(exact, format.to_double(got));
  const double error = lo > 0 ? lo : hi < 0 ? -hi : 0;
  verdict.error = {error * power_of_two(-format.ulp_exponent(exact.binade)),
                   format.is_normal(exact.want) ? error / std::abs(exact.f.lo.to_double()) : -1, error};
  verdict.bound = verdict.error;
  return verdict;
}

Verdict judge_exactly(const exact::Expression& function, Format format, const exact::Point& point, Bits got,
                      exact::Patience* patience) {
  constexpr mpfr_prec_t kEnoughForTinyErrors = 512;
  for (mpfr_prec_t precision = exact::kFirstPrecision;;) {
    const std::optional<exact::Exact> decided = try_to_decide(function, format, point, precision, patience);
    if (!decided) return {.undecided = true};
    const Verdict verdict = judge_against(*decided, format, got);
    if (verdict.error[kUlp] < 0 || decided->precision >= kEnoughForTinyErrors) return verdict;
    // Raise the precision until both ends of f give the same error.
    const auto [lo, hi] = differences(*decided, format.to_double(got));
    if (!(hi - lo > std::abs(lo) * 0x1p-50)) return verdict;
    precision = 2 * decided->precision;
  }
}

bool exceeds(Budget budget, const exact::Expression& function, Format format, const exact::Point& point,
             Bits got, exact::Interval<double> screened) {
  const double value = format.to_double(got);
  if (surely_within(budget, format, got, screened)) return false;
  for (mpfr_prec_t precision = exact::kFirstPrecision; precision <= exact::kLastPrecision;) {
    const exact::Exact exact = decide(function, format, point, precision);
    const exact::Interval<BigFloat> error = error_bounds(budget.metric, exact, format, value);
    if (error.hi <= budget.limit) return false;
    const bool around = exact.f.lo < value && exact.f.hi > value;
    if (error.lo > budget.limit || (error.lo == budget.limit && error.is_open() && !around)) return true;
    precision = 2 * exact.precision;
  }
  return false;  // even the last precision cannot tell the error from the limit
}

}  // namespace ulplab::score
