#include "ulplab/report/search_report.h"

namespace ulplab::report {
namespace {

using OverviewCell = search::Overview::Cell;

// A row for each function, and for each dtype three columns: the answer, its error and its cycles.
Table overview_grid(std::string title, const std::vector<OverviewCell>& cells,
                    const std::function<std::string(const Result&)>& answer_of) {
  Table table{std::move(title), {"function"}};
  for (const OverviewCell& cell : cells) {
    if (table.rows.empty() || table.rows.back()[0] != cell.function) table.rows.push_back({cell.function});
    if (table.rows.size() == 1) {
      const std::string dtype = fmt::format("{}{}", name_of(cell.dtype), cell.sampled ? " (sampled)" : "");
      table.columns.insert(table.columns.end(), {{dtype}, numeric("max ULP"), numeric("cycles")});
    }
    Words& row = table.rows.back();
    if (cell.best) {
      row.insert(row.end(), {answer_of(*cell.best), max_ulp_text(cell.best->worst()),
                             cycles_text(cell.best->candidate)});
    } else {
      row.insert(row.end(), {cell.refusal.empty() ? "none" : "cannot run", "-", "-"});
    }
  }
  return table;
}

std::string steps_answer(const Result& result) {
  return count_text(std::stoull(result.candidate.kernel.parameter("steps")), "step") +
         assumed_mark(result.candidate);
}

std::string method_answer(const Result& result) {
  return result.candidate.kernel.parameter("method") + assumed_mark(result.candidate);
}

Table next_steps(const std::string& target) {
  const std::string chip =
      target == target::kDefaultTarget ? "" : " --target " + render::command_line({target});
  Table table = render::card("", "try next", "to get");
  table.rows = {
      {"ulplab choose gelu --dtype fp16 --max-ulp 1" + chip, "the full kernel string behind a cell above"},
      {"ulplab measure recip:steps=0..3 --dtype fp16" + chip, "the error and cost of each iteration count"},
      {"ulplab optimize sinh --dtype fp16 --max-ulp 1" + chip, "a new kernel, which may be cheaper still"},
      {"ulplab table" + chip, "the full tables; ulplab --help has every command"}};
  table.header = true;
  return table;
}

}  // namespace

std::string report_overview(const search::Overview& overview, const Style& style) {
  std::vector<Result> results;
  Words tables;
  Json all = Json::array();
  Words refusals;
  for (const auto& [name, cells] :
       {std::pair{"steps", &overview.steps}, std::pair{"cheapest", &overview.cheapest}}) {
    for (const OverviewCell& cell : *cells) {
      all.push_back({{"table", name},
                     {"function", cell.function},
                     {"dtype", name_of(cell.dtype)},
                     {"max_ulp", cell.max_ulp},
                     {"best", cell.best ? json_of(*cell.best) : Json()}});
      if (!cell.refusal.empty()) add_new(refusals, "Cannot run: " + cell.refusal);
      if (!cell.best) continue;
      results.push_back(*cell.best);
      tables.emplace_back(name);
    }
  }
  if (style.format == OutputFormat::json) return json_text(json_results(all));
  if (style.format == OutputFormat::csv) {
    Table flat = flat_table(results);
    add_later_columns(flat, results);
    flat.add_column("table", tables, std::identity());
    return render::render({flat}, style.format);
  }
  const std::string target = overview.options.target->name;
  const std::string budgets =
      fmt::format("{} ULP ({} in fp32)", overview.steps.front().max_ulp, overview.steps.back().max_ulp);
  const Table steps = overview_grid(
      fmt::format("Newton steps that each dtype needs on {}, to be within {} with no fault", target, budgets),
      overview.steps, steps_answer);
  Table cheapest =
      overview_grid("The cheapest built-in kernel that is as accurate", overview.cheapest, method_answer);
  cheapest.notes = search_notes(results);
  const bool has_lean = std::ranges::any_of(
      results, [](const Result& one) { return one.candidate.kernel.parameter("method") == "lean"; });
  cheapest.notes.insert(
      cheapest.notes.begin(),
      fmt::format("The steps are for recip:steps=N and rsqrt:steps=N.{}",
                  has_lean ? " Methods native and lean call the chip's Div, Sqrt, Exp or Ln." : ""));
  cheapest.notes.insert(cheapest.notes.end(), refusals.begin(), refusals.end());
  return with_footer({steps, cheapest, next_steps(overview.options.target_argument)}, style);
}

}  // namespace ulplab::report
