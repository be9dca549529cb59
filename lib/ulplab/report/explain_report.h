#pragma once

#include "ulplab/explain/rows.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

struct Explained {
  // How the input was found.
  enum class Pick { given, worst, fault };

  Candidate candidate;
  explain::Explanation explanation;
  Pick pick = Pick::given;
  bool at_bounds = false;
  std::string swept{};  // for worst and fault: "all 65,536"

  // "1.5: the first fault of all 65,536 inputs"
  std::string pick_text(const std::string& input) const;
};

struct ExplainedRow {
  Candidate candidate;
  explain::RowExplanation explanation;
  Explained::Pick pick = Explained::Pick::given;
  bool at_bounds = false;
};

std::string_view name_of(Explained::Pick pick);

// Either all have steps, or all have calls.
std::string report_explain(std::span<const Explained> all, const Style& style);

std::string report_explain(std::span<const ExplainedRow> all, const Style& style);

// The same for those that have calls.
std::string report_calls(std::span<const Explained> all, const Style& style);

}  // namespace ulplab::report
