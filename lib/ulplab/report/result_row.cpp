#include "ulplab/report/result_row.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/search/choose.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/json.h"
#include "ulplab/kernels/registry.h"

namespace ulplab {
namespace {

using enum Field::Kind;

constexpr auto kFields = std::to_array<Field>({
    {"kernel", "kernel"},
    {"source", "source"},
    {"function", "function"},
    {"dtype", "dtype"},
    {"target", "target"},
    {"range", "range"},
    {"got", "dump"},
    {"ftz", "ftz"},
    {"saturate", "saturate"},
    {"tile", "tile", number},
    {"max_ulp", "max ULP", error},
    {"mean_ulp", "mean ULP", error},
    {"bits", "correct bits", error},
    {"max_rel", "max relative", error},
    {"max_abs", "max absolute", error},
    {"misrounded", "misrounded", number},
    {"faults", "faults", number},
    {"worst_input", "worst input"},
    {"inputs", "inputs", number},
    {"standard", "standard"},
    {"mismatches", "mismatches", number},
    {"mistakes", "mistakes", number},
    {"assumed", "assumed"},
    {"cycles", "cycles", number},
    {"cycles_per_element", "cycles an element", number},
    {"cycles_mark", "cycles mark"},
    {"buffer_bytes", "buffer bytes", number},
    {"rom_bits", "ROM bits", number},
    {"ulp_ratio", "ULP ratio", error},
    {"rel_ratio", "relative error ratio", error},
    {"cycles_ratio", "cycles ratio", number},
});

const std::vector<std::string> kBareFields = {"source", "function", "dtype", "target",
                                              "got",    "kernel",   "method"};

// Null where it is absent.
Json at(const Json& json, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) ? json.at(place) : Json();
}

std::string words_of(const Json& value, std::string_view separator = ", ") {
  if (value.is_array()) return join(value.get<std::vector<std::string>>(), separator);
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

template <class Print>
Cell figure(std::string name, const Json& value, Print print) {
  if (value.is_null()) return {std::move(name)};
  return {std::move(name), print(value.get<double>()), value.get<double>()};
}

std::string count_text(double count) { return with_commas(static_cast<uint64_t>(count)); }
std::string two_places(double value) {
  return fmt::format(fmt::runtime(value < 1e6 ? "{:.2f}" : "{:.2e}"), value);
}

// So that "sinh(x)" and "sinh", or "1 / x" and "recip", are one function.
std::string name_of_function(const Expression& function) {
  for (const Recipe& recipe : recipes()) {
    if (parse_expression(recipe.function).nodes == function.nodes) return std::string(recipe.name);
  }
  std::string text = function.text;
  std::erase(text, ' ');
  return text;
}

Cell faults_cell(const Json& counts) {
  std::array<uint64_t, kFaults.size()> faults{};
  for (size_t i = 0; i < faults.size(); ++i) faults.at(i) = counts.at(std::string(name_of(kFaults.at(i))));
  return {"faults", faults_text(faults), std::accumulate(faults.begin(), faults.end(), 0.0)};
}

Input input_of(Type dtype, const Json& patterns) {
  Input input{};
  for (size_t i = 0; i < patterns.size(); ++i)
    input.at(i) = parse_value(format_of(dtype), "bits:" + patterns.at(i).get<std::string>());
  return input;
}

Json json_bin(const Candidate& candidate, const ProfileBin& bin) {
  const Type dtype = candidate.options.dtype;
  Json json = {{"x", Json::array({bits_text(dtype, bin.first), bits_text(dtype, bin.last)})},
               {"inputs", bin.inputs}};
  if (bin.peak) json.update({{"max", bin.peak.error}, {"worst", json_input(candidate, bin.peak.input)}});
  if (bin.fault_count() > 0)
    json.update({{"faults", bin.faults}, {"first_fault", json_input(candidate, bin.first_fault)}});
  return json;
}

ProfileBin bin_of(Type dtype, const Json& json) {
  const Input ends = input_of(dtype, json.at("x"));
  ProfileBin bin{ends[0], ends[1], json.at("inputs")};
  if (json.contains("max")) bin.peak = {json.at("max"), input_of(dtype, json.at("worst"))};
  if (json.contains("faults")) {
    bin.faults = json.at("faults");
    bin.first_fault = input_of(dtype, json.at("first_fault"));
  }
  return bin;
}

// Null but for an operator.
Json mistakes_in(const Json& json) {
  const Json findings = at(json, "/operator/findings");
  if (findings.is_null()) return nullptr;
  return std::count_if(findings.begin(), findings.end(),
                       [](const Json& finding) { return finding.at("warning") == false; });
}

void add_figures(const Json& json, ResultRow& row) {
  const Json& worst = row.at_bounds ? json.at("at_bounds") : json;
  const Json relative = worst.at("max_rel");
  const Json input = at(worst, "/ulp/worst/input");
  const Json passed = at(json, "/standard/passed");
  const std::string assumed = words_of(json.at("assumed"));
  const auto inputs_text = [&](double count) {
    return fmt::format("{}{}",
                       json.contains("got") ? ""
                       : row.exhaustive     ? "all "
                                            : "sampled ",
                       count_text(count));
  };
  row.cells.insert(
      row.cells.end(),
      {figure("tile", at(json, "/cycles/tile_elements"), count_text),
       figure("max_ulp", at(worst, "/ulp/max"), ulp_text),
       figure("mean_ulp", at(worst, "/ulp/mean"),
              [](double mean) { return mean < 100 ? ulp_text(mean) : scientific_text(mean); }),
       figure("bits", relative.is_null() ? Json() : Json(0.0 - std::log2(relative.get<double>())),
              two_places),
       figure("max_rel", relative, scientific_text),
       figure("max_abs", worst.at("max_abs"), scientific_text),
       figure("misrounded", worst.at("misrounded"), count_text),
       faults_cell(worst.at("faults")),
       {"worst_input", input.is_null() ? "" : input_text(row.dtype, row.arity, input_of(row.dtype, input))},
       figure("inputs", json.at("inputs"), inputs_text),
       {"standard", passed.is_null()     ? ""
                    : passed.get<bool>() ? "passes"
                                         : "fails"},
       figure("mismatches", at(json, "/model_mismatches"), count_text),
       {"assumed", assumed.empty() ? "none" : assumed},
       figure("cycles", at(json, "/cycles/tile"), count_text),
       {"cycles_mark", words_of(at(json, "/cycles/mark"))},
       figure("buffer_bytes", json.at("buffer_bytes"), count_text),
       figure("rom_bits", json.at("rom_bits"), count_text),
       figure("ulp_ratio", at(json, "/ulp_ratio"), two_places),
       figure("rel_ratio", at(json, "/rel_ratio"), two_places),
       figure("mistakes", mistakes_in(json), count_text),
       figure("cycles_per_element", at(json, "/cycles/per_element"), ulp_text),
       figure("cycles_ratio", at(json, "/cycles_ratio"), two_places)});
}

}  // namespace

std::span<const Field> fields() { return kFields; }

std::string heading_of(std::string_view field) {
  const Field* found = find_named(kFields, field);
  return std::string(found != nullptr ? found->heading : field);
}

std::string ResultRow::text(std::string_view field) const {
  const Cell* cell = find_named(cells, field);
  return cell != nullptr ? cell->text : "";
}

std::optional<double> ResultRow::number(std::string_view field) const {
  const Cell* cell = find_named(cells, field);
  return cell != nullptr ? cell->number : std::nullopt;
}

Rows pointers_to(std::span<const ResultRow> rows) {
  Rows pointers;
  for (const ResultRow& row : rows) pointers.push_back(&row);
  return pointers;
}

Json json_row(const Result& result) {
  const Candidate& candidate = result.candidate;
  Json json = json_of(result);
  json["source"] = candidate.kernel.source;
  json["function"] = name_of_function(candidate.kernel.function);
  json["arity"] = candidate.arity;
  json["rom_bits"] = rom_bits(candidate);
  if (const auto& profile = result.profile) {
    Json bins = Json::array();
    for (const ProfileBin& bin : profile->bins) bins.push_back(json_bin(candidate, bin));
    json["profile"] = {
        {"linear", profile->linear}, {"bins", bins}, {"nan", json_bin(candidate, profile->nan)}};
  }
  return json;
}

ResultRow row_of(const Json& json) {
  ResultRow row{parse_dtype(json.at("dtype").get<std::string>()), json.at("arity"), json.at("exhaustive"),
                !json.at("at_bounds").is_null() && !json.at("assumed").empty()};
  for (const std::string name :
       {"kernel", "source", "function", "dtype", "target", "range", "got", "ftz", "saturate"})
    row.cells.push_back({name, words_of(at(json, "/" + name), " and ")});
  add_figures(json, row);
  for (const auto& parameter : json.at("params").items()) {
    const Json& value = parameter.value();
    row.parameters.push_back(parameter.key());
    row.cells.push_back({parameter.key(), words_of(value),
                         value.is_number() ? std::optional(value.get<double>()) : std::nullopt});
  }
  for (size_t i = 0; i < kBucketNames.size(); ++i)
    row.distance.at(i) = json.at("distance").at(std::string(kBucketNames.at(i)));
  if (json.contains("profile")) {
    const Json& profile = json.at("profile");
    row.profile = {profile.at("linear"), {}, bin_of(row.dtype, profile.at("nan"))};
    for (const Json& bin : profile.at("bins")) row.profile->bins.push_back(bin_of(row.dtype, bin));
  }
  return row;
}

ResultRow row_of(const Result& result) { return row_of(json_row(result)); }

std::vector<Rows> grouped_by(const Rows& rows, const std::vector<std::string>& keys) {
  std::vector<Rows> groups;
  std::map<std::vector<std::string>, size_t> places;
  for (const ResultRow* row : rows) {
    std::vector<std::string> values;
    values.reserve(keys.size());
    for (const std::string& key : keys) values.push_back(row->text(key));
    const size_t place = places.emplace(values, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(row);
  }
  return groups;
}

std::vector<std::string> telling_fields(const Rows& rows, std::vector<std::string> given) {
  // A default number follows from the words far more often than a word from a number.
  std::vector<std::string> keys = {"source", "function", "dtype",    "target", "range",
                                   "got",    "ftz",      "saturate", "tile",   "method"};
  for (const bool numbers : {false, true}) {
    for (const ResultRow* row : rows) {
      for (const std::string& name : row->parameters) {
        if (row->number(name).has_value() == numbers && std::ranges::count(keys, name) == 0)
          keys.push_back(name);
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
  return std::ranges::count(kBareFields, field) > 0 ? value : fmt::format("{}={}", field, value);
}

std::string label_of(const ResultRow& row, const std::vector<std::string>& keys) {
  std::vector<std::string> parts;
  for (const std::string& key : keys) {
    const std::string value = row.text(key);
    if (!value.empty()) parts.push_back(labelled(key, value));
  }
  return join(parts, " ");
}

}  // namespace ulplab
