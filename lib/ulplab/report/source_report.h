#pragma once

#include <string>

#include "ulplab/report/reports.h"

namespace ulplab {

// The candidate as a .ulp file. As text it is that file and nothing else.
std::string report_source(const Candidate& candidate, const Style& style);

}  // namespace ulplab
