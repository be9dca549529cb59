#pragma once

#include "ulplab/report/result_row.h"

// A result's figures as they stand in a sentence or a title, where a table's digits would get in the way.

namespace ulplab::report {

// "0.5018", "18,431" or "4.9e-3". It is empty where there is no value.
std::string short_figure(const ResultRow& row, std::string_view field);

// The ends of each input's range, as in "[1, 2]".
Words intervals_of(const ResultRow& row);

// "x and y in [1, 2]", "x in [1, 2] and y in [3, 4]", or nothing where there is no range.
std::string range_words(const ResultRow& row);

}  // namespace ulplab::report
