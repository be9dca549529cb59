#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ulplab/meter/candidate.h"

namespace ulplab::codegen {

struct Exported {
  std::string text;
  lower::Cost cost;                // of the operator as it is written, at its own tile
  int extra_calls = 0;             // those that the kernel's listing does not have
  std::vector<std::string> notes;  // where it differs from what was asked for
};

// The kernel as one Ascend C operator file. `target_argument` is the name or path that loads its target.
// Throws if the kernel needs something that Ascend C has no call for.
Exported export_operator(const meter::Candidate& asked, std::string_view target_argument);

// The kernel as a header with one inline function on local tensors. `error` gives its heading's line on
// accuracy.
Exported export_function(const meter::Candidate& asked, const std::optional<std::string>& given_name,
                         const std::function<std::string()>& error);

}  // namespace ulplab::codegen
