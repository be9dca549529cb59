#include "ulplab/report/result_row.h"

#include "ulplab/kernels/registry.h"
#include "ulplab/number/value_text.h"
#include "ulplab/search/choose.h"

namespace ulplab::report {
namespace {

const std::vector<std::string> kBareFields = {"source", "function", "dtype", "target",
                                              "got",    "kernel",   "method"};

// So that "sinh(x)" and "sinh", or "1 / x" and "recip", are one function.
std::string name_of_function(const exact::Expression& function) {
  for (const kernels::Recipe& recipe : kernels::built_ins()) {
    if (exact::parse_expression(recipe.function).nodes == function.nodes) return std::string(recipe.name);
  }
  std::string text = function.text;
  std::erase(text, ' ');
  return text;
}

Json json_bin(const Candidate& candidate, const score::ProfileBin& bin) {
  const Type dtype = candidate.options.dtype;
  Json json = {{"x", Json::array({bits_text(dtype, bin.first), bits_text(dtype, bin.last)})},
               {"inputs", bin.inputs}};
  if (bin.peak) json.update({{"max", bin.peak.error}, {"worst", json_input(candidate, bin.peak.input)}});
  if (bin.fault_count() > 0)
    json.update({{"faults", bin.faults}, {"first_fault", json_input(candidate, bin.first_fault)}});
  return json;
}

score::ProfileBin bin_of(Type dtype, const Json& json) {
  const score::Input ends = input_of(dtype, json.at("x"));
  score::ProfileBin bin{ends[0], ends[1], json.at("inputs")};
  if (json.contains("max")) bin.peak = {json.at("max"), input_of(dtype, json.at("worst"))};
  if (json.contains("faults")) {
    bin.faults = json.at("faults");
    bin.first_fault = input_of(dtype, json.at("first_fault"));
  }
  return bin;
}

}  // namespace

std::string ResultRow::text(std::string_view field) const {
  const Cell* cell = find_named(cells, field);
  return cell != nullptr ? cell->text : "";
}

std::optional<double> ResultRow::number(std::string_view field) const {
  const Cell* cell = find_named(cells, field);
  return cell != nullptr ? cell->number : std::nullopt;
}

Rows pointers_to(std::span<const ResultRow> rows) {
  return mapped(rows, [](const ResultRow& row) { return &row; });
}

Json json_row(const Result& result) {
  const Candidate& candidate = result.candidate;
  Json json = json_of(result);
  json["source"] = candidate.kernel.source;
  json["function"] = name_of_function(candidate.kernel.function);
  json["arity"] = candidate.arity;
  json["rom_bits"] = search::rom_bits(candidate);
  if (const auto& profile = result.profile) {
    Json bins = Json::array();
    for (const score::ProfileBin& bin : profile->bins) bins.push_back(json_bin(candidate, bin));
    json["profile"] = {
        {"linear", profile->linear}, {"bins", bins}, {"nan", json_bin(candidate, profile->nan)}};
  }
  return json;
}

ResultRow row_of(const Json& json) {
  ResultRow row{parse_dtype(json.at("dtype").get<std::string>()), json.at("arity"), json.at("exhaustive"),
                !json.at("at_bounds").is_null() && !json.at("assumed").empty()};
  row.cells = cells_of(json, row.at_bounds);
  const Words allowed = json.value("allow", Words());
  row.barred_by_faults = row.number("undecided") > 0;
  for (const auto& count : (row.at_bounds ? json.at("at_bounds") : json).at("faults").items())
    row.barred_by_faults |= count.value() != 0 && !has_item(allowed, count.key());
  for (const Json& found : json_at(json, "/operator/findings"))
    row.barred_by_mistakes |=
        found.at("warning") == false && !has_item(allowed, found.at("class").get<std::string>());
  for (const auto& parameter : json.at("params").items()) {
    const Json& value = parameter.value();
    row.parameters.push_back(parameter.key());
    row.cells.push_back({parameter.key(), plain_text(value),
                         value.is_number() ? std::optional(value.get<double>()) : std::nullopt});
  }
  for (size_t i = 0; i < score::kBucketNames.size(); ++i)
    row.distance.at(i) = json.at("distance").at(std::string(score::kBucketNames.at(i)));
  if (json.contains("profile")) {
    const Json& profile = json.at("profile");
    row.profile = {profile.at("linear"), {}, bin_of(row.dtype, profile.at("nan"))};
    for (const Json& bin : profile.at("bins")) row.profile->bins.push_back(bin_of(row.dtype, bin));
  }
  return row;
}

std::vector<ResultRow> rows_of(std::span<const Result> results) {
  return mapped(mapped(results, json_row), row_of);
}

std::vector<Rows> grouped_by(const Rows& rows, const std::vector<std::string>& keys) {
  std::vector<Rows> groups;
  std::map<std::vector<std::string>, size_t> places;
  for (const ResultRow* row : rows) {
    const Words values = mapped(keys, [&](const std::string& key) { return row->text(key); });
    const size_t place = places.emplace(values, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(row);
  }
  return groups;
}

std::vector<std::string> telling_fields(const Rows& rows, std::vector<std::string> given) {
  // A default number follows from the words far more often than a word from a number.
  std::vector<std::string> keys = {"source", "function", "dtype", "out_dtype", "target", "range", "values",
                                   "atol",   "got",      "ftz",   "saturate",  "row",    "tile",  "method"};
  for (const bool numbers : {false, true}) {
    for (const ResultRow* row : rows) {
      for (const std::string& name : row->parameters) {
        if (row->number(name).has_value() == numbers && !has_item(keys, name)) keys.push_back(name);
      }
    }
  }
  keys.emplace_back("kernel");
  std::vector<std::string> telling;
  size_t groups = grouped_by(rows, given).size();
  for (const std::string& key : keys) {
    given.push_back(key);
    const size_t now = grouped_by(rows, given).size();
    if (now > groups) telling.push_back(key);
    groups = now;
  }
  return telling;
}

std::string labelled(const std::string& field, const std::string& value) {
  return has_item(kBareFields, field) ? value : fmt::format("{}={}", field, value);
}

std::string label_of(const ResultRow& row, const std::vector<std::string>& keys) {
  std::vector<std::string> parts;
  for (const std::string& key : keys) {
    const std::string value = row.text(key);
    if (!value.empty()) parts.push_back(labelled(key, value));
  }
  return join(parts, " ");
}

}  // namespace ulplab::report
