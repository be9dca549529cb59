#pragma once

#include "ulplab/render/chart.h"
#include "ulplab/render/table.h"

// HTML for the output of a notebook's cell. A page is shared with the notebook and with other results, so it
// has no style sheet, no script and no id, and tables take the notebook's own look.

namespace ulplab::python {

// The first table, then the plots, then the other tables.
std::string cell_html(const std::vector<render::Table>& tables, const std::vector<render::Plot>& plots = {});

// Text as a terminal shows it, and then the plots.
std::string cell_html(std::string_view text, const std::vector<render::Plot>& plots = {});

}  // namespace ulplab::python
