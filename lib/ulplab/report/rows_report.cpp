#include "ulplab/report/rows_report.h"

#include "ulplab/number/value_text.h"
#include "ulplab/report/result_table.h"

namespace ulplab::report {
namespace {

constexpr size_t kMostElementsShown = 16;

bool has_ulp(const Candidate& candidate) { return !cancels(candidate.row_function()); }

std::string error_cell(const score::Accuracy& accuracy, score::Metric metric) {
  return error_text(metric, accuracy.peaks.at(metric).error);
}

// A fault says more than an error does.
const score::RowPlace& worst_in(const score::RowTally& tally) {
  return tally.first_fault() ? tally.first_fault() : tally.largest_error();
}

score::RowPlace worst_row_of(const Result& result) {
  const std::vector<score::RowPlace> places = worst_places(result);
  return places.empty() ? score::RowPlace() : places.back();
}

std::string rows_title(const Result& result) {
  const Candidate& candidate = result.candidate;
  uint64_t count = 0;
  for (const meter::FamilyResult& family : result.families) count += family.rows;
  const bool seeded = result.families.at(0).name != meter::kValuesFamily;
  const bool uses_eps = std::ranges::count(candidate.kernel.function.nodes, exact::Expression::Kind::row_eps,
                                           &exact::Expression::Node::kind) > 0;
  return fmt::format("{}{}, on {} of {} values{}", candidate.kernel.function.text,
                     uses_eps ? " with eps " + candidate.rows->eps : "",
                     count_text(count, seeded ? "seeded row" : "row"), with_commas(candidate.rows->length),
                     result.families.size() == 1 ? ranges_text("in", result.coverage) : "");
}

// Gives `add` each column of errors and faults: its name, its heading, how to read a cell from a nominal
// accuracy and one at bounds, and how much a table needs it.
void for_accuracy_columns(bool in_ulp, bool at_bounds, const auto& add) {
  using enum ResultTable::Need;
  using Of = const score::Accuracy&;
  const auto error = [](score::Metric metric) {
    return [=](Of nominal, Of) { return error_cell(nominal, metric); };
  };
  if (in_ulp) {
    add("max_ulp", numeric("max ULP"), error(score::kUlp), essential);
    add(
        "mean_ulp", numeric("mean ULP"),
        [](Of nominal, Of) { return ulp_text(nominal.mean_ulp().value_or(-1)); }, detail);
  }
  add("max_abs", numeric("max absolute"), error(score::kAbsolute), in_ulp ? detail : essential);
  add("max_rel", numeric("max relative"), error(score::kRelative), in_ulp ? detail : essential);
  add(
      "faults", {"faults"}, [](Of nominal, Of) { return faults_text(nominal); }, essential);
  if (!at_bounds) return;
  add(
      in_ulp ? "at_bounds_max_ulp" : "", numeric(in_ulp ? "ULP at bounds" : "relative at bounds"),
      [=](Of, Of worst) { return error_cell(worst, in_ulp ? score::kUlp : score::kRelative); }, essential);
  add(
      "at_bounds_faults", {"faults at bounds"}, [](Of, Of worst) { return faults_text(worst); }, essential);
}

Table results_table(std::span<const Result> results, const Words& columns) {
  using enum ResultTable::Need;
  ResultTable rows(mapped(results, [](const Result& r) { return &r; }), false);
  const bool one_title = !rows.any([&](const Result& r) { return rows_title(r) != rows_title(results[0]); });
  std::string title = one_title ? rows_title(results[0]) + "," : "Error and cost";
  const bool as_card = results.size() == 1 && columns.empty();
  if (as_card) {
    rows.add_label("kernel", {marked_name(results[0])});
  } else {
    rows.add_kernels();
  }
  if (!one_title) rows.add_label("rows", mapped(results, rows_title));
  title += rows.add_dtypes();
  title += rows.add_targets(mapped(results, [](const Result& r) { return target_name(r.candidate); }));
  if (title.ends_with(',')) title.pop_back();
  for_accuracy_columns(
      rows.any([](const Result& r) { return has_ulp(r.candidate); }), results[0].at_bounds.has_value(),
      [&](const char* name, const render::Column& column, const auto& cell, ResultTable::Need need) {
        rows.add(
            name, column, [&](const Result& r) { return cell(r.accuracy, r.worst()); }, need);
      });
  if (rows.any([](const Result& r) { return r.candidate.cost().has_value(); })) rows.add_cycles();
  rows.add("worst_row", useful);
  if (rows.any(is_launched)) {
    rows.add("tile", detail);
    rows.add("launch_cycles", useful);
    rows.add("bottleneck", useful);
    rows.add("mistakes", "mistakes", [](const Result& r) { return mistakes_text(r.candidate); });
  }
  if (rows.any([](const Result& r) { return r.candidate.cost().has_value(); }))
    rows.add("buffer_bytes", detail);
  return as_card ? rows.card(title) : rows.table(title, columns);
}

Table families_table(const Result& result) {
  using meter::FamilyResult;
  const std::span<const FamilyResult> families = result.families;
  Table table;
  table.add_column({"family"}, families, [](const FamilyResult& family) { return family.name; });
  table.add_column(numeric("rows"), families,
                   [](const FamilyResult& family) { return with_commas(family.rows); });
  for_accuracy_columns(has_ulp(result.candidate), result.at_bounds.has_value(),
                       [&](const char*, const render::Column& column, const auto& cell, ResultTable::Need) {
                         table.add_column(column, families, [&](const FamilyResult& family) {
                           return cell(family.nominal.accuracy, family.worst.accuracy);
                         });
                       });
  table.add_column({"worst row"}, families,
                   [](const FamilyResult& family) { return worst_in(family.worst).row; });
  return table;
}

Words rows_notes(std::span<const Result> results) {
  Words notes = {"The relative error is the absolute error divided by the largest exact output of the row."};
  bool plain_only = false;
  for (const Result& result : results) {
    Words faulty;
    for (const meter::FamilyResult& family : result.families) {
      plain_only = plain_only || !family.counted;
      if (!family.counted && family.worst.accuracy.fault_count() > 0) faulty.push_back(family.name);
    }
    if (!faulty.empty() && results.size() > 1)
      notes.push_back(
          fmt::format("{} has faults in these families: {}.", heading(result.candidate), join(faulty, ", ")));
  }
  if (plain_only)
    notes.push_back(fmt::format(
        "This function has no ULP, so its overall errors count only the plain rows; {} counts them all.",
        option_text("families", "all")));
  std::ranges::copy(caveats(results), std::back_inserter(notes));
  return notes;
}

Json json_figures(const score::Accuracy& accuracy) {
  const score::Peak& ulp = accuracy.peaks[score::kUlp];
  Json json = {{"max_abs", json_error(accuracy.peaks[score::kAbsolute].error)},
               {"max_rel", json_error(accuracy.peaks[score::kRelative].error)},
               {"max_ulp", json_error(ulp.error)},
               {"misrounded", accuracy.misrounded()}};
  for (const score::Fault fault : score::kFaults)
    json["faults"][std::string(name_of(fault))] = accuracy.faults.at(static_cast<size_t>(fault));
  return json;
}

Json json_evaluated(const Candidate& candidate, const meter::RowEvaluation& row) {
  Json json = json_of(candidate, row.outputs.at(row.place.element));
  json.update(json_of(row.place));
  json.update(json_figures(row.accuracy));
  const auto listed = [&](const char* key) {
    return mapped(row.outputs,
                  [&](const meter::Evaluation& output) { return json_point(candidate, output)[key]; });
  };
  json["outputs"] = {{"got", listed("got")}, {"want", listed("want")}};
  json["assumed"] = candidate.assumed();
  json.update(json_identity(candidate));
  return json;
}

// A long row is shown by its first elements and the one of interest.
Table elements_table(const Candidate& candidate, const meter::RowEvaluation& row, size_t most) {
  std::vector<size_t> shown;
  for (size_t i = 0; i < row.outputs.size(); ++i) {
    if (row.outputs.size() <= most || i < 4 || i == row.place.element) shown.push_back(i);
  }
  Table table = points_table(candidate, mapped(shown, [&](size_t i) { return row.outputs[i]; }));
  table.add_column(numeric("absolute"), shown,
                   [&](size_t i) { return scientific_text(row.outputs[i].verdict.error[score::kAbsolute]); });
  table.columns.insert(table.columns.begin(), numeric("element"));
  for (size_t i = 0; i < shown.size(); ++i)
    table.rows[i].insert(table.rows[i].begin(), std::to_string(shown[i]));
  return table;
}

Table flat_elements(std::span<const RowEvaluations> evaluations) {
  Table table{"",
              {"kernel", "dtype", "target", "row", numeric("element"), "input", "got", "want", numeric("ulp"),
               numeric("abs"), "fault"}};
  for (const RowEvaluations& evaluation : evaluations) {
    const Candidate& candidate = evaluation.candidate;
    for (const meter::RowEvaluation& row : evaluation.rows) {
      for (size_t i = 0; i < row.outputs.size(); ++i) {
        const Json point = json_point(candidate, row.outputs[i]);
        table.rows.push_back({candidate.kernel.name(), dtype_name(candidate), target_name(candidate),
                              row.place.row, std::to_string(i), plain_text(point["input"]),
                              plain_text(point["got"]), plain_text(point["want"]), plain_text(point["ulp"]),
                              plain_text(json_error(row.outputs[i].verdict.error[score::kAbsolute])),
                              plain_text(point["fault"])});
      }
    }
  }
  return table;
}

}  // namespace

std::vector<Table> rows_tables(std::span<const Result> results, const Words& columns) {
  std::vector<Table> tables = {results_table(results, columns)};
  if (results.size() == 1 && results[0].families.size() > 1) tables.push_back(families_table(results[0]));
  std::ranges::copy(rows_notes(results), std::back_inserter(tables.back().notes));
  return tables;
}

Json json_of(const score::RowPlace& place) {
  if (!place) return nullptr;
  return {{"row", place.row}, {"element", place.element}, {"rounding", name_of(place.rounding)}};
}

std::string place_text(const score::RowPlace& place) {
  return fmt::format("element {} of the row {}", place.element, printable(place.row));
}

Json json_worst_row(const Result& result) { return json_of(worst_row_of(result)); }

Json json_families(const Result& result) {
  Json all;
  for (const meter::FamilyResult& family : result.families) {
    Json& json = all[family.name] = {{"rows", family.rows}, {"counted", family.counted}};
    json.update(json_figures(family.nominal.accuracy));
    json["at_bounds"] = result.at_bounds ? json_figures(family.worst.accuracy) : Json();
    json["worst_row"] = json_of(worst_in(family.worst));
  }
  return all;
}

std::string report_row_eval(std::span<const RowEvaluations> evaluations, const Style& style) {
  if (style.format == OutputFormat::csv) return render::render({flat_elements(evaluations)}, style.format);
  Json all = Json::array();
  std::vector<Table> tables;
  for (const RowEvaluations& evaluation : evaluations) {
    const Candidate& candidate = evaluation.candidate;
    for (const meter::RowEvaluation& row : evaluation.rows) {
      if (style.format == OutputFormat::json) {
        all.push_back(json_evaluated(candidate, row));
        continue;
      }
      Table& table = tables.emplace_back(elements_table(candidate, row, kMostElementsShown));
      table.title = fmt::format("{}, on the row {}", heading(candidate), printable(row.place.row));
      table.notes.push_back(fmt::format(
          "In the row of {}: {}max absolute {}, faults {}. The worst is element {}.",
          with_commas(candidate.rows->length),
          has_ulp(candidate) ? "max ULP " + max_ulp_text(row.accuracy) + ", " : "",
          error_cell(row.accuracy, score::kAbsolute), faults_text(row.accuracy), row.place.element));
    }
  }
  if (style.format == OutputFormat::json) return json_text(json_results(all));
  return with_footer(tables, style, caveats(mapped(evaluations, &RowEvaluations::candidate)));
}

}  // namespace ulplab::report
