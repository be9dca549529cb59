#include "ulplab/fit/curve.h"

#include <algorithm>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/base/stop.h"
#include "ulplab/fit/cells.h"

namespace ulplab::fit {
namespace {

constexpr int kGridPoints = 2048;
constexpr int kDeepest = 48;

// A cell is smooth if the screen's Taylor model of it has at most this relative error.
constexpr double kSmooth = 1e-10;

constexpr size_t kMostPeaks = 256;
constexpr int kStepsToPeak = 44;

}  // namespace

SampledCurve::SampledCurve(exact::Expression function, double lo, double hi, bool relative)
    : function_(std::move(function)), lo_(lo), hi_(hi), relative_(relative) {
  for (const double x : spread(lo, hi, kGridPoints)) add(x);
  const auto smooth = [&](const exact::Segment& segment) {
    const exact::TaylorModel& model = segment.model;
    const double least_size = relative ? 0 : std::max(largest_, 0x1p-800);
    const exact::Interval<double>& bounds = segment.bounds;
    if (!bounds.is_unknown() && bounds.hi - bounds.lo <= kSmooth * least_size) return true;
    return model.known() &&
           model.error <= kSmooth * std::max(std::abs(model.c[0]) + model.radius(), least_size);
  };
  for (const Subinterval& cell : subdivide(function_, lo, hi, kDeepest, smooth)) {
    add(cell.lo);
    add(std::midpoint(cell.lo, cell.hi));
  }
}

double SampledCurve::off_zero(double x) const { return x != 0 ? x : hi_ > 0 ? kNearZero : -kNearZero; }

Real SampledCurve::at(double x) const {
  throw_if_stopped();
  Real f = real_at(function_, off_zero(x));
  if (isnan(f) && x != 0) f = real_at(function_, std::nextafter(x, x == hi_ ? lo_ : hi_));
  if (isnan(f)) {
    // The value may exist, and only be too small for MPFR's exponent range.
    const exact::Interval<double> bounds = exact::Screen(function_).at(x);
    if (bounds.is_open() && std::max(-bounds.lo, bounds.hi) < 0x1p-900) f = relative_ ? exact::kInfinity : 0;
  }
  if (!std::isfinite(static_cast<double>(f)))
    fail("{} {} at {:.9g}; narrow {}", in_quotes(function_.text),
         isnan(f) ? "has no real value" : "is beyond the range of a double", x, option_text("range"));
  return f;
}

void SampledCurve::add(double x) {
  if (values_.contains(off_zero(x))) return;
  const Real f = at(x);
  largest_ = std::max(largest_, std::abs(static_cast<double>(f)));
  values_.emplace(off_zero(x), f);
}

double SampledCurve::error(const Reals& coefficients, double x, const Real& f) const {
  const Real difference = horner(coefficients, off_zero(x)) - f;
  return std::abs(static_cast<double>(relative_ && difference != 0 ? difference / f : difference));
}

SampledCurve::Peak SampledCurve::worst(const Reals& coefficients) {
  std::vector<double> xs;
  std::vector<double> errors;
  for (const auto& [x, f] : values_) {
    xs.push_back(x);
    errors.push_back(error(coefficients, x, f));
  }
  const std::vector<size_t> peaks = highest_peaks(errors, kMostPeaks);
  const double highest = errors[peaks[0]];
  Peak worst{xs[peaks[0]], highest};
  const auto height = [&](double x) { return error(coefficients, x, at(x)); };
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
