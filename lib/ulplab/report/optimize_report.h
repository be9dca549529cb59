#pragma once

#include "ulplab/optimizer/optimize.h"
#include "ulplab/report/search_report.h"

namespace ulplab::report {

// A search, and what it was asked.
struct Optimized {
  optimizer::Outcome outcome;
  Constraints constraints;
  std::vector<std::string> command;  // that gives the same outcome
};

// What `optimize` prints.
std::string report_optimize(const Optimized& optimized, const Style& style);
Json json_optimize(const Optimized& optimized);

// A kernel that the search found, as a .ulp file whose header says what it is and how it was made.
std::string file_of(const Optimized& optimized, const optimizer::Found& found);

}  // namespace ulplab::report
