#pragma once

#include "ulplab/request/options.h"

namespace ulplab::request {

// Every option. Two rows may have one name if no use takes both.
std::span<const Option> option_table();

}  // namespace ulplab::request
