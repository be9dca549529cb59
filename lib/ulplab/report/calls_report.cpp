// What explain prints for a subject that makes calls, as an Ascend C operator does.

#include <algorithm>

#include "ulplab/number/value_text.h"
#include "ulplab/report/diagnosis.h"
#include "ulplab/report/explain_report.h"

namespace ulplab::report {
namespace {

// The first element whose output is not that of element 0, though its input is.
std::optional<size_t> other_element(const score::CallTrace& history, Format format) {
  const std::vector<Bits>& got = history.outputs;
  const auto other =
      std::ranges::find_if(got, [&](Bits bits) { return !format.same_or_both_nan(bits, got[0]); });
  return other == got.end() ? std::nullopt : std::optional<size_t>(other - got.begin());
}

Sites call_sites(const explain::Explanation& explanation) {
  return [&explanation](int step) {
    const int position = explanation.program.steps[step].origin;
    const score::TracedCall& call = explanation.calls.value().calls.at(position);
    return Site{fmt::format("v{}", position + 1),           call.name,  call.line, 0,
                fmt::format("{}:{}", call.file, call.line), call.source};
  };
}

// What the steps of one call do together. A library call has many, and a copy has none.
struct CallEffect {
  double ulps = 0;
  std::string note;
};

std::vector<CallEffect> call_effects(const explain::Explanation& explanation) {
  const double unknown = explanation.steps.empty() ? std::numeric_limits<double>::quiet_NaN() : 0;
  std::vector<CallEffect> effects(explanation.calls.value().calls.size(), {unknown, ""});
  for (int i = 0; i < std::ssize(explanation.steps); ++i) {
    if (explanation.program.steps[i].instruction.empty()) continue;
    CallEffect& effect = effects.at(explanation.program.steps[i].origin);
    effect.ulps += explanation.steps[i].effect;
    if (effect.note.empty() || (explanation.loss && explanation.loss->step == i))
      effect.note = step_note(explanation, i);
  }
  return effects;
}

Table diagnosis_table(const explain::Explanation& explanation) {
  Table table = render::card("", "figure", "value");
  table.rows = error_rows(explanation);
  table.notes = diagnosis_notes(explanation, call_sites(explanation));
  return table;
}

Json json_calls(const Explained& explained) {
  const Candidate& candidate = explained.candidate;
  Json json = json_identity(candidate);
  json.update(json_of(candidate, explained.explanation.evaluation));
  json.update(
      {{"picked", name_of(explained.pick)},
       {"assumed", candidate.assumed()},
       {"at_bounds", explained.at_bounds ? Json(name_of(explained.explanation.assumed_rounding)) : Json()}});
  json.update(json_diagnosis(explained.explanation, call_sites(explained.explanation)));
  json.update(json_cost(candidate.cost()));
  const score::CallTrace& history = explained.explanation.calls.value();
  const Type dtype = candidate.options.result_type();
  const std::optional<size_t> other = other_element(history, format_of(dtype));
  json["other_output"] =
      other ? Json{{"element", *other}, {"got", bits_text(dtype, history.outputs[*other])}} : Json();
  const std::vector<CallEffect> effects = call_effects(explained.explanation);
  Json& calls = json["instructions"] = Json::array();
  for (const score::TracedCall& row : history.calls)
    calls.push_back({{"result", fmt::format("v{}", calls.size() + 1)},
                     {"instruction", row.name},
                     {"file", row.file},
                     {"line", row.line},
                     {"source", row.source},
                     {"type", row.type},
                     {"operands", row.operands},
                     {"value", row.value},
                     {"bits", row.bits},
                     {"cycles", row.cycles},
                     {"effect", effects[calls.size()].ulps}});
  return json;
}

Table calls_table(const Explained& explained, bool is_csv) {
  const Candidate& candidate = explained.candidate;
  Table table{fmt::format("{}, at {}", heading(candidate),
                          input_text(candidate, explained.explanation.evaluation.input)),
              {"place", "result", "call", "type", "operands", "value", "bits", numeric("cycles"), "source"}};
  const score::CallTrace& history = explained.explanation.calls.value();
  for (const score::TracedCall& row : history.calls) {
    const std::string file = is_csv ? row.file : std::filesystem::path(row.file).filename().string();
    table.rows.push_back({fmt::format("{}:{}", file, row.line), fmt::format("v{}", table.rows.size() + 1),
                          row.name, row.type, join(row.operands, ", "), row.value, row.bits,
                          std::to_string(row.cycles), row.source});
  }
  // The CSV keeps its columns in their places, so these two come last there.
  const std::vector<CallEffect> effects = call_effects(explained.explanation);
  const int from_end = is_csv ? 0 : 1;
  table.columns.insert(table.columns.end() - from_end, {numeric("effect"), "note"});
  for (size_t i = 0; i < effects.size(); ++i)
    table.rows[i].insert(table.rows[i].end() - from_end, {signed_text(effects[i].ulps), effects[i].note});
  const Format format = format_of(candidate.options.result_type());
  if (const std::optional<size_t> other = other_element(history, format))
    table.notes.push_back(
        fmt::format("Element {} gives {} for the same input, so the output depends on its position. "
                    "A sweep may meet either; look first at the mistakes.",
                    *other, value_text(format, history.outputs[*other])));
  return table;
}

}  // namespace

std::string report_calls(std::span<const Explained> all, const Style& style) {
  Json results = Json::array();
  std::vector<Table> tables;
  Table flat;
  for (const Explained& explained : all) {
    const Candidate& candidate = explained.candidate;
    const meter::Evaluation& evaluation = explained.explanation.evaluation;
    if (style.format == OutputFormat::json) {
      results.push_back(json_calls(explained));
      continue;
    }
    Table calls = calls_table(explained, style.format == OutputFormat::csv);
    flat.columns = {"kernel", "dtype", "target", "input"};
    flat.columns.insert(flat.columns.end(), calls.columns.begin(), calls.columns.end());
    for (std::vector<std::string> row : calls.rows) {
      row.insert(row.begin(), {candidate.kernel.name(), dtype_name(candidate), target_name(candidate),
                               input_cell(candidate, evaluation.input)});
      flat.rows.push_back(std::move(row));
    }
    Table summary = points_table(candidate, {&evaluation, 1});
    summary.notes.clear();
    if (explained.pick != Explained::Pick::given)
      summary.notes.push_back(explained.pick_text(input_text(candidate, evaluation.input)) + ".");
    if (explained.at_bounds && !candidate.assumed().empty())
      summary.notes.push_back(fmt::format("Assumed instructions round {}, the worst way here (an estimate).",
                                          name_of(explained.explanation.assumed_rounding)));
    const bool is_traced = !explained.explanation.steps.empty();
    if (!is_traced)
      summary.notes.emplace_back(
          "No cause is named, because the output does not follow from the input by these vector calls alone. "
          "Reductions, the operator's scalar arithmetic and memory that was never written are not followed.");
    tables.insert(tables.end(), {calls, summary});
    if (is_traced) tables.push_back(diagnosis_table(explained.explanation));
  }
  if (style.format == OutputFormat::json) return json_text(json_results(results));
  Words footnotes = {
      "The calls are those that make element 0, in a launch where every element has this input.",
      "Cycles are a model's estimate."};
  std::ranges::copy(caveats(mapped(all, &Explained::candidate)), std::back_inserter(footnotes));
  return with_footer(style.format == OutputFormat::csv ? std::vector{flat} : tables, style, footnotes);
}

}  // namespace ulplab::report
