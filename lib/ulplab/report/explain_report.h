#pragma once

#include <span>
#include <string>

#include "ulplab/explain/explain.h"
#include "ulplab/report/reports.h"

namespace ulplab {

struct Explained {
  // How the input was found.
  enum class Pick { given, worst, fault };

  Candidate candidate;
  Explanation explanation;
  Pick pick = Pick::given;
  bool at_bounds = false;
  std::string swept{};  // for worst and fault: "all 65,536"
};

std::string report_explain(std::span<const Explained> all, const Style& style);

}  // namespace ulplab
