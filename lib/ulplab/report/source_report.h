#pragma once

#include <string>

#include "ulplab/codegen/ascendc.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

// The candidate as a .ulp file. As text it is that file and nothing else.
std::string report_source(const meter::Candidate& candidate, const Style& style);

// The same for an Ascend C operator, with its own tile and cost.
std::string report_export(const meter::Candidate& candidate, const codegen::Exported& exported,
                          const Style& style);

}  // namespace ulplab::report
