#include "ulplab/experiment/verdict_grid.h"

#include "ulplab/experiment/group_namer.h"
#include "ulplab/experiment/phrases.h"
#include "ulplab/experiment/words.h"

namespace ulplab::experiment {
namespace {

using render::Grid;
using render::Tone;

constexpr size_t kMostGridColumns = 8;

// Why a cell is as it is: the figures and the flaws that break a condition, or else all that the conditions
// name.
Words deciding_figures(const Answered& question, const ResultRow& row) {
  const Words wanted = fields_in(question.want);
  Words flaws;
  for (const char* flaw : {"faults", "undecided", "mistakes"}) {
    if (row.number(flaw) > 0 && (wanted.empty() || std::ranges::any_of(wanted, is_error)))
      flaws.emplace_back(flaw);
  }
  Words fields;
  for (const Condition& condition : question.want) {
    if (breaks(row, condition)) add_new(fields, condition.field);
  }
  if (fields.empty() && (flaws.empty() || question.meeting.contains(&row))) fields = wanted;
  fields.insert(fields.end(), flaws.begin(), flaws.end());
  Words figures;
  for (const std::string& field : fields) add_new(figures, amount_of(question, {&row}, field));
  return figures;
}

Grid::Cell cell_of(const Answered& question, const Group& group) {
  const ResultRow& row = *group.row;
  const Tone tone = group.met ? Tone::good : Tone::bad;
  Words details = deciding_figures(question, row);
  const size_t failing =
      those_of(group.rows, [&](const ResultRow* one) { return !question.meeting.contains(one); }).size();
  // One failing result fails its whole cell, so the cell says how many there are.
  if (question.is_claim() && failing > 0 && failing < group.rows.size())
    details.insert(details.begin(), failing == 1
                                        ? "only " + short_name(question, row)
                                        : fmt::format("{} of {} results", failing, group.rows.size()));
  if (question.is_claim()) return {tone, group.met ? "holds" : "fails", details};
  if (!group.met) {
    if (!details.empty()) details[0].insert(0, "at best ");
    return {tone, "none", details};
  }
  if (!is_parameter(question.least)) {
    details.clear();
    add_new(details, short_name(question, row));
    if (has_item(question.show, "cycles_ratio"))
      add_new(details, amount_of(question, {&row}, "cycles_ratio"));
    if (row.faulty())
      add_new(details, amount_of(question, {&row}, row.number("faults") > 0 ? "faults" : "undecided"));
  }
  if (question.versus) details.insert(details.begin(), fmt::format("versus {}", *question.versus));
  return {tone, amount_of(question, {&row}, question.compared), details};
}

// Like grouped_by(), but the groups that agree in the first keys stand together.
std::vector<Rows> nested(const Rows& rows, const Words& keys) {
  std::vector<Rows> groups = {rows};
  for (const std::string& key : keys) {
    std::vector<Rows> finer;
    for (const Rows& group : groups) std::ranges::move(grouped_by(group, {key}), std::back_inserter(finer));
    groups = std::move(finer);
  }
  return groups;
}

std::string grid_label(const ResultRow& row, const std::string& field) {
  return field == "range" && !row.text(field).empty() ? range_words(row)
         : row.text(field).empty()                    ? "-"
                                                      : row.text(field);
}

// The fields that go across: dtype and target where they fit, or else the field with the fewest values.
Words fields_across(const Words& keys, const Rows& rows) {
  std::vector<Words> choices = {{"dtype", "target"}, {"target"}, {"dtype"}};
  Words by_size = keys;
  std::ranges::stable_sort(by_size, {},
                           [&](const std::string& key) { return grouped_by(rows, {key}).size(); });
  if (keys.size() > 1) choices.push_back({by_size[0]});
  for (const Words& across : choices) {
    Words down = keys;
    std::erase_if(down, [&](const std::string& key) { return has_item(across, key); });
    const size_t columns = grouped_by(rows, across).size();
    const bool has_all = down.size() + across.size() == keys.size();
    const bool mostly_filled = 2 * rows.size() > columns * grouped_by(rows, down).size();
    if (has_all && (across.size() == 1 || !down.empty()) && columns <= kMostGridColumns && mostly_filled)
      return across;
  }
  return {};
}

// Each row stands for the cell of the same index.
Grid laid_out(const Rows& rows, const std::vector<Grid::Cell>& cells, Words down) {
  const Words across = fields_across(down, rows);
  std::erase_if(down, [&](const std::string& key) { return has_item(across, key); });
  Grid grid{mapped(down, report::heading_of)};
  const std::vector<Rows> columns = nested(rows, across);
  for (const Rows& column : columns)
    grid.columns.push_back(
        {across.empty() ? "answer" : report::labelled(across.back(), grid_label(*column[0], across.back())),
         across.size() > 1 ? grid_label(*column[0], across[0]) : ""});
  for (const Rows& line : nested(rows, down)) {
    const size_t first = grid.lines.size();
    for (size_t c = 0; c < columns.size(); ++c) {
      // Two questions may ask about one cell, and the second then gets a line of its own.
      size_t at = first;
      for (const ResultRow* row :
           those_of(line, [&](const ResultRow* one) { return has_item(columns[c], one); })) {
        if (at == grid.lines.size())
          grid.lines.push_back(
              {mapped(down, [&](const std::string& field) { return grid_label(*row, field); }),
               std::vector<Grid::Cell>(columns.size())});
        grid.lines[at++].cells[c] = cells.at(std::ranges::find(rows, row) - rows.begin());
      }
    }
  }
  return grid;
}

std::string limit_label(const Condition& condition) {
  return condition.field == "max_ulp" && condition.relation == "<="
             ? fmt::format("limit {} ULP", condition.value)
             : condition.text();
}

// A limit is the last detail of each cell. One that a whole column shares is said once, in its heading.
void move_limits_to_headings(Grid& grid) {
  for (size_t c = 0; c < grid.columns.size(); ++c) {
    Words limits;
    for (const Grid::Line& line : grid.lines) {
      if (!line.cells[c].details.empty()) add_new(limits, line.cells[c].details.back());
    }
    if (limits.size() != 1) continue;
    grid.columns[c].name += ", " + limits[0];
    for (Grid::Line& line : grid.lines) std::erase(line.cells[c].details, limits[0]);
  }
}

}  // namespace

std::optional<Grid> verdict_grid(const Answered& question, const std::vector<Condition>& focus) {
  const std::vector<const Group*> groups = question.groups_in(focus);
  if (groups.size() < 2) return std::nullopt;
  const Rows rows = mapped(groups, &Group::row);
  return laid_out(rows, mapped(groups, [&](const Group* group) { return cell_of(question, *group); }),
                  varying_fields(question.per, rows));
}

std::optional<Grid> overview_grid(const std::vector<Answered>& questions) {
  const Words keys = {"function", "dtype", "target"};
  Rows rows;
  std::vector<Grid::Cell> cells;
  for (const Answered& question : questions) {
    const Rows own = mapped(question.groups, &Group::row);
    if (question.least.empty() || question.least != questions[0].least ||
        grouped_by(own, keys).size() < own.size())
      return std::nullopt;
    for (const Group& group : question.groups) {
      rows.push_back(group.row);
      // The questions may differ in their limits, so each cell names its own.
      cells.push_back(cell_of(question, group));
      if (!question.want.empty())
        cells.back().details.push_back(joined_with_and(mapped(question.want, limit_label)));
    }
  }
  // A few cells may be asked about twice, but questions that mostly overlap make no table.
  if (questions.size() < 2 || 10 * grouped_by(rows, keys).size() < 9 * rows.size()) return std::nullopt;
  Grid grid = laid_out(rows, cells, varying_fields(keys, rows));
  if (std::ranges::all_of(questions, [](const Answered& question) { return !question.want.empty(); }))
    move_limits_to_headings(grid);
  return grid;
}

}  // namespace ulplab::experiment
