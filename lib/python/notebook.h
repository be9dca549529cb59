#pragma once

#include "ulplab/commands/commands.h"
#include "ulplab/render/chart.h"

// HTML for the output of a notebook's cell. A page is shared with the notebook and with other results, so it
// has no style sheet, no script and no id, and tables take the notebook's own look.

namespace ulplab::python {

// The report's text, with its tables as HTML tables. The plots follow the first table.
std::string cell_html(const commands::Report& report, report::Style style,
                      const std::vector<render::Plot>& plots);

}  // namespace ulplab::python
