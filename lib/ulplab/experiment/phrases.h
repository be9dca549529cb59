#pragma once

#include "ulplab/experiment/answered.h"

// The words for results and their figures. Each gives nothing if no row has the field.

namespace ulplab::experiment {

// "0.5018 to 18,431", or "Div and Sqrt". A figure that would look like the limit of one of the conditions
// that it breaks gets more digits.
std::string span_of(const Rows& rows, const std::string& field, const std::vector<Condition>& want = {});

// "351 to 842 cycles"
std::string amount_of(const Answered& question, const Rows& rows, const std::string& field);

// "the cost is 351 to 842 cycles"
std::string clause_of(const Answered& question, const Rows& rows, const std::string& field);

// What tells the row from the others of its group, as in "native" or "divide.ulp steps=1".
std::string short_name(const Answered& question, const ResultRow& row);

// "at most 2"
std::string limit_words(const Condition& condition);

// Whether the row's own figure breaks the condition, as opposed to a fault or a mistake that bars the row.
bool breaks(const ResultRow& row, const Condition& condition);

}  // namespace ulplab::experiment
