#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/render/chart.h"
#include "ulplab/report/result_row.h"
#include "ulplab/search/choose.h"

namespace ulplab {

// Each splits the rows into as many charts as stay legible. docs/plots.md shows them.

// Max ULP against x, of the rows that have a profile.
Plot error_plot(const Rows& rows);

// How many outputs are at each distance from the correctly rounded one.
Plot distance_plot(const Rows& rows);

// One field against another, with a line through the rows that differ in `x` alone.
Plot line_plot(const Rows& rows, const std::string& y, const std::string& x,
               const std::vector<Rule>& rules = {});

// A field against cycles, with the front. The `chosen` rows are ringed.
Plot front_plot(const Rows& rows, const std::string& y, const Rows& chosen = {},
                const std::vector<Rule>& rules = {});

// All that the rows of `measure` give matter for.
std::vector<Plot> measure_plots(std::span<const ResultRow> results);

Plot choose_plot(std::span<const Choice> choices, const Constraints& constraints);

}  // namespace ulplab
