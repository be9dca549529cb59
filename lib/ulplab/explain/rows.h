#pragma once

#include "ulplab/explain/explain.h"
#include "ulplab/meter/rows.h"
#include "ulplab/score/row_graph.h"

namespace ulplab::explain {

// One site of a row's graph, at the element of interest.
struct RowLine {
  int site = -1;
  int step = -1;       // the one that is shown
  double ideal = 0;    // its value where the whole program is exact
  double effect = 0;   // of all the site's steps
  int64_t cycles = 0;  // the same
  Mishap event = Mishap::none;
  std::vector<int> operands{};  // the nearest steps before it that have a site, are inputs or are constants
};

// Why one output of a row is what it is.
struct RowExplanation {
  score::RowPlace place;
  meter::Evaluation evaluation;
  std::vector<score::RowNode> nodes{};
  std::vector<score::RowSite> sites{};
  std::string gap{};  // what could not be followed
  std::vector<RowLine> lines{};
  // Where the function has no ULP, errors are in ULP of this, the largest output of the row.
  std::optional<double> scale{};
  // Its steps are those at the element of interest, and it has none if the output cannot be followed.
  Explanation explanation{};
  // The same steps, except that those which the cause names are at the element where it happens.
  std::vector<TracedStep> at_cause{};
  std::optional<int64_t> cause_element{};
  int64_t cause_count = 0;  // of the elements at which it happens
  bool lacks_eps = false;   // the method is off, and would be right if eps were 0
};

// With `at_bounds`, a row that no sweep has picked is run the way that is worst for it. Throws for a compiled
// function.
RowExplanation explain_row(const meter::Candidate& candidate, meter::NamedRow row, bool at_bounds);

}  // namespace ulplab::explain
