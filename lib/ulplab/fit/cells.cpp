#include "ulplab/fit/cells.h"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "ulplab/base/stop.h"
#include "ulplab/fit/exchange.h"

namespace ulplab::fit {

std::vector<Subinterval> subdivide(const exact::Expression& function, double lo, double hi, int deepest,
                                   const std::function<bool(const exact::Segment&)>& enough) {
  constexpr size_t kMostCells = 4096;
  exact::Screen screen(function);
  std::vector<Subinterval> cells;
  std::vector<Subinterval> open = {{lo, hi, false}};
  if (lo < 0 && hi > 0) open = {{lo, 0, false}, {0, hi, false}};
  for (int depth = 0; !open.empty(); ++depth) {
    const bool last = depth == deepest || cells.size() + open.size() >= kMostCells;
    std::vector<Subinterval> halves;
    for (Subinterval cell : open) {
      throw_if_stopped();
      cell.resolved = enough(screen.over(cell.lo, cell.hi));
      const double middle = std::midpoint(cell.lo, cell.hi);
      if (cell.resolved || last || middle == cell.lo || middle == cell.hi) {
        cells.push_back(cell);
      } else {
        halves.insert(halves.end(), {{cell.lo, middle, false}, {middle, cell.hi, false}});
      }
    }
    open = std::move(halves);
  }
  std::ranges::sort(cells, {}, &Subinterval::lo);
  return cells;
}

std::vector<double> spread(double lo, double hi, int count) {
  std::vector<double> xs;
  for (int i = 0; i <= count; ++i) {
    const double x = std::min(crowded(lo, hi, static_cast<double>(i) / count), hi);
    if (xs.empty() || x > xs.back()) xs.push_back(x);
  }
  return xs;
}

double summit(const std::function<double(double)>& height, double lo, double hi, int steps) {
  constexpr double kShare = 2 - std::numbers::phi;
  double best = lo + (hi - lo) * kShare;
  double most = height(best);
  for (int step = 0; step < steps; ++step) {
    const double x = best + (hi - best > best - lo ? hi - best : lo - best) * kShare;
    if (x == best) break;
    if (const double here = height(x); here > most) {
      (x > best ? lo : hi) = best;
      best = x;
      most = here;
    } else {
      (x > best ? hi : lo) = x;
    }
  }
  return best;
}

std::vector<size_t> highest_peaks(const std::vector<double>& heights, size_t most) {
  std::vector<size_t> peaks;
  for (size_t i = 0; i < heights.size(); ++i) {
    if ((i == 0 || heights[i] > heights[i - 1]) && (i + 1 == heights.size() || heights[i] >= heights[i + 1]))
      peaks.push_back(i);
  }
  std::ranges::stable_sort(peaks, std::greater(), [&](size_t i) { return heights[i]; });
  peaks.resize(std::min(peaks.size(), most));
  return peaks;
}

}  // namespace ulplab::fit
