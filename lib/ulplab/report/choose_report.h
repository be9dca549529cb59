#pragma once

#include <span>
#include <string>

#include "ulplab/decide/choose.h"
#include "ulplab/report/reports.h"

namespace ulplab {

// What `choose` prints: a choice for each dtype and target.
std::string report_choose(std::span<const Choice> choices, const Wish& wish, const Style& style);

}  // namespace ulplab
