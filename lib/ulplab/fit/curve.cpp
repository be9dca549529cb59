#include "ulplab/fit/curve.h"

#include <algorithm>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/base/stop.h"
#include "ulplab/fit/cells.h"
#include "ulplab/fit/roots.h"

namespace ulplab::fit {
namespace {

constexpr int kGridPoints = 2048;
constexpr int kDeepest = 48;
constexpr int kLeastOctave = -150;

// A cell is smooth if the screen's Taylor model of it has at most this relative error.
constexpr double kSmooth = 1e-10;

constexpr size_t kMostPeaks = 256;
constexpr int kStepsToPeak = 44;
constexpr int kMostStepProbes = 65536;

}  // namespace

SampledCurve::SampledCurve(const FitProblem& problem) : problem_(problem) {
  for (const double x : spread(problem.lo, problem.hi, kGridPoints)) add(x);
  if (problem.error == ErrorKind::absolute) {
    add_bends(problem.function, std::max(problem.weight ? 0 : largest_, 0x1p-800));
  } else {
    add_bends(problem.function,
              problem.error == ErrorKind::ulp ? power_of_two(format_of(problem.dtype).emin()) : 0);
  }
  if (problem.weight) {
    double heaviest = 0x1p-800;
    for (const auto& [x, sample] : values_)
      heaviest = std::max(heaviest, std::abs(static_cast<double>(value_of(*problem.weight, x, false))));
    add_bends(*problem.weight, heaviest);
  }
  if (problem.error == ErrorKind::ulp) add_steps();
}

// Adds points until the expression is smooth between them. Changes far below `least_size` do not count.
void SampledCurve::add_bends(const exact::Expression& expression, double least_size) {
  const auto smooth = [&](const exact::Segment& segment) {
    const exact::TaylorModel& model = segment.model;
    const exact::Interval<double>& bounds = segment.bounds;
    if (!bounds.is_unknown() && bounds.hi - bounds.lo <= kSmooth * least_size) return true;
    return model.known() &&
           model.error <= kSmooth * std::max(std::abs(model.c[0]) + model.radius(), least_size);
  };
  for (const Subinterval& cell : subdivide(expression, problem_.lo, problem_.hi, kDeepest, smooth)) {
    add(cell.lo);
    add(std::midpoint(cell.lo, cell.hi));
  }
}

// The error in ULP jumps where f crosses a power of two, and often peaks there. This adds the doubles on
// both sides of each crossing, and of each zero.
void SampledCurve::add_steps() {
  struct End {
    double x;
    std::pair<int, bool> step;
  };
  const auto end_at = [&](double x, const Real& f) { return End{x, {binade_at(x, f), f < 0}}; };
  std::vector<std::pair<End, End>> gaps;
  for (auto left = values_.begin(), right = std::next(left); right != values_.end(); left = right++)
    gaps.emplace_back(end_at(left->first, left->second.f), end_at(right->first, right->second.f));
  for (int probes = 0; !gaps.empty() && probes < kMostStepProbes;) {
    const auto [left, right] = gaps.back();
    gaps.pop_back();
    if (left.step == right.step) continue;
    const double x = std::midpoint(left.x, right.x);
    if (x == left.x || x == right.x || std::abs(x) < kNearZero) {
      add(left.x);
      add(right.x);
      continue;
    }
    ++probes;
    const End middle = end_at(x, value_of(problem_.function, x, false));
    gaps.insert(gaps.end(), {{left, middle}, {middle, right}});
  }
}

void SampledCurve::add_octaves() {
  const int top = exponent_of(std::max(-problem_.lo, problem_.hi));
  const double gap = std::max(problem_.lo, -problem_.hi);  // between the range and 0
  const int bottom = gap > 0 ? std::max(exponent_of(gap), kLeastOctave) : std::min(top, 0) - kDeepest;
  for (int exponent = bottom; exponent <= top; ++exponent) {
    for (const double significand : {-1.5, -1.0, 1.0, 1.5}) {
      const double x = significand * power_of_two(exponent);
      if (x > problem_.lo && x < problem_.hi) add(x);
    }
  }
}

double SampledCurve::off_zero(double x) const {
  return x != 0 ? x : problem_.hi > 0 ? kNearZero : -kNearZero;
}

Real SampledCurve::value_of(const exact::Expression& expression, double x, bool is_divisor) const {
  throw_if_stopped();
  Real f = real_at(expression, off_zero(x));
  if (isnan(f) && x != 0)
    f = real_at(expression, std::nextafter(x, x == problem_.hi ? problem_.lo : problem_.hi));
  if (isnan(f)) {
    // The value may exist, and only be too small for MPFR's exponent range.
    const exact::Interval<double> bounds = exact::Screen(expression).at({x});
    if (bounds.is_open() && std::max(-bounds.lo, bounds.hi) < 0x1p-900) f = is_divisor ? exact::kInfinity : 0;
  }
  if (!std::isfinite(static_cast<double>(f)))
    fail("{} {} at {:.9g}; narrow {}", in_quotes(expression.text),
         isnan(f) ? "has no real value" : "is beyond the range of a double", x, option_text("range"));
  return f;
}

int SampledCurve::binade_at(double x, const Real& f) const {
  const Format format = format_of(problem_.dtype);
  if (abs(f) <= power_of_two(format.emin())) return format.emin();
  int exponent = 0;
  // What looks like a power of two may be just below it, as tanh is at 60.
  if (abs(frexp(f, &exponent)) - 0.5 < 0x1p-150) {
    const auto value =
        try_to_decide(problem_.function, format, {off_zero(x)}, exact::kFirstPrecision, &patience_);
    if (value && format.is_finite(value->want)) return value->binade;
  }
  return exponent - 1;
}

SampledCurve::Sample SampledCurve::at(double x) const {
  const bool relative = problem_.error == ErrorKind::relative;
  const Real f = value_of(problem_.function, x, relative);
  Real unit = relative ? f : 1;
  if (problem_.error == ErrorKind::ulp)
    unit = ldexp(unit, format_of(problem_.dtype).ulp_exponent(binade_at(x, f)));
  if (problem_.weight) unit /= value_of(*problem_.weight, x, false);
  return {f, unit};
}

void SampledCurve::add(double x) {
  if (values_.contains(off_zero(x))) return;
  const Sample sample = at(x);
  largest_ = std::max(largest_, std::abs(static_cast<double>(sample.f)));
  scale_ = std::max(scale_, error({}, x, sample));
  values_.emplace(off_zero(x), sample);
}

double SampledCurve::error(const Ratio& fit, double x, const Sample& sample) const {
  const Real difference = horner(fit.p, off_zero(x)) / horner(fit.q, off_zero(x)) - sample.f;
  return difference == 0 ? 0 : std::abs(static_cast<double>(difference / sample.unit));
}

SampledCurve::Peak SampledCurve::worst(const Ratio& fit) {
  // Where a denominator dips, the error may have a peak that is too narrow for the points.
  for (const double x : turns_of(fit.q, problem_.lo, problem_.hi)) add(x);
  if (const std::vector<double> poles = zeros_of(fit.q, problem_.lo, problem_.hi); !poles.empty())
    return {poles[0], exact::kInfinity};
  std::vector<double> xs;
  std::vector<double> errors;
  for (const auto& [x, sample] : values_) {
    xs.push_back(x);
    errors.push_back(error(fit, x, sample));
  }
  const std::vector<size_t> peaks = highest_peaks(errors, kMostPeaks);
  const double highest = errors[peaks[0]];
  Peak worst{xs[peaks[0]], highest};
  const auto height = [&](double x) { return error(fit, x, at(x)); };
  for (const size_t i : peaks) {
    if (errors[i] < highest / 4 || highest <= noise()) break;
    // The true peak may lie on either side of point i, however near that neighbour is, so both are searched.
    for (const size_t side : {i - 1, i + 1}) {
      if (side >= xs.size()) continue;
      const double x = summit(height, std::min(xs[i], xs[side]), std::max(xs[i], xs[side]), kStepsToPeak);
      const double found = height(x);
      if (found > errors[i]) add(x);
      if (found > worst.error) worst = {x, found};
    }
  }
  if (std::abs(worst.x) == kNearZero) worst.x = 0;
  return worst;
}

}  // namespace ulplab::fit
