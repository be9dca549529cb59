#pragma once

#include "ulplab/gate/check.h"

namespace ulplab::gate {

// The words of a command that shows a breach, from the folder that `check` was run in.
std::vector<std::string> reproducing_words(const Checked& checked, const Breach& breach);

}  // namespace ulplab::gate
