#include "ulplab/report/choose_report.h"

#include "ulplab/number/value_text.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::report {
namespace {

std::optional<std::string> hint_for(const Choice& choice, const Constraints& constraints) {
  return choice.closest ? flushing_hint(*choice.closest, constraints) : std::nullopt;
}

std::string failure_text(const search::Failure& failure, const Constraints& constraints) {
  const Candidate& candidate = failure.result.candidate;
  const auto& [input, got, verdict] = failure.evaluation;
  if (verdict.undecided)
    return fmt::format("is not proven at {}, where want is undecided", input_and_bits(candidate, input));
  std::string text = fmt::format("fails at {}: got {}, want {}",
                                 failure.place ? place_text(failure.place) : input_and_bits(candidate, input),
                                 value_and_bits(candidate.options.result_type(), got),
                                 value_and_bits(candidate.options.result_type(), verdict.want));
  if (verdict.fault != score::Fault::none) text += fmt::format(", fault {}", name_of(verdict.fault));
  for (const score::Metric metric : shown_metrics(constraints)) {
    if (verdict.error.at(metric) >= 0) text += ", " + error_with_unit(metric, verdict.error.at(metric));
  }
  if (failure.rounding == ir::AssumedRounding::nearest) return text;
  return fmt::format("{}, with {} rounding {} zero", text, join(candidate.assumed(), ", "),
                     failure.rounding == ir::AssumedRounding::toward_zero ? "toward" : "away from");
}

Table answer_card(const Choice& choice, const Constraints& constraints) {
  const bool undecided = choice.closest && choice.closest->accuracy.undecided > 0;
  const std::string_view verdict = !choice.best ? (undecided ? "Nothing is proven to be" : "Nothing is")
                                   : constraints.coverage.budgets.empty() ? "The most accurate"
                                                                          : "The cheapest";
  Table card = render::card(fmt::format("{} within {}, in {} on {}", verdict, constraints_text(constraints),
                                        choice.options.types_text(), choice.options.target->name),
                            "answer", "kernel and figures");
  const auto add = [&](std::string label, const Result& result) {
    card.rows.push_back({std::move(label), marked_name(result)});
    card.rows.push_back({"", cycles_with_unit(result.candidate) + ", " + errors_text(result, constraints)});
  };
  if (choice.best) add("best", *choice.best);
  if (choice.closest) add("closest", *choice.closest);
  if (const auto hint = hint_for(choice, constraints)) card.rows.push_back({"", *hint});
  if (choice.without_native) {
    add("without native", *choice.without_native);
    if (!choice.without_native_meets)
      card.rows.push_back({"", "the closest: no other method meets the budget"});
  }
  if (choice.next_cheaper) {
    add("next cheaper", choice.next_cheaper->result);
    card.rows.push_back({"", failure_text(*choice.next_cheaper, constraints)});
  }
  return card;
}

bool same_kernel(const Result& result, const std::optional<Result>& other) {
  return other && other->candidate.kernel.name() == result.candidate.kernel.name();
}

Table front_table(const Choice& choice, const Constraints& constraints, const Words& columns) {
  ResultTable rows(mapped(choice.front, [](const Result& result) { return &result; }), true);
  rows.add_label("", mapped(choice.front, [&](const Result& r) {
                   return std::string(same_kernel(r, choice.best) ? "best" : "");
                 }));
  rows.add_kernels();
  add_figure_columns(rows, constraints, choice.what_if);
  return rows.table(fmt::format("The front of cycles against {}, from {}",
                                choice.front[0].candidate.rows ? "error" : "max ULP",
                                count_text(choice.variants, "variant")),
                    columns);
}

Table summary_table(std::span<const Choice> choices, const Constraints& constraints, const Words& columns) {
  ResultTable rows(mapped(choices, [](const Choice& one) { return one.best ? &*one.best : &*one.closest; }),
                   true);
  const std::string dtype = rows.add_dtypes();
  const std::string target =
      rows.add_targets(mapped(choices, [](const Choice& one) { return one.options.target->name; }));
  rows.add_label("met",
                 mapped(choices, [](const Choice& one) { return std::string(one.best ? "yes" : "no"); }));
  add_figure_columns(rows, constraints, std::ranges::any_of(choices, &Choice::what_if));
  Table table = rows.table("Within " + constraints_text(constraints) + dtype + target, columns);
  for (const Result* result : rows.results()) {
    const Candidate& candidate = result->candidate;
    const std::string label =
        candidate.options.types_text() + (target.empty() ? " on " + target_name(candidate) : "");
    table.legend.emplace_back(with_mark(label, candidate), candidate.kernel.name());
  }
  return table;
}

struct ChoiceRow {
  std::string role;
  const Result* result;
  const search::Failure* failure = nullptr;
};

std::vector<ChoiceRow> choice_rows(std::span<const Choice> choices) {
  std::vector<ChoiceRow> rows;
  for (const Choice& choice : choices) {
    if (choice.best) rows.push_back({"best", &*choice.best});
    if (choice.closest) rows.push_back({"closest", &*choice.closest});
    if (choice.without_native)
      rows.push_back({choice.without_native_meets ? "best_without_native" : "closest_without_native",
                      &*choice.without_native});
    if (choice.next_cheaper)
      rows.push_back({"next_cheaper", &choice.next_cheaper->result, &*choice.next_cheaper});
    for (const Result& result : choice.front) rows.push_back({"front", &result});
  }
  return rows;
}

std::vector<Result> results_of(const std::vector<ChoiceRow>& rows) {
  return mapped(rows, [](const ChoiceRow& row) { return *row.result; });
}

Table csv_table(const std::vector<ChoiceRow>& rows, const Words& columns) {
  Table table = flat_table(results_of(rows));
  table.columns.insert(table.columns.end(), {"role", numeric("rom_bits"), numeric("fails_at")});
  for (size_t i = 0; i < rows.size(); ++i) {
    const Candidate& candidate = rows[i].result->candidate;
    const search::Failure* failure = rows[i].failure;
    table.rows[i].insert(table.rows[i].end(),
                         {rows[i].role, std::to_string(search::rom_bits(candidate)),
                          failure != nullptr ? input_cell(candidate, failure->evaluation.input) : ""});
  }
  add_later_columns(table, results_of(rows));
  return csv_with_columns(table, results_of(rows), {"role"}, columns);
}

std::vector<std::string> notes_of(const std::vector<ChoiceRow>& rows) {
  std::vector<std::string> notes = search_notes(results_of(rows));
  for (const ChoiceRow& row : rows) {
    const Candidate& candidate = row.result->candidate;
    if (row.role == "closest" && candidate.cost()->spills()) notes.push_back(spill_note(candidate));
    if (row.role != "best" || candidate.cost()->fits) continue;
    notes.push_back(fmt::format("The best in {} needs {} bytes of buffer, more than {} has; lower {}.",
                                name_of(candidate.options.dtype), with_commas(candidate.cost()->buffer_bytes),
                                target_name(candidate), option_text("tile")));
  }
  return notes;
}

Json json_choice(const Choice& choice, const Constraints& constraints) {
  const auto measured = [&](const Result& result) {
    Json json = json_of(result);
    if (choice.what_if) json["rom_bits"] = search::rom_bits(result.candidate);
    return json;
  };
  const auto if_any = [&](const std::optional<Result>& result) {
    return result ? measured(*result) : Json();
  };
  Json json = json_search(choice.options, constraints);
  json["variants"] = choice.variants;
  json["best"] = if_any(choice.best);
  json["closest"] = if_any(choice.closest);
  json["best_without_native"] = choice.without_native_meets ? if_any(choice.without_native) : Json();
  json["closest_without_native"] = choice.without_native_meets ? Json() : if_any(choice.without_native);
  json["next_cheaper"] = nullptr;
  if (const auto& failure = choice.next_cheaper) {
    json["next_cheaper"] = measured(failure->result);
    json["next_cheaper"]["fails_at"] = json_point(failure->result.candidate, failure->evaluation);
    json["next_cheaper"]["fails_at"]["rounding"] = name_of(failure->rounding);
    if (failure->place) json["next_cheaper"]["fails_at"].update(json_of(failure->place));
  }
  json["front"] = mapped(choice.front, measured);
  json["hint"] = or_null(hint_for(choice, constraints));
  return json;
}

}  // namespace

