#include "ulplab/fit/stages.h"

#include <algorithm>
#include <cmath>

#include "ulplab/base/lists.h"
#include "ulplab/base/stop.h"
#include "ulplab/fit/cells.h"
#include "ulplab/fit/real.h"

namespace ulplab::fit {
namespace {

constexpr int kMostHalvings = 160;
constexpr int kScanPoints = 1024;
constexpr size_t kMostSuspects = 32;
constexpr int kStepsToOneDouble = 90;

exact::Expression reciprocal_of(exact::Expression function) {
  const int result = static_cast<int>(function.nodes.size()) - 1;
  function.nodes.push_back({.literal = "1"});
  function.nodes.push_back({exact::Expression::Kind::divide, result + 1, result});
  return function;
}

// Approaches x from one side, by equal factors. Only at a pole do the increases in |f| fail to shrink.
bool blows_up(const exact::Expression& function, double x, double side) {
  const auto size = [&](int step) {
    const double distance = x == 0 ? power_of_two(-200 * step) : std::abs(x) * power_of_two(-32 - 5 * step);
    return Real(abs(real_at(function, x + side * distance)));
  };
  const Real far = size(1);
  const Real middle = size(2);
  const Real near = size(3);
  return isinf(near) || (middle - far > far * 0x1p-100 && near - middle > (middle - far) * 0.9);
}

// Possible poles: where the screen finds no bound and, for functions that it lacks, the highest peaks of |f|.
std::vector<double> suspects(const exact::Expression& function, double lo, double hi) {
  std::vector<double> xs = {lo, hi};
  if (lo < 0 && hi > 0) xs.push_back(0);
  std::vector<Subinterval> cells =
      subdivide(function, lo, hi, kMostHalvings, [](const exact::Segment& segment) {
        return !segment.bounds.is_unknown() && std::isfinite(segment.bounds.lo) &&
               std::isfinite(segment.bounds.hi);
      });
  std::erase_if(cells, [](const Subinterval& cell) {
    return cell.resolved || cell.hi - cell.lo > std::abs(cell.lo) * 0x1p-50;
  });
  const size_t stride = cells.size() / (4 * kMostSuspects) + 1;
  for (size_t i = 0; i < cells.size(); i += stride) xs.push_back(cells[i].lo);

  const auto height = [&](double x) {
    throw_if_stopped();
    const Real f = real_at(function, x);
    return isnan(f) ? -exact::kInfinity : static_cast<double>(log(abs(f)));
  };
  const std::vector<double> grid = spread(lo, hi, kScanPoints);
  for (const size_t i : highest_peaks(mapped(grid, height), kMostSuspects))
    xs.push_back(
        summit(height, grid[i > 0 ? i - 1 : i], grid[std::min(i + 1, grid.size() - 1)], kStepsToOneDouble));
  return xs;
}

std::optional<double> first_pole(const exact::Expression& function, double lo, double hi, bool but_zero) {
  for (const double x : suspects(function, lo, hi)) {
    if (x == 0 && but_zero) continue;
    if (isinf(real_at(function, x)) || (x < hi && blows_up(function, x, 1)) ||
        (x > lo && blows_up(function, x, -1)))
      return x;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> find_pole(const exact::Expression& function, double lo, double hi) {
  return first_pole(function, lo, hi, false);
}

std::optional<double> find_zero(const exact::Expression& function, double lo, double hi) {
  return first_pole(reciprocal_of(function), lo, hi, true);
}

std::optional<int> order_at_zero(const exact::Expression& function, double lo, double hi) {
  if (lo > 0 || hi < 0) return 0;
  std::optional<int> order;
  Real leading;
  for (const double end : {lo, hi}) {
    if (end == 0) continue;
    const double x = std::copysign(0x1p-300, end);
    const Real f = real_at(function, x);
    const auto slope = static_cast<double>(log2(real_at(function, 2 * x) / f));
    if (!(std::abs(slope - std::round(slope)) < 1e-6 && std::abs(slope) < 1000)) return std::nullopt;
    // No polynomial follows a function whose two sides differ in power or in sign.
    const auto power = static_cast<int>(std::round(slope));
    const Real factor = f / pow(Real(x), power);
    if (order && (power != *order || (factor < 0) != (leading < 0))) return std::nullopt;
    order = power;
    leading = factor;
  }
  return order;
}

}  // namespace ulplab::fit
