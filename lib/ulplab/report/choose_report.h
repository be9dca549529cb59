#pragma once

#include "ulplab/report/reports.h"
#include "ulplab/search/choose.h"

namespace ulplab::report {

using search::Choice;
using search::Constraints;

// What `choose` prints: a choice for each dtype and target.
std::string report_choose(std::span<const Choice> choices, const Constraints& constraints,
                          const Style& style);
Json json_choose(std::span<const Choice> choices, const Constraints& constraints);

// The same as text and Markdown have it.
std::vector<Table> choose_tables(std::span<const Choice> choices, const Constraints& constraints);

// "1 ULP (or 1e-06 absolute) and 500 cycles over 1:2, allowing zero_sign"
std::string constraints_text(const Constraints& constraints);

// For the closest kernel of a search with no winner: how to accept flushing, if that is what it fails by.
std::optional<std::string> flushing_hint(const Result& closest, const Constraints& constraints);

// Each kernel that it names, once: the best first, if there is one.
std::vector<const Result*> results_in(const Choice& choice);

}  // namespace ulplab::report
