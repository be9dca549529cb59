#pragma once

#include <span>
#include <string>
#include <vector>

#include "ulplab/render/chart.h"
#include "ulplab/report/result_row.h"
#include "ulplab/search/choose.h"

namespace ulplab::report {

// Each splits the rows into as many charts as stay legible. docs/plots.md shows them.

// Max ULP against x, of the rows that have a profile.
render::Plot error_plot(const Rows& rows);

// How many outputs are at each distance from the correctly rounded one.
render::Plot distance_plot(const Rows& rows);

// One field against another, with a line through the rows that differ in `x` alone.
render::Plot line_plot(const Rows& rows, const std::string& y, const std::string& x,
                       const std::vector<render::Rule>& rules = {});

// Bars of one field, at each value of another. The `baselines` stand beside the rows that they belong to.
render::Plot bar_plot(const Rows& rows, const std::string& y, const std::string& by, const Rows& baselines);

// A field against a count of cycles, with the front. The `chosen` rows are ringed.
render::Plot front_plot(const Rows& rows, const std::string& y, const Rows& chosen = {},
                        const std::vector<render::Rule>& rules = {}, const std::string& cost = "cycles");

// All that the rows of `measure` give matter for.
std::vector<render::Plot> measure_plots(std::span<const ResultRow> results);

render::Plot choose_plot(std::span<const search::Choice> choices, const search::Constraints& constraints);

// Max ULP against x. The rows have profiles of one dtype and range, and a name each.
render::Chart profile_chart(std::string title, const Rows& rows, const std::vector<std::string>& names);

// The same in a few lines of block characters, for those of the rows that have a profile.
std::string terminal_profiles(const Rows& rows);

}  // namespace ulplab::report
