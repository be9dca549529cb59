#pragma once

#include <string>

#include "ulplab/render/chart.h"
#include "ulplab/report/result_row.h"

namespace ulplab::report {

// Max ULP against x. The rows have profiles of one dtype and range, and a name each.
render::Chart profile_chart(std::string title, const Rows& rows, const std::vector<std::string>& names);

// The same in a few lines of block characters, for those of the rows that have a profile.
std::string terminal_profiles(const Rows& rows);

}  // namespace ulplab::report