std::string report_choose(std::span<const Choice> choices, const Constraints& constraints,
                          const Style& style) {
  if (style.format == OutputFormat::json)
    return json_text(json_one_or_all(
        mapped(choices, [&](const auto& choice) { return json_choice(choice, constraints); })));
  if (style.format == OutputFormat::csv)
    return render::render({csv_table(choice_rows(choices), style.columns)}, style.format);
  return with_footer(choose_tables(choices, constraints, style.columns), style);
}

std::vector<const Result*> results_in(const Choice& choice) {
  std::vector<const Result*> results;
  for (const ChoiceRow& row : choice_rows({&choice, 1})) {
    const auto same = [&](const Result* other) {
      return other->candidate.kernel.name() == row.result->candidate.kernel.name();
    };
    if (std::ranges::none_of(results, same)) results.push_back(row.result);
  }
  return results;
}

std::vector<Table> choose_tables(std::span<const Choice> choices, const Constraints& constraints,
                                 const Words& columns) {
  std::vector<Table> tables;
  if (choices.size() > 1) tables.push_back(summary_table(choices, constraints, columns));
  for (const Choice& choice : choices)
    tables.insert(tables.end(),
                  {answer_card(choice, constraints), front_table(choice, constraints, columns)});
  std::ranges::copy(notes_of(choice_rows(choices)), std::back_inserter(tables.back().notes));
  const Type dtype = choices[0].options.dtype;
  const bool can_optimize = choices[0].options.result_type() == dtype && !is_byte(dtype);
  if (const std::string& name = choices[0].built_in; !name.empty() && can_optimize)
    tables.back().notes.insert(
        tables.back().notes.begin(),
        fmt::format("Only the built-in recipes were searched. To search beyond them, run ulplab optimize {}.",
                    name));
  return tables;
}

}  // namespace ulplab::report
