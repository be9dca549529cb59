#pragma once

#include <string>
#include <vector>

#include "ulplab/render/scale.h"

namespace ulplab::render {

// The parts of a chart. Positions are in the units of its scales, and all text is plain text.

struct Dot {
  double x = 0;
  double y = 0;
  std::string tip{};    // shown on hover
  std::string label{};  // written beside it if there is room
  bool faulty = false;
  bool ringed = false;
  double x_end = 0;  // the right end of a bin or a bar
};

struct Series {
  enum class Kind { bins, bars, line, dots, front };

  Kind kind = Kind::dots;
  std::string name{};  // for the legend
  size_t colour = 0;
  std::vector<Dot> dots{};
  std::vector<Dot> faults{};  // stretches of x, marked in a strip above the chart
  std::string suffix{};       // follows the name in the legend
};

// A dashed line across the chart.
struct Rule {
  double at = 0;
  std::string name;
  bool upright = false;
};

struct Chart {
  std::string title;
  Scale x{};
  Scale y{};
  std::vector<Series> series{};
  std::vector<Rule> rules{};
  std::vector<Dot> tips{};   // stretches of x that show a text on hover
  bool wide = true;          // whether it takes a whole row, and not half of one
  std::vector<Dot> bands{};  // stretches of x that are shaded
  std::string note{};        // stands under the chart
};

struct Plot {
  std::string title;
  std::vector<Chart> charts{};
  std::vector<std::string> notes{};    // how to read it
  std::vector<std::string> caveats{};  // what its figures rest on
};

// Series past this many in a chart repeat a colour.
inline constexpr size_t kMostSeries = 8;

// One plot with the charts and the notes of all.
Plot stacked(const std::vector<Plot>& plots);

inline constexpr double kPlotWidth = 900;

// A whole SVG file, with no script and no reference outside itself. It can also stand inside HTML.
std::string svg_of(const Plot& plot, double width = kPlotWidth);

}  // namespace ulplab::render
