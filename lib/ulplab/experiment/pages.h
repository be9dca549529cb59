#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ulplab/render/document.h"
#include "ulplab/report/reports.h"

namespace ulplab::experiment {

// The forms of a report, each made from the JSON that run_experiment() gives.

// Its answers, then each question. Its title is a heading of this level.
render::Document report_document(const nlohmann::ordered_json& report, int level);

// Each question with its answer.
render::Bullets report_answers(const nlohmann::ordered_json& report);

// Every result, a row each.
std::string report_csv(const nlohmann::ordered_json& report);

// Indented, but with each result on one line.
std::string report_json(const nlohmann::ordered_json& report);

// What `report` prints, from an array of reports.
std::string report_summary(const nlohmann::ordered_json& reports, const report::Style& style);

// Adds the tables and plots of one question of a report's JSON. The names of its plots' files start with
// `id`.
void add_section(render::Document& document, const nlohmann::ordered_json& question, const std::string& id);

}  // namespace ulplab::experiment
