#include "ulplab/experiment/section.h"

#include "ulplab/experiment/words.h"
#include "ulplab/report/plots.h"

namespace ulplab::experiment {
namespace {

Words table_fields(const Answered& question, const Rows& rows) {
  Words columns = telling_fields(rows, {});
  for (const Words& fields : {fields_in(question.want), {question.least}, question.show}) {
    for (const std::string& field : fields) add_new(columns, field);
  }
  // No largest error is shown without the faults.
  std::erase(columns, "faults");
  const auto any_above = [&](const char* field, double least) {
    return std::ranges::any_of(rows, [&](const ResultRow* row) { return row->number(field) > least; });
  };
  const std::string error = any_above("max_ulp", -1) || !any_above("max_rel", -1) ? "max_ulp" : "max_rel";
  add_new(columns, error);
  columns.insert(std::ranges::find(columns, error) + 1, "faults");
  if (any_above("mistakes", 0)) add_new(columns, "mistakes");
  if (grouped_by(rows, {"tile"}).size() > 1) add_new(columns, "tile");
  for (const char* field : {"cycles", "inputs"}) add_new(columns, field);
  std::erase(columns, "kernel");
  const auto is_bare = [](const ResultRow* row) { return row->text("kernel") == row->text("source"); };
  if (!has_item(columns, "source") || !std::ranges::all_of(rows, is_bare)) columns.emplace_back("kernel");
  return columns;
}

// The row's part in the answer.
std::string mark_of(const Answered& question, const ResultRow* row) {
  if (has_item(question.baselines, row)) return "baseline";
  const bool meets = question.meeting.contains(row);
  if (question.is_claim()) return meets ? "holds" : "fails";
  const auto group = std::ranges::find(question.groups, row, &Group::row);
  if (group != question.groups.end()) return group->met ? "best" : "none; closest";
  return question.want.empty() ? "" : meets ? "meets" : "fails";
}

}  // namespace

render::Table results_table(const Answered& question) {
  const Rows rows = report::pointers_to(question.results);
  render::Table table;
  const auto mark = [&](const ResultRow* row) { return mark_of(question, row); };
  if (std::ranges::any_of(rows, [&](const ResultRow* row) { return !mark(row).empty(); }))
    table.add_column(question.is_claim()       ? "verdict"
                     : question.groups.empty() ? "role"
                                               : "answer",
                     rows, mark);
  for (const std::string& field : table_fields(question, rows)) {
    const bool numeric = field != "faults" &&
                         std::ranges::any_of(rows, [&](auto* row) { return row->number(field).has_value(); });
    table.add_column({report::heading_of(field), numeric}, rows, [&](const ResultRow* row) {
      const std::string text = field == "range" ? joined_with_and(intervals_of(*row)) : row->text(field);
      return (text.empty() ? "-" : text) + (field == "faults" && row->assumes() ? " *" : "");
    });
  }
  return table;
}

render::Plot plot_named(const std::string& name, const Answered& question,
                        const std::vector<Condition>& focus) {
  const Rows judged = those_meeting(question.judged, focus);
  const Rows baselines = those_of(question.baselines, [&](const ResultRow* baseline) {
    return focus.empty() || std::ranges::any_of(judged, [&](const ResultRow* row) {
             return report::grouped_by({row, baseline},
                                       {"function", "dtype", "target", "range", "values", "row"})
                        .size() == 1;
           });
  });
  const Rows rows = those_of(report::pointers_to(question.results), [&](const ResultRow* row) {
    return has_item(judged, row) || has_item(baselines, row);
  });
  const Rows winners =
      those_of(judged, [&](const ResultRow* row) { return mark_of(question, row) == "best"; });
  if (name == "distance") return distance_plot(rows);
  if (const Words bars = split(name, " by "); bars.size() == 2)
    return bar_plot(question.least.empty() ? judged : winners, bars[0], bars[1], baselines);
  const Words axes = split(name, " against ");
  const std::string& y = axes.at(0);
  const std::string& x = axes.at(1);
  if (x == "x") return error_plot(rows);
  std::vector<render::Rule> rules;
  for (const Condition& condition : question.want) {
    if (condition.number && (condition.field == y || condition.field == x))
      rules.push_back({*condition.number,
                       fmt::format("limit, {} {}", report::heading_of(condition.field), condition.value),
                       condition.field == x});
  }
  if (question.versus && (question.least == y || question.least == x))
    rules.push_back({*question.versus, fmt::format("versus {}", *question.versus), question.least == x});
  return (x == "cycles" || x == "cycles_per_iteration") && is_error(y)
             ? front_plot(rows, y, winners, rules, x)
             : line_plot(rows, y, x, rules);
}

}  // namespace ulplab::experiment
