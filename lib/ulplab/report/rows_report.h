#pragma once

#include <span>

#include "ulplab/meter/measure.h"
#include "ulplab/render/table.h"

namespace ulplab {

// Results of an operator over rows, one to a line.
Table rows_table(std::span<const Result> results);

}  // namespace ulplab
