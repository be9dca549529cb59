#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "ulplab/render/document.h"

namespace ulplab::experiment {

// Adds the tables and plots of one question of a report's JSON. The names of its plots' files start with
// `id`.
void add_section(render::Document& document, const nlohmann::ordered_json& question, const std::string& id);

}  // namespace ulplab::experiment
