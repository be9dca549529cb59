#pragma once

#include <span>
#include <string>
#include <vector>

namespace ulplab {

struct Tick {
  double at = 0;
  std::string text;
};

// One axis of a chart.
struct Scale {
  std::string title;
  double lo = 0;
  double hi = 1;
  bool log = false;
  std::vector<Tick> ticks{};

  // From 0 at `lo` to 1 at `hi`. A value past an end is at that end.
  double share(double value) const;
};

// "0.5", "2000", "1e-20"
std::string tick_text(double value);

// From `lo` to `hi` as they are, with about `most` round ticks at most.
Scale linear_scale(std::string title, double lo, double hi, int most = 8);

// From zero, or below, to a round number above the values. With `may_log`, values that span orders of
// magnitude get a logarithmic scale, which stops at `floor`.
Scale scale_for(std::string title, std::span<const double> values, bool may_log, double floor = 1e-300);

// Whole decades that hold both.
Scale log_scale(std::string title, double least, double most);

}  // namespace ulplab
