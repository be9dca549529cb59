#include "ulplab/fit/stages.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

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

// Whether the function swings widely, many times, over the stretch beside x that blows_up() looks at.
bool oscillates(const exact::Expression& function, double x, double lo, double hi) {
  constexpr int kProbes = 64;
  constexpr int kManyTurns = 16;
  const double room = hi - x > x - lo ? hi - x : lo - x;
  const double reach = std::copysign(std::min(std::abs(x) * 0x1p-32, std::abs(room)), room);
  const auto at = [&](int i) {
    // Even steps could be whole periods.
    return real_at(function, x + reach * std::pow(static_cast<double>(i) / kProbes, std::numbers::sqrt2));
  };
  int turns = 0;
  Real before = at(0);
  Real here = at(1);
  for (int i = 2; i <= kProbes; ++i) {
    const Real next = at(i);
    if ((here - before) * (here - next) > here * here * 1e-6) ++turns;
    before = std::exchange(here, next);
  }
  return turns >= kManyTurns;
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

bool blows_up_within(const exact::Expression& function, double x, double lo, double hi) {
  return isinf(real_at(function, x)) || (x < hi && blows_up(function, x, 1)) ||
         (x > lo && blows_up(function, x, -1));
}

}  // namespace

std::optional<Singularity> find_singularity(const exact::Expression& function, double lo, double hi) {
  for (const double x : suspects(function, lo, hi)) {
    const bool grows = blows_up_within(function, x, lo, hi);
    if ((grows || x == lo || x == hi) && oscillates(function, x, lo, hi)) return Singularity{x, false};
    if (grows) return Singularity{x, true};
  }
  return std::nullopt;
}

std::optional<double> find_zero(const exact::Expression& function, double lo, double hi) {
  const exact::Expression reciprocal = reciprocal_of(function);
  for (const double x : suspects(reciprocal, lo, hi)) {
    if (x != 0 && blows_up_within(reciprocal, x, lo, hi)) return x;
  }
  return std::nullopt;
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
