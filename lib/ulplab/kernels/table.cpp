#include "ulplab/kernels/table.h"

#include <algorithm>
#include <cmath>

#include "ulplab/kernels/float_parts.h"
#include "ulplab/kernels/series.h"

namespace ulplab::kernels {
namespace {

constexpr int kDefaultTableBits = 5;
constexpr int kDefaultLinearBits = 8;

// Nodes first * step to last * step.
struct Grid {
  double step;
  int first;
  int last;

  std::vector<double> positions() const {
    std::vector<double> all;
    for (int j = first; j <= last; ++j) all.push_back(j * step);
    return all;
  }

  Value index(Value in_steps, Rounding mode) const {
    const Value j = cast(in_steps, Type::i32, mode);
    return first == 0 ? j : j - first;
  }
};

Grid grid_over(Setting& setting, double lo, double hi, int default_bits) {
  const int cells = 1 << setting.integer("table_bits", [&] { return default_bits; });
  const Format format = setting.format();
  const double finest = std::max(-lo, hi) * power_of_two(2 - format.precision);
  for (double step = power_of_two(format.emin() / 2);; step *= 2) {
    if (step < finest) continue;
    const Grid grid{step, static_cast<int>(std::floor(lo / step)), static_cast<int>(std::ceil(hi / step))};
    if (grid.last - grid.first <= cells) return grid;
  }
}

}  // namespace

Value Node::gather(std::span<const double> entries) const { return lookup(index, value.type(), entries); }

Value Node::gather(const std::string& function) const { return gather(values_at(function, positions)); }

Node nearest_node(Setting& setting, Value x, double lo, double hi) {
  const Grid grid = grid_over(setting, lo, hi, kDefaultTableBits);
  const Value j = nearest_integer(x * (1 / grid.step));
  return {j * grid.step, grid.index(j, Rounding::rint), grid.step, grid.positions()};
}

// Each cell holds its chord as intercept + slope * x. Where f(0) = 0, the cells on either side of zero have
// no intercept, and so keep a tiny x's relative accuracy. The last node has a level cell of its own.
Value interpolate(Setting& setting, const std::string& function, Value x, double lo, double hi) {
  const Grid grid = grid_over(setting, lo, hi, kDefaultLinearBits);
  const std::vector<double> positions = grid.positions();
  std::vector<double> intercepts = values_at(function, positions);
  std::vector<double> slopes(positions.size());
  for (size_t j = 0; j + 1 < positions.size(); ++j) {
    slopes[j] = (intercepts[j + 1] - intercepts[j]) / grid.step;
    intercepts[j] -= slopes[j] * positions[j];
  }
  const Value index = grid.index(x * (1 / grid.step), Rounding::floor);
  const Value slope = lookup(index, x.type(), slopes);
  return mad(slope, x, lookup(index, x.type(), intercepts));
}

Value interpolate_saturating(Setting& setting, const std::string& function, Value x, const Domain& domain,
                             double first, double last) {
  // Whole numbers are values of every type, and nodes of all but the smallest tables.
  first = std::floor(first);
  last = std::ceil(last);
  const Domain range = domain.held(first, last);
  return interpolate(setting, function, setting.guard() ? clamp(x, domain, first, last) : x, range.lo,
                     range.hi);
}

}  // namespace ulplab::kernels
