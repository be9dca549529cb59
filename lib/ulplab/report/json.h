#pragma once

#include <nlohmann/json.hpp>

#include "ulplab/report/cells.h"

namespace ulplab::report {

// The pieces that the JSON of several commands shares. docs/command-line.md lists the keys.

using Json = nlohmann::ordered_json;

// {"schema": 1}
Json json_document();

// The whole object of `measure`, which result_fields.cpp defines.
Json json_of(const Result& result);

// The kernel, params, function, dtype and target keys, and any that the subject adds.
Json json_identity(const Candidate& candidate);

// The buffer_bytes and cycles keys.
Json json_cost(const std::optional<lower::Cost>& estimate);

// An input as a list of bit patterns, and back.
Json json_input(const Candidate& candidate, score::Input input);
score::Input input_of(Type dtype, const Json& patterns);

// The input, got, want, ulp and fault keys. The second adds the distance.
Json json_point(const Candidate& candidate, const meter::Evaluation& evaluation);
Json json_of(const Candidate& candidate, const meter::Evaluation& evaluation);

// The value of a result's "standard" key: null where there is no verdict.
Json json_standard(const Candidate& candidate, const std::optional<standards::StandardVerdict>& verdict);

// Each gives null where there is no value.
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
Json json_error(double error);

// {"schema": 1, "results": [...]}
Json json_results(const Json& results);
// The same, but one result stands alone.
Json json_one_or_all(const Json& results);

// Gives null where there is nothing at the pointer.
Json json_at(const Json& json, std::string_view pointer);

// A value or a list of strings as a cell shows it. Null is empty.
std::string plain_text(const Json& value, std::string_view separator = " ");

std::string json_text(const Json& json);

}  // namespace ulplab::report
