#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "ulplab/meter/candidate.h"
#include "ulplab/standards/standards.h"

namespace ulplab::report {

// The value of a result's "standard" key: null where there is no verdict.
nlohmann::ordered_json json_standard(const meter::Candidate& candidate,
                                     const std::optional<standards::StandardVerdict>& verdict);

// "fails opencl: max_ulp 2.25 (over the limit 2); worst at 1.5 (0x3e00)"
std::string standard_text(const meter::Candidate& candidate, const standards::StandardVerdict& verdict);

}  // namespace ulplab::report
