#include "ulplab/report/json.h"

#include "ulplab/number/value_text.h"

namespace ulplab::report {

Json json_document() { return {{"schema", 1}}; }

Json json_error(double error) { return error < 0 ? Json() : Json(error); }

score::Input input_of(Type dtype, const Json& patterns) {
  score::Input input{};
  for (size_t i = 0; i < patterns.size(); ++i)
    input.at(i) = parse_value(format_of(dtype), "bits:" + patterns.at(i).get<std::string>());
  return input;
}

Json json_input(const Candidate& candidate, score::Input input) {
  return split(input_bits_text(candidate, input), ",");
}

Json json_point(const Candidate& candidate, const meter::Evaluation& evaluation) {
  return {{"input", json_input(candidate, evaluation.input)},
          {"got", bits_text(candidate.options.result_type(), evaluation.got)},
          {"want", !evaluation.verdict.has_want()
                       ? Json()
                       : Json(bits_text(candidate.options.result_type(), evaluation.verdict.want))},
          {"ulp", json_error(evaluation.verdict.error[score::kUlp])},
          {"fault", or_null(fault_name(evaluation.verdict))}};
}

Json json_of(const Candidate& candidate, const meter::Evaluation& evaluation) {
  Json json = json_point(candidate, evaluation);
  json["distance"] = json["fault"].is_null() && evaluation.verdict.has_want() && !evaluation.verdict.excused
                         ? Json(evaluation.verdict.distance)
                         : Json();
  json["undecided"] = evaluation.verdict.undecided;
  json["excused"] = evaluation.verdict.excused;
  json["skipped"] = evaluation.verdict.skipped;
  return json;
}

Json json_identity(const Candidate& candidate) {
  Json parameters = Json::object();
  for (const auto& [name, value] : candidate.kernel.parameters) {
    const auto number = parse_integer(value);
    parameters[name] = number ? Json(*number) : Json(value);
  }
  Json json = {{"kernel", candidate.kernel.name()},
               {"params", parameters},
               {"function", candidate.kernel.function.text},
               {"dtype", name_of(candidate.options.dtype)},
               {"out_dtype", out_dtype_name(candidate)},
               {"target", candidate.options.target ? Json(candidate.options.target->name) : Json()}};
  candidate.subject->add_keys(json);
  return json;
}

Json json_cost(const std::optional<lower::Cost>& estimate) {
  if (!estimate) return {{"buffer_bytes", nullptr}, {"cycles", nullptr}};
  const lower::Cost& cost = *estimate;
  Json cycles = {{"tile_elements", cost.tile_elements},
                 {"tile", cost.cycles},
                 {"per_element", cost.per_element()},
                 {"estimate", true},
                 {"mark", name_of(cost.provenance)}};
  if (const std::optional<lower::Iteration>& it = cost.iteration)
    cycles.update({{"per_iteration", it->cycles},
                   {"iteration_elements", it->elements},
                   {"registers", it->registers},
                   {"spills", it->spills}});
  return {{"buffer_bytes", cost.buffer_bytes}, {"cycles", cycles}};
}

Json json_results(const Json& results) {
  Json json = json_document();
  json["results"] = results;
  return json;
}

Json json_one_or_all(const Json& results) { return results.size() == 1 ? results[0] : json_results(results); }

Json json_at(const Json& json, std::string_view pointer) {
  const Json::json_pointer place{std::string(pointer)};
  return json.contains(place) ? json.at(place) : Json();
}

std::string plain_text(const Json& value, std::string_view separator) {
  if (value.is_array()) return join(value.get<std::vector<std::string>>(), separator);
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ulplab::report
