#pragma once

#include <span>

#include "ulplab/meter/measure.h"
#include "ulplab/render/table.h"

namespace ulplab::report {

// Results of an operator over rows, one to a line.
render::Table rows_table(std::span<const meter::Result> results);

}  // namespace ulplab::report
