#include "ulplab/experiment/answer.h"

#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

using RowSet = std::set<const ResultRow*>;

// "fails (1.79, 0.5000)": a word, and the row's figure for each field that is wanted.
std::string cell_text(std::string_view word, const ResultRow& row, const Question& question) {
  const Words shown = fields_in(question.want);
  Words figures;
  for (const std::string& field : shown) figures.push_back(row.text(field).empty() ? "-" : row.text(field));
  if (row.faulty() && std::ranges::any_of(shown, is_error)) figures.emplace_back("faults");
  return figures.empty() ? std::string(word) : fmt::format("{} ({})", word, join(figures, ", "));
}

const ResultRow* hardest(const Rows& rows, const Condition& condition) {
  const double sign = condition.relation.starts_with('>') ? -1 : 1;
  return std::ranges::max(
      rows, {}, [&](const ResultRow* row) { return sign * row->number(condition.field).value_or(0); });
}

Group verdict_in(const Rows& group, const Question& question, const RowSet& meeting) {
  const Rows failing = those_of(group, [&](const ResultRow* row) { return !meeting.contains(row); });
  const bool holds = failing.empty();
  const ResultRow* row = hardest(holds ? group : failing, question.want[0]);
  return {group, holds, row, cell_text(holds ? "holds" : "fails", *row, question)};
}

Group winner_in(const Rows& group, const std::string& least, const RowSet& meeting) {
  const auto figure = [](const ResultRow* row, std::string_view field) {
    return row->number(field).value_or(exact::kInfinity);
  };
  const Rows open = those_of(group, [&](const ResultRow* row) {
    return meeting.contains(row) && row->number(least) && !(is_error(least) && row->barred_by_faults);
  });
  if (open.empty()) {
    return {group, false, std::ranges::min(group, {}, [&](const ResultRow* row) {
              return std::tuple(figure(row, "faults"), figure(row, "max_ulp"), figure(row, "max_rel"),
                                figure(row, "cycles"));
            })};
  }
  return {group, true, std::ranges::min(open, {}, [&](const ResultRow* row) {
            return std::tuple(figure(row, least), figure(row, "cycles_per_element"), figure(row, "max_ulp"));
          })};
}

}  // namespace

Words fields_in(const std::vector<Condition>& conditions) {
  Words names;
  for (const Condition& condition : conditions) add_new(names, condition.field);
  return names;
}

std::string compared_field(const std::string& least, const std::vector<Rows>& groups) {
  const auto mixes_tiles = [](const Rows& group) { return grouped_by(group, {"tile"}).size() > 1; };
  return least == "cycles" && std::ranges::any_of(groups, mixes_tiles) ? "cycles_per_element" : least;
}

std::vector<Group> judge(const Question& question, const Rows& rows, const RowSet& meeting) {
  if (question.least.empty() && question.want.empty()) return {};
  const std::vector<Rows> groups = grouped_by(rows, question.per);
  const std::string least = compared_field(question.least, groups);
  return mapped(groups, [&](const Rows& some) {
    if (least.empty()) return verdict_in(some, question, meeting);
    Group group = winner_in(some, least, meeting);
    const std::string label =
        label_of(*group.row, groups.size() == 1 ? Words{"kernel"} : telling_fields(some));
    const std::string figure = group.row->text(least);
    group.text = !group.met                             ? cell_text("none", *group.row, question)
                 : is_parameter(least) || label.empty() ? figure
                                                        : fmt::format("{} ({})", label, figure);
    return group;
  });
}

}  // namespace ulplab::experiment
