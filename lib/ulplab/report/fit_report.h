#pragma once

#include <optional>
#include <string>

#include "ulplab/fit/fit.h"
#include "ulplab/report/reports.h"

namespace ulplab {

// What `fit` prints. `measured` is the polynomial on the target, if it can run there.
std::string report_fit(const FitProblem& problem, const Fit& fit, const std::optional<Result>& measured,
                       const Style& style);
nlohmann::ordered_json json_fit(const FitProblem& problem, const Fit& fit,
                                const std::optional<Result>& measured);

}  // namespace ulplab
