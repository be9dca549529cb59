#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ulplab/report/result_row.h"

namespace ulplab::experiment {

// FIELD RELATION VALUE, as in "max_ulp <= 1" or "standard == passes".
struct Condition {
  std::string field;
  std::string relation;
  std::string value;
  std::optional<double> number{};

  std::string text() const;
  bool orders() const { return relation != "==" && relation != "!="; }

  // Never for an error where the row has faults, or is of an operator with mistakes.
  bool holds_for(const report::ResultRow& row) const;

  // As `choose` takes it, if it is an upper limit on a largest error.
  std::optional<score::Budget> budget() const;
};

Condition parse_condition(std::string_view text);

bool is_error(std::string_view field);

}  // namespace ulplab::experiment
