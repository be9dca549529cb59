#include "ulplab/report/result_fields.h"

#include <numeric>

#include "ulplab/number/value_text.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::report {
namespace {

// A result with one of its accuracies: the nominal one, or the one at the bounds of assumed instructions.
struct Scored {
  const Result& result;
  const Candidate& candidate;
  const score::Accuracy& accuracy;
};

Json ulp_json(Scored s) {
  const score::Peak& peak = s.accuracy.peaks[score::kUlp];
  if (!peak) return {{"max", nullptr}, {"mean", nullptr}, {"worst", nullptr}};
  const Type dtype = s.candidate.options.result_type();
  // The mean comes from the screen, so its last digits mean nothing.
  const double mean = std::min(
      Json::parse(fmt::format("{:.9e}", s.accuracy.mean_ulp().value_or(0))).get<double>(), peak.error);
  return {{"max", peak.error},
          {"mean", mean},
          {"worst",
           {{"input", json_input(s.candidate, peak.input)},
            {"got", bits_text(dtype, peak.got)},
            {"want", bits_text(dtype, peak.want)}}}};
}

Json distance_json(Scored s) {
  Json counts;
  for (size_t i = 0; i < score::kBucketNames.size(); ++i)
    counts[std::string(score::kBucketNames.at(i))] = s.accuracy.distance.at(i);
  return counts;
}

Json faults_json(Scored s) {
  Json counts;
  for (const score::Fault fault : score::kFaults)
    counts[std::string(name_of(fault))] = s.accuracy.faults.at(static_cast<size_t>(fault));
  return counts;
}

template <auto member>
Json intervals_json(Scored s) {
  Json intervals = Json::array();
  // The runs of two inputs stay, since they are released.
  for (const score::FaultInterval& interval :
       s.candidate.arity > 2 ? examples_of(s.accuracy.*member) : s.accuracy.*member) {
    Json& json = intervals.emplace_back();
    if (interval.fault != score::Fault::none) json["fault"] = name_of(interval.fault);
    json.update({{"first", json_input(s.candidate, interval.first)},
                 {"last", json_input(s.candidate, interval.last)},
                 {"count", interval.count}});
  }
  return intervals;
}

Json more_intervals_json(Scored s) {
  return s.candidate.arity > 2 ? examples_of(s.accuracy.fault_intervals).size() < s.accuracy.fault_count()
                               : s.accuracy.more_fault_intervals;
}

Json fault_examples_json(Scored s) {
  if (s.candidate.arity == 1 || s.candidate.rows) return nullptr;
  const Type dtype = s.candidate.options.result_type();
  return mapped(examples_of(s.accuracy.fault_intervals), [&](const score::FaultInterval& example) {
    return Json{{"fault", name_of(example.fault)},
                {"input", json_input(s.candidate, example.first)},
                {"got", bits_text(dtype, example.got)},
                {"want", bits_text(dtype, example.want)}};
  });
}

Json monotonic_json(Scored s) {
  const auto& found = s.result.monotonicity;
  if (!found) return nullptr;
  Json json = {{"direction", found->increasing ? "increasing" : "decreasing"},
               {"holds", !found->first},
               {"first_violation", nullptr}};
  if (const auto& reversal = found->first) {
    const Type dtype = s.candidate.options.result_type();
    json["first_violation"] = {{"input", json_input(s.candidate, {reversal->input[1], 0})},
                               {"got", bits_text(dtype, reversal->got[1])},
                               {"previous_input", json_input(s.candidate, {reversal->input[0], 0})},
                               {"previous_got", bits_text(dtype, reversal->got[0])}};
  }
  return json;
}

Json special_values_json(Scored s) {
  return mapped(s.result.special_values,
                [&](const meter::Evaluation& one) { return json_of(s.candidate, one); });
}

Json at_bounds_json(Scored s);

// Each of these makes a cell from a value that is not null, and the whole JSON of its result.

Cell as_words(const Json& value, const Json& /*result*/) { return {"", plain_text(value, " and ")}; }

template <auto print>
Cell as_figure(const Json& value, const Json& /*result*/) {
  return {"", print(value.get<double>()), value.get<double>()};
}

std::string whole_text(double count) { return with_commas(static_cast<uint64_t>(count)); }
std::string shortest_text(double value) { return fmt::to_string(value); }
std::string mean_text(double mean) { return mean < 100 ? ulp_text(mean) : scientific_text(mean); }
std::string two_places(double value) {
  return fmt::format(fmt::runtime(value < 1e6 ? "{:.2f}" : "{:.2e}"), value);
}
constexpr auto kCount = as_figure<whole_text>;
constexpr auto kRatio = as_figure<two_places>;

Cell as_bits(const Json& value, const Json& result) {
  return kRatio(0.0 - std::log2(value.get<double>()), result);
}

Cell as_faults(const Json& value, const Json& result) {
  std::array<uint64_t, score::kFaults.size()> faults{};
  for (size_t i = 0; i < faults.size(); ++i)
    faults.at(i) = value.at(std::string(name_of(score::kFaults.at(i))));
  return {"", faults_text(faults) + undecided_text(result.value("undecided", uint64_t{0})),
          std::accumulate(faults.begin(), faults.end(), 0.0)};
}

Cell as_input(const Json& value, const Json& result) {
  const Type dtype = parse_dtype(result.at("dtype").get<std::string>());
  return {"", input_text(dtype, static_cast<int>(value.size()), input_of(dtype, value))};
}

Cell as_inputs(const Json& value, const Json& result) {
  const char* lead = result.contains("got") || !json_at(result, "/values").is_null() ? ""
                     : result.at("exhaustive") == true                               ? "all "
                                                                                     : "sampled ";
  return {"", lead + whole_text(value), value.get<double>()};
}

Cell as_verdict(const Json& value, const Json& /*result*/) {
  return {"", value == true ? "passes" : "fails"};
}
Cell as_names(const Json& value, const Json& /*result*/) {
  return {"", value.empty() ? "none" : plain_text(value, ", ")};
}

Cell as_mistakes(const Json& value, const Json& result) {
  return kCount(
      std::ranges::count_if(value, [](const Json& finding) { return finding.at("warning") == false; }),
      result);
}

struct ResultField {
  std::string_view pointer;  // where it stands in the JSON
  // Null if its value is part of another row's, or is added by json_identity(), json_row() or an experiment.
  Json (*value)(Scored);
  std::string_view column;  // in the CSV of `measure`, if it is there
  Field field{};            // in experiments, if it is there
  Cell (*cell)(const Json& value, const Json& result) = as_words;
  bool at_bounds = false;  // whether it is given again under at_bounds
};

// The rows are in the order of the JSON.
std::span<const ResultField> result_fields() {
  using enum Field::Kind;
  // clang-format off
  static constexpr auto kRows = std::to_array<ResultField>({
      {"/kernel", nullptr, "kernel", {"kernel", "kernel", text}},
      {"/source", nullptr, "", {"source", "source", text}},
      {"/function", nullptr, "function", {"function", "function", text}},
      {"/dtype", nullptr, "dtype", {"dtype", "dtype"}},
      {"/target", nullptr, "target", {"target", "target", text}},
      {"/got", nullptr, "", {"got", "dump", text}},
      {"/range", [](Scored s) { return s.result.coverage.ranges.empty() ? Json() : Json(s.result.coverage.ranges); },
       "range", {"range", "range"}},
      {"/ftz", [](Scored s) { return Json(s.candidate.options.modes.ftz); }, "", {"ftz", "ftz"}},
      {"/saturate", [](Scored s) { return Json(s.candidate.options.modes.saturate); }, "", {"saturate", "saturate"}},
      {"/inputs", [](Scored s) { return Json(s.accuracy.inputs()); }, "inputs", {"inputs", "inputs", number}, as_inputs},
      {"/skipped", [](Scored s) { return Json(s.accuracy.skipped); }, "skipped"},
      {"/exhaustive", [](Scored s) { return Json(s.result.exhaustive); }, "exhaustive"},
      {"/misrounded", [](Scored s) { return Json(s.accuracy.misrounded()); },
       "misrounded", {"misrounded", "misrounded", number}, kCount, true},
      {"/max_rel", [](Scored s) { return json_error(s.accuracy.peaks[score::kRelative].error); },
       "max_rel", {"max_rel", "max relative", error}, as_figure<scientific_text>, true},
      {"/max_rel", nullptr, "", {"bits", "correct bits", error}, as_bits, true},
      {"/max_abs", [](Scored s) { return json_error(s.accuracy.peaks[score::kAbsolute].error); },
       "max_abs", {"max_abs", "max absolute", error}, as_figure<scientific_text>, true},
      {"/ulp", ulp_json, "", {}, nullptr, true},
      {"/ulp/max", nullptr, "max_ulp", {"max_ulp", "max ULP", error}, as_figure<ulp_text>, true},
      {"/ulp/mean", nullptr, "mean_ulp", {"mean_ulp", "mean ULP", error}, as_figure<mean_text>, true},
      {"/ulp/worst/input", nullptr, "worst_input", {"worst_input", "worst input"}, as_input, true},
      {"/ulp/worst/got", nullptr, "worst_got"},
      {"/ulp/worst/want", nullptr, "worst_want"},
      {"/distance", distance_json, ""},
      {"/faults", faults_json, "", {"faults", "faults", number}, as_faults, true},
      {"/faults/nan", nullptr, "faults_nan"},
      {"/faults/inf", nullptr, "faults_inf"},
      {"/faults/zero", nullptr, "faults_zero"},
      {"/faults/zero_sign", nullptr, "faults_zero_sign"},
      {"/fault_intervals", intervals_json<&score::Accuracy::fault_intervals>, ""},
      {"/more_fault_intervals", more_intervals_json, ""},
      {"/fault_examples", fault_examples_json, ""},
      {"/undecided", [](Scored s) { return Json(s.accuracy.undecided); },
       "undecided", {"undecided", "undecided", number}, kCount},
      {"/undecided_intervals", intervals_json<&score::Accuracy::undecided_intervals>, ""},
      {"/atol", [](Scored s) { return or_null(s.result.coverage.atol); },
       "atol", {"atol", "atol", number}, as_figure<shortest_text>},
      {"/excused", [](Scored s) { return Json(s.accuracy.excused); },
       "excused", {"excused", "excused", number}, kCount, true},
      {"/values", [](Scored s) { return s.result.coverage.values.empty() ? Json() : Json(s.result.coverage.values); },
       "values", {"values", "values", text}},
      {"/row", [](Scored s) { return s.candidate.rows ? Json(s.candidate.rows->length) : Json(); },
       "row", {"row", "row", number}, kCount},
      {"/worst_row", [](Scored s) { return json_worst_row(s.result); }, ""},
      {"/worst_row/row", nullptr, "worst_row", {"worst_row", "worst row"}},
      {"/families", [](Scored s) { return json_families(s.result); }, ""},
      {"/assumed", [](Scored s) { return Json(s.candidate.assumed()); }, "assumed", {"assumed", "assumed"}, as_names},
      {"/at_bounds", at_bounds_json, ""},
      {"/at_bounds/ulp/max", nullptr, "at_bounds_max_ulp"},
      {"/at_bounds/faults", nullptr, "at_bounds_faults"},
      {"/buffer_bytes", [](Scored s) { return json_cost(s.candidate.cost())["buffer_bytes"]; },
       "buffer_bytes", {"buffer_bytes", "buffer bytes", number}, kCount},
      {"/cycles", [](Scored s) { return json_cost(s.candidate.cost())["cycles"]; }, ""},
      {"/cycles/tile_elements", nullptr, "tile_elements", {"tile", "tile", number}, kCount},
      {"/cycles/tile", nullptr, "cycles", {"cycles", "cycles", number}, kCount},
      {"/cycles/per_element", nullptr,
       "cycles_per_element", {"cycles_per_element", "cycles an element", number}, as_figure<ulp_text>},
      {"/cycles/per_iteration", nullptr,
       "cycles_per_iteration", {"cycles_per_iteration", "cycles an iteration", number}, as_figure<shortest_text>},
      {"/cycles/registers", nullptr, "registers", {"registers", "registers", number}, kCount},
      {"/cycles/spills", nullptr, "spills"},
      {"/cycles/mark", nullptr, "", {"cycles_mark", "cycles mark"}},
      {"/standard", [](Scored s) { return json_standard(s.candidate, s.result.standard); }, ""},
      {"/standard/name", nullptr, "standard"},
      {"/standard/passed", nullptr, "standard_passed", {"standard", "standard"}, as_verdict},
      {"/monotonic", monotonic_json, ""},
      {"/monotonic/holds", nullptr, "monotonic"},
      {"/special_values", special_values_json, ""},
      {"/operator/findings", nullptr, "", {"mistakes", "mistakes", number}, as_mistakes},
      {"/model_mismatches", nullptr, "", {"mismatches", "mismatches", number}, kCount},
      {"/out_dtype", nullptr, "out_dtype", {"out_dtype", "result type"}},
      {"/rom_bits", nullptr, "", {"rom_bits", "ROM bits", number}, kCount},
      {"/ulp_ratio", nullptr, "", {"ulp_ratio", "ULP ratio", error}, kRatio},
      {"/rel_ratio", nullptr, "", {"rel_ratio", "relative error ratio", error}, kRatio},
      {"/cycles_ratio", nullptr, "", {"cycles_ratio", "cycles ratio", number}, kRatio},
  });
  // clang-format on
  return kRows;
}

// Released columns keep their order. A new column needs no entry here, and comes after them.
constexpr std::string_view kMeasureColumns =
    "kernel function dtype target range inputs skipped exhaustive max_ulp mean_ulp misrounded max_rel "
    "max_abs worst_input worst_got worst_want faults_nan faults_inf faults_zero faults_zero_sign assumed "
    "at_bounds_max_ulp standard standard_passed monotonic tile_elements cycles cycles_per_element "
    "buffer_bytes at_bounds_faults";
constexpr std::string_view kReportColumns =
    "kernel source function dtype target range got ftz saturate tile max_ulp mean_ulp bits max_rel max_abs "
    "misrounded faults worst_input inputs standard mismatches mistakes assumed cycles cycles_per_element "
    "cycles_mark buffer_bytes rom_bits ulp_ratio rel_ratio cycles_ratio";

// The rows that have a name, with the released ones first.
template <class Name>
std::vector<ResultField> in_column_order(std::string_view released, Name name) {
  std::vector<ResultField> rows(result_fields().begin(), result_fields().end());
  std::erase_if(rows, [&](const ResultField& row) { return name(row).empty(); });
  const std::vector<std::string> order = split(released, " ");
  std::ranges::stable_sort(rows, {},
                           [&](const ResultField& row) { return std::ranges::find(order, name(row)); });
  return rows;
}

void add_values(Json& json, const Result& result, bool at_bounds) {
  for (const ResultField& row : result_fields()) {
    if (row.value == nullptr || (at_bounds && !row.at_bounds)) continue;
    json[std::string(row.pointer.substr(1))] =
        row.value({result, result.candidate, at_bounds ? result.worst() : result.accuracy});
  }
}

Json at_bounds_json(Scored s) {
  if (!s.result.at_bounds) return nullptr;
  Json json = {{"estimate", true}, {"rounding", name_of(s.result.at_bounds->rounding)}};
  add_values(json, s.result, true);
  return json;
}

void add_flat_columns(Table& table, std::span<const Result> results, bool released) {
  auto columns = in_column_order(kMeasureColumns, [](const ResultField& row) { return row.column; });
  const std::vector<std::string> first = split(kMeasureColumns, " ");
  std::erase_if(columns, [&](const ResultField& row) { return has_item(first, row.column) != released; });
  table.rows.resize(results.size());
  for (const ResultField& row : columns)
    table.columns.emplace_back(std::string(row.column), row.field.kind != Field::Kind::text);
  for (size_t i = 0; i < results.size(); ++i) {
    const Json json = json_of(results[i]);
    std::vector<std::string>& cells = table.rows[i];
    for (const ResultField& row : columns) {
      // An object of counts is shown as their sum.
      const Json value = json_at(json, row.pointer);
      const auto add = [](uint64_t sum, const Json& count) { return sum + count.get<uint64_t>(); };
      cells.push_back(plain_text(
          value.is_object() ? Json(std::accumulate(value.begin(), value.end(), uint64_t{0}, add)) : value));
    }
  }
}

}  // namespace

