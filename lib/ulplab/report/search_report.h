#pragma once

#include "ulplab/report/result_table.h"
#include "ulplab/search/choose.h"

// What the reports of `choose` and `optimize` share.

namespace ulplab::report {

using search::Constraints;

// "1 ULP (or 1e-06 absolute) and 500 cycles over 1:2, allowing zero_sign"
std::string constraints_text(const Constraints& constraints);

// For the closest kernel of a search with no winner: how to accept flushing, if that is what it fails by.
std::optional<std::string> flushing_hint(const Result& closest, const Constraints& constraints);

// Max ULP, and the metrics of the budgets.
std::vector<score::Metric> shown_metrics(const Constraints& constraints);

// "0.5018 ULP"
std::string error_with_unit(score::Metric metric, double error);

// "0.5018 ULP at bounds; faults: 0; inputs: all 65,536"
std::string errors_text(const Result& result, const Constraints& constraints);

// Adds the cycles, errors, faults and inputs.
void add_figure_columns(ResultTable& rows, const Constraints& constraints, bool what_if = false);

// The caveats of results whose errors and faults are shown at bounds.
std::vector<std::string> search_notes(std::vector<Result> results);

// A document with the dtype, target and budget keys.
Json json_search(const meter::KernelOptions& options, const Constraints& constraints);

// Says that the closest kernel needs more registers than its target has.
std::string spill_note(const Candidate& closest);

}  // namespace ulplab::report
