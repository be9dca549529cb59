#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "ulplab/meter/measure.h"

namespace ulplab {

// The pieces that the JSON of several commands shares. docs/command-line.md lists the keys.

using Json = nlohmann::ordered_json;

// {"schema": 1}
Json json_document();

// The whole object of `measure`.
Json json_of(const Result& result);

// The kernel, params, function, dtype and target keys, and for an Ascend C operator, the operator key.
Json json_identity(const Candidate& candidate);
Json json_operator(const Candidate& candidate);

// The buffer_bytes and cycles keys.
Json json_cost(const Candidate& candidate);

Json json_input(const Candidate& candidate, Input input);

// The input, got, want, ulp, fault and distance keys.
Json json_of(const Candidate& candidate, const Evaluation& evaluation);

// null for an error that has no value.
Json json_error(double error);

// {"schema": 1, "results": [...]}
std::string json_results(const Json& results);

std::string json_text(const Json& json);

}  // namespace ulplab
