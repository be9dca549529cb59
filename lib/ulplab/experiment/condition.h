#pragma once

#include "ulplab/report/result_row.h"

namespace ulplab::experiment {

using report::Json;
using report::ResultRow;
using report::Rows;

// FIELD RELATION VALUE, as in "max_ulp <= 1" or "standard == passes".
struct Condition {
  std::string field;
  std::string relation;
  std::string value;
  std::optional<double> number{};

  std::string text() const;
  bool orders() const { return relation != "==" && relation != "!="; }

  // A condition on an error never holds for a row with faults, or for an operator with mistakes.
  bool holds_for(const ResultRow& row) const;

  // The condition as a budget for `choose`, if it is an upper limit on a maximum error.
  std::optional<score::Budget> budget() const;
};

Condition parse_condition(std::string_view text);

bool is_error(std::string_view field);

}  // namespace ulplab::experiment
