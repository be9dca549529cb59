#pragma once

#include "ulplab/meter/rows.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

// What `measure` prints for functions of rows: a line for each result, or a lone result and its families.
std::vector<Table> rows_tables(std::span<const Result> results, const Words& columns);

// The values of the keys "families" and "worst_row", which are null unless the function is one of rows.
Json json_families(const Result& result);
Json json_worst_row(const Result& result);

Json json_of(const score::RowPlace& place);

// "element 5 of the row constant:3"
std::string place_text(const score::RowPlace& place);

struct RowEvaluations {
  Candidate candidate;
  std::vector<meter::RowEvaluation> rows;
};

std::string report_row_eval(std::span<const RowEvaluations> evaluations, const Style& style);

}  // namespace ulplab::report
