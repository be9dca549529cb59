#pragma once

#include <span>
#include <string>

#include "ulplab/report/reports.h"
#include "ulplab/search/choose.h"

namespace ulplab::report {

// What `choose` prints: a choice for each dtype and target.
std::string report_choose(std::span<const search::Choice> choices, const search::Constraints& constraints,
                          const Style& style);
Json json_choose(std::span<const search::Choice> choices, const search::Constraints& constraints);

// The same as text and Markdown have it.
std::vector<Table> choose_tables(std::span<const search::Choice> choices,
                                 const search::Constraints& constraints);

// Each kernel that it names, once: the best first, if there is one.
std::vector<const Result*> results_in(const search::Choice& choice);

}  // namespace ulplab::report
