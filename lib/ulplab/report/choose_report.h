#pragma once

#include "ulplab/report/search_report.h"

namespace ulplab::report {

using search::Choice;

// What `choose` prints: a choice for each dtype and target.
std::string report_choose(std::span<const Choice> choices, const Constraints& constraints,
                          const Style& style);

// The same as text and Markdown have it.
std::vector<Table> choose_tables(std::span<const Choice> choices, const Constraints& constraints,
                                 const Words& columns = {});

// Each kernel that it names, once: the best first, if there is one.
std::vector<const Result*> results_in(const Choice& choice);

}  // namespace ulplab::report
