#include "ulplab/report/json.h"

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/standard_report.h"

namespace ulplab {
namespace {

Json ulp_object(const Candidate& candidate, const Accuracy& accuracy) {
  const Peak& peak = accuracy.peaks[kUlp];
  if (!peak) return {{"max", nullptr}, {"mean", nullptr}, {"worst", nullptr}};
  const Type dtype = candidate.options.dtype;
  // The mean comes from the screen, so its last digits mean nothing.
  const double mean =
      std::min(Json::parse(fmt::format("{:.9e}", accuracy.mean_ulp().value_or(0))).get<double>(), peak.error);
  return {{"max", peak.error},
          {"mean", mean},
          {"worst",
           {{"input", json_input(candidate, peak.input)},
            {"got", bits_text(dtype, peak.got)},
            {"want", bits_text(dtype, peak.want)}}}};
}

Json error_keys(const Candidate& candidate, const Accuracy& accuracy) {
  return {{"misrounded", accuracy.misrounded()},
          {"max_rel", json_error(accuracy.peaks[kRelative].error)},
          {"max_abs", json_error(accuracy.peaks[kAbsolute].error)},
          {"ulp", ulp_object(candidate, accuracy)}};
}

Json faults_object(const Accuracy& accuracy) {
  Json faults;
  for (const Fault fault : kFaults)
    faults[std::string(name_of(fault))] = accuracy.faults.at(static_cast<size_t>(fault));
  return faults;
}

Json fault_intervals(const Result& result) {
  Json intervals = Json::array();
  for (const FaultInterval& interval : result.accuracy.fault_intervals) {
    intervals.push_back({{"fault", name_of(interval.fault)},
                         {"first", json_input(result.candidate, interval.first)},
                         {"last", json_input(result.candidate, interval.last)},
                         {"count", interval.count}});
  }
  return intervals;
}

Json at_bounds_object(const Result& result) {
  if (!result.at_bounds) return nullptr;
  Json json = {{"estimate", true}, {"rounding", name_of(result.at_bounds->rounding)}};
  json.update(error_keys(result.candidate, result.at_bounds->accuracy));
  json["faults"] = faults_object(result.at_bounds->accuracy);
  return json;
}

Json monotonic_object(const Result& result) {
  if (!result.monotonicity) return nullptr;
  Json json = {{"direction", result.monotonicity->increasing ? "increasing" : "decreasing"},
               {"holds", !result.monotonicity->first},
               {"first_violation", nullptr}};
  if (const auto& reversal = result.monotonicity->first) {
    const Type dtype = result.candidate.options.dtype;
    json["first_violation"] = {{"input", json_input(result.candidate, {reversal->input[1], 0})},
                               {"got", bits_text(dtype, reversal->got[1])},
                               {"previous_input", json_input(result.candidate, {reversal->input[0], 0})},
                               {"previous_got", bits_text(dtype, reversal->got[0])}};
  }
  return json;
}

}  // namespace

Json json_document() { return {{"schema", 1}}; }

Json json_error(double error) { return error < 0 ? Json() : Json(error); }

Json json_input(const Candidate& candidate, Input input) {
  return split(input_bits_text(candidate, input), ",");
}

Json json_of(const Candidate& candidate, const Evaluation& evaluation) {
  const Verdict& verdict = evaluation.verdict;
  const bool faulty = verdict.fault != Fault::none;
  return {{"input", json_input(candidate, evaluation.input)},
          {"got", bits_text(candidate.options.dtype, evaluation.got)},
          {"want", bits_text(candidate.options.dtype, verdict.want)},
          {"ulp", json_error(verdict.error[kUlp])},
          {"fault", faulty ? Json(name_of(verdict.fault)) : Json()},
          {"distance", faulty ? Json() : Json(verdict.distance)}};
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
               {"target", candidate.options.target ? Json(candidate.options.target->name) : Json()}};
  if (candidate.op) json["operator"] = json_operator(candidate);
  return json;
}

Json json_cost(const Candidate& candidate) {
  if (!candidate.cost) return {{"buffer_bytes", nullptr}, {"cycles", nullptr}};
  const Cost& cost = *candidate.cost;
  return {{"buffer_bytes", cost.buffer_bytes},
          {"cycles",
           {{"tile_elements", cost.tile_elements},
            {"tile", cost.cycles},
            {"per_element", cost.per_element()},
            {"estimate", true},
            {"mark", name_of(cost.provenance)}}}};
}

Json json_of(const Result& result) {
  const Candidate& candidate = result.candidate;
  const Accuracy& accuracy = result.accuracy;
  Json json = json_document();
  json.update(json_identity(candidate));
  json["range"] = result.coverage.ranges.empty() ? Json() : Json(result.coverage.ranges);
  json["ftz"] = candidate.options.modes.ftz;
  json["saturate"] = candidate.options.modes.saturate;
  json["inputs"] = accuracy.inputs();
  json["skipped"] = accuracy.skipped;
  json["exhaustive"] = result.exhaustive;
  json.update(error_keys(candidate, accuracy));
  for (size_t i = 0; i < kBucketNames.size(); ++i)
    json["distance"][std::string(kBucketNames.at(i))] = accuracy.distance.at(i);
  json["faults"] = faults_object(accuracy);
  json["fault_intervals"] = fault_intervals(result);
  json["more_fault_intervals"] = accuracy.more_fault_intervals;
  json["assumed"] = candidate.assumed();
  json["at_bounds"] = at_bounds_object(result);
  json.update(json_cost(candidate));
  json["standard"] = json_standard(candidate, result.standard);
  json["monotonic"] = monotonic_object(result);
  json["special_values"] = Json::array();
  for (const Evaluation& evaluation : result.special_values)
    json["special_values"].push_back(json_of(candidate, evaluation));
  return json;
}

std::string json_results(const Json& results) {
  Json json = json_document();
  json["results"] = results;
  return json_text(json);
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ulplab
