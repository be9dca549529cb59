#include "ulplab/report/optimize_report.h"

#include "ulplab/optimizer/verifier.h"

namespace ulplab::report {
namespace {

using optimizer::Found;

bool is_best(const optimizer::Outcome& outcome, const Found& found) {
  return outcome.best && outcome.best->text == found.text &&
         found.result.candidate.kernel.source == outcome.best->result.candidate.kernel.source;
}

// "0.5021 ULP with Div, Exp each rounding either way", where that says more than the figure at bounds.
std::optional<std::string> any_chip_text(const optimizer::Outcome& outcome) {
  if (outcome.assumed_steps < 2) return std::nullopt;
  return fmt::format("{} ULP with each {} rounding either way{}", ulp_text(outcome.best_ulp_on_any_chip),
                     join(outcome.best->result.candidate.assumed(), " and "),
                     outcome.assumed_steps > optimizer::kMostIndependent
                         ? fmt::format(", in {} seeded combinations", 1U << optimizer::kMostIndependent)
                         : "");
}

std::vector<std::pair<std::string, const Found*>> roles_in(const optimizer::Outcome& outcome) {
  std::vector<std::pair<std::string, const Found*>> roles;
  for (const auto& [role, found] :
       {std::pair{"best", &outcome.best}, {"closest", &outcome.closest}, {"start", &outcome.start}}) {
    if (*found) roles.emplace_back(role, &**found);
  }
  for (const Found& found : outcome.front) roles.emplace_back("front", &found);
  return roles;
}

std::vector<std::string> remarks_on(const Optimized& optimized) {
  const optimizer::Outcome& outcome = optimized.outcome;
  std::vector<std::string> remarks;
  if (outcome.interrupted)
    remarks.emplace_back("The search was interrupted, so the same command may find a better kernel.");
  if (outcome.best_is_start) remarks.emplace_back("Nothing better than the start was found.");
  for (const auto& [role, fragile] :
       {std::pair{"start", outcome.start_is_fragile}, {"closest", outcome.closest_is_fragile}}) {
    if (fragile)
      remarks.push_back(
          fmt::format("The {} misses the budget if its assumed instructions round in different directions, "
                      "or if the chip's NaNs have other bits.",
                      role));
  }
  const std::optional<lower::Cost> cost =
      outcome.closest ? outcome.closest->result.candidate.cost() : std::nullopt;
  if (cost && cost->spills()) remarks.push_back(spill_note(outcome.closest->result.candidate));
  if (cost && !cost->fits && !cost->spills())
    remarks.push_back(fmt::format("The closest needs {} bytes of buffer, more than the target has. Lower {}.",
                                  with_commas(cost->buffer_bytes), option_text("tile")));
  if (cost && cost->cycles > optimized.constraints.most_cycles.value_or(INT64_MAX))
    remarks.push_back(fmt::format("The closest costs more than {} allows.", option_text("max_cycles")));
  if (!outcome.best && !outcome.interrupted)
    remarks.push_back(
        fmt::format("A search proves nothing impossible. Try a higher {} or another {}, or loosen the budget "
                    "with {}, {} or {}.",
                    option_text("effort"), option_text("seed"), option_text("range"), option_text("atol"),
                    option_text("allow")));
  if (const auto hint =
          outcome.closest ? flushing_hint(outcome.closest->result, optimized.constraints) : std::nullopt)
    remarks.push_back(*hint);
  return remarks;
}

Table found_table(const Optimized& optimized) {
  const optimizer::Outcome& outcome = optimized.outcome;
  std::vector<const Result*> results;
  Words roles;
  for (const auto& [role, found] : roles_in(outcome)) {
    if (role != "front" && role != "start") continue;
    results.push_back(&found->result);
    roles.push_back(role == "start" ? role : is_best(outcome, *found) ? "best" : "");
  }
  ResultTable rows(results, true);
  rows.add_label("", roles);
  add_figure_columns(rows, optimized.constraints);
  rows.add("assumed", "assumed", [](const Result& result) { return assumed_text(result.candidate); });
  Table table =
      rows.table("The front of cycles against max ULP, from " + count_text(outcome.candidates, "candidate"));
  table.notes = remarks_on(optimized);
  const std::vector<std::string> notes =
      search_notes(mapped(results, [](const Result* result) { return *result; }));
  table.notes.insert(table.notes.end(), notes.begin(), notes.end());
  return table;
}

Table found_csv(const Optimized& optimized) {
  const auto roles = roles_in(optimized.outcome);
  const std::vector<Result> results = mapped(roles, [](const auto& role) { return role.second->result; });
  Table table = flat_table(results);
  add_later_columns(table, results);
  table.add_column("role", roles, [](const auto& role) { return role.first; });
  table.add_column("source", roles, [&](const auto& role) { return file_of(optimized, *role.second); });
  return table;
}

}  // namespace

std::string file_of(const Optimized& optimized, const Found& found) {
  const optimizer::Outcome& outcome = optimized.outcome;
  const Candidate& candidate = found.result.candidate;
  const bool best = is_best(outcome, found);
  std::vector<std::string> lines = {
      fmt::format("Function: {} in {} on {}", trim(candidate.kernel.function.text), dtype_name(candidate),
                  target_name(candidate)),
      "Budget:   " + constraints_text(optimized.constraints),
      "Error:    " + errors_text(found.result, optimized.constraints)};
  if (const auto text = best ? any_chip_text(outcome) : std::nullopt) lines.push_back("          " + *text);
  lines.push_back(fmt::format("Cycles:   {} for {} elements, as the model estimates", cycles_text(candidate),
                              candidate.options.tile));
  if (is_scheduled(candidate)) lines.push_back("          " + iteration_text(*candidate.cost()->iteration));
  lines.push_back(fmt::format("Command:  {}{}", render::command_line(optimized.command),
                              outcome.interrupted ? "  (interrupted)" : ""));
  std::string text;
  for (const std::string& line : lines) text += "# " + printable(line) + "\n";
  return text + found.text;
}

Json json_optimize(const Optimized& optimized) {
  const optimizer::Outcome& outcome = optimized.outcome;
  Json json = json_search(outcome.options, optimized.constraints);
  json["candidates"] = outcome.candidates;
  json["interrupted"] = outcome.interrupted;
  json["best"] = json["closest"] = json["start"] = nullptr;
  json["front"] = Json::array();
  for (const auto& [role, found] : roles_in(outcome)) {
    Json entry = json_of(found->result);
    entry["source"] = file_of(optimized, *found);
    if (role == "best") entry["max_ulp_any_rounding"] = json_error(outcome.best_ulp_on_any_chip);
    (role == "front" ? json[role].emplace_back() : json[role]) = std::move(entry);
  }
  json["notes"] = remarks_on(optimized);
  return json;
}

std::string report_optimize(const Optimized& optimized, const Style& style) {
  if (style.format == OutputFormat::json) return json_text(json_optimize(optimized));
  if (style.format == OutputFormat::csv) return render::render({found_csv(optimized)}, style.format);
  const optimizer::Outcome& outcome = optimized.outcome;
  const std::string_view verdict = !outcome.best ? "Nothing was found"
                                   : optimized.constraints.coverage.budgets.empty()
                                       ? "The most accurate kernel found"
                                       : "The cheapest kernel found";
  const std::optional<Found>& shown = outcome.best ? outcome.best : outcome.closest;
  const std::string title =
      fmt::format("{} within {}, in {} on {}{}", verdict, constraints_text(optimized.constraints),
                  name_of(outcome.options.dtype), outcome.options.target->name,
                  outcome.closest ? ". This is the closest:" : "");
  const bool markdown = style.format == OutputFormat::md;
  const std::string_view fence = markdown ? "```\n" : "";
  return fmt::format("{}\n\n{}{}", markdown ? render::markdown_text(title) : printable(title),
                     shown ? fmt::format("{0}{1}{0}\n", fence, file_of(optimized, *shown)) : "",
                     with_footer({found_table(optimized)}, style));
}

}  // namespace ulplab::report
