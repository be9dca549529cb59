#pragma once

#include "ulplab/meter/compare.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

// The object of `measure`, and what `compare` adds to it.
Json json_of(const meter::Comparison& comparison);

std::string report_compare(const meter::Comparison& comparison, const Style& style);

// What `run` or `inputs` wrote.
struct Written {
  std::vector<std::string> files;
  Type dtype = Type::fp32;
  uint64_t elements = 0;
};

std::string report_run(const Candidate& candidate, const Written& written, bool at_bounds,
                       const Style& style);
std::string report_inputs(bool exhaustive, const Written& written, const Style& style);

}  // namespace ulplab::report
