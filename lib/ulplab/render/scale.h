#pragma once

#include <span>
#include <string>
#include <vector>

namespace ulplab::render {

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
  bool names = false;  // whether the ticks are names, which are slanted rather than left out when they crowd

  // The position of a value, from 0 at `lo` to 1 at `hi`. Values beyond an end are clamped.
  double share(double value) const;
};

// "0.5", "2000", "1e-20"
std::string tick_text(double value);

// The same, rounded to four digits.
std::string rounded_text(double value);

// A scale from exactly `lo` to `hi`, with up to about `most` ticks at round numbers.
Scale linear_scale(std::string title, double lo, double hi, int most = 8);

// A scale from zero, or below if a value is negative, to a round number above the values. With `may_log`,
// values that span orders of magnitude get a logarithmic scale, and those below `floor` count as `floor`.
Scale scale_for(std::string title, std::span<const double> values, bool may_log, double floor = 1e-300);

// A logarithmic scale of whole decades that holds `least` and `most`.
Scale log_scale(std::string title, double least, double most);

}  // namespace ulplab::render
