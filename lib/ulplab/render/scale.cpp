#include "ulplab/render/scale.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ulplab::render {
namespace {

constexpr double kWidestLinearRatio = 30;

// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (decade * factor >= least * (1 - 1e-9)) return decade * factor;
  }
  return decade * 10;
}

}  // namespace

double Scale::share(double value) const {
  value = std::clamp(value, lo, hi);
  if (!log) return (value - lo) / (hi - lo);
  return (std::log(value) - std::log(lo)) / (std::log(hi) - std::log(lo));
}

std::string tick_text(double value) {
  if (value == 0) return "0";
  if (std::isinf(value) || (std::abs(value) >= 1e-3 && std::abs(value) < 1e5))
    return fmt::format("{:.9g}", value);
  const std::string text = fmt::format("{:.8e}", value);
  const size_t e = text.find('e');
  const size_t end = text.find_last_not_of('0', e - 1);
  return fmt::format("{}e{}", text.substr(0, text[end] == '.' ? end : end + 1),
                     std::stoi(text.substr(e + 1)));
}

std::string rounded_text(double value) {
  return tick_text(std::strtod(fmt::format("{:.4g}", value).c_str(), nullptr));
}

Scale linear_scale(std::string title, double lo, double hi, int most) {
  Scale scale{std::move(title), lo, hi};
  const double step = round_step((hi - lo) / most);
  const auto last = static_cast<int64_t>(std::floor(hi / step + 1e-6));
  for (auto i = static_cast<int64_t>(std::ceil(lo / step - 1e-6)); i <= last; ++i)
    scale.ticks.push_back({static_cast<double>(i) * step, tick_text(static_cast<double>(i) * step)});
  return scale;
}

Scale log_scale(std::string title, double least, double most) {
  const auto first = static_cast<int>(std::floor(std::log10(least) + 1e-9));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log10(most) + 0.02)));
  Scale scale{std::move(title), std::pow(10.0, first), std::pow(10.0, last), true};
  const auto step = static_cast<int>(round_step(std::max(1.0, (last - first) / 8.0)));
  for (int decade = first; decade <= last; ++decade) {
    if (decade % step == 0)
      scale.ticks.push_back({std::pow(10.0, decade),
                             decade > 3 ? fmt::format("1e{}", decade) : tick_text(std::pow(10.0, decade))});
  }
  return scale;
}

Scale scale_for(std::string title, std::span<const double> values, bool may_log, double floor) {
  double lo = 0;
  double hi = 0;
  double least = HUGE_VAL;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    lo = std::min(lo, value);
    hi = std::max(hi, value);
    if (value > 0) least = std::min(least, std::max(value, floor));
  }
  if (may_log && lo == 0 && hi > least * kWidestLinearRatio)
    return log_scale(std::move(title), least * 0.8, hi);
  if (hi - lo < 1e-300) hi = 1;
  const double step = round_step((hi - lo) / 6);
  return linear_scale(std::move(title), std::floor(lo / step) * step, std::ceil(hi / step + 0.1) * step, 8);
}

}  // namespace ulplab::render
