#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace ulplab::experiment {

// The forms of a report that programs read, each made from the JSON that run_experiment() gives.

// Every result, a row each.
std::string report_csv(const nlohmann::ordered_json& report);

// Indented, but with each result on one line.
std::string report_json(const nlohmann::ordered_json& report);

}  // namespace ulplab::experiment
