#pragma once

#include <optional>
#include <string>

#include "ulplab/fit/fit.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {

// What `fit` prints. `measured` is the polynomial on the target, if it can run there.
std::string report_fit(const fit::FitProblem& problem, const fit::Fit& fit,
                       const std::optional<meter::Result>& measured, const Style& style);
nlohmann::ordered_json json_fit(const fit::FitProblem& problem, const fit::Fit& fit,
                                const std::optional<meter::Result>& measured);

}  // namespace ulplab::report