Json json_of(const Result& result) {
  Json json = json_document();
  json.update(json_identity(result.candidate));
  add_values(json, result, false);
  return json;
}

Table flat_table(std::span<const Result> results) {
  Table table;
  add_flat_columns(table, results, true);
  return table;
}

void add_later_columns(Table& table, std::span<const Result> results) {
  add_flat_columns(table, results, false);
}

std::span<const Field> fields() {
  static const std::vector<Field> all = [] {
    std::vector<Field> named;
    for (const ResultField& row :
         in_column_order(kReportColumns, [](const ResultField& one) { return one.field.name; }))
      named.push_back(row.field);
    return named;
  }();
  return all;
}

std::string heading_of(std::string_view field) {
  const Field* found = find_named(fields(), field);
  return std::string(found != nullptr ? found->heading : field);
}

std::vector<Cell> cells_of(const Json& result, bool at_bounds) {
  std::vector<Cell> cells;
  for (const ResultField& row : result_fields()) {
    if (row.field.name.empty()) continue;
    const Json value = json_at(at_bounds && row.at_bounds ? result.at("at_bounds") : result, row.pointer);
    cells.push_back(value.is_null() ? Cell{} : row.cell(value, result));
    cells.back().name = row.field.name;
  }
  return cells;
}

}  // namespace ulplab::report
