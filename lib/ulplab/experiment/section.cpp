#include "ulplab/experiment/pages.h"

#include "ulplab/base/lists.h"
#include "ulplab/experiment/condition.h"
#include "ulplab/experiment/words.h"
#include "ulplab/report/json.h"
#include "ulplab/report/plots.h"

namespace ulplab::experiment {
namespace {

constexpr size_t kMostUnfoldedRows = 40;
constexpr size_t kMostGridColumns = 8;

std::string shown(const ResultRow& row, const std::string& field) {
  return row.text(field).empty() ? "-" : row.text(field);
}

class Section {
 public:
  explicit Section(const Json& question)
      : question_(question),
        results_(mapped(question.at("results"), report::row_of)),
        rows_(pointers_to(results_)) {
    for (const Json& group : question.at("groups")) chosen_.push_back(rows_.at(group.at("result")));
    for (const std::string& field : telling_fields(rows_, {})) add_column(field);
    for (const std::string text : question.at("want")) add_column(parse_condition(text).field);
    if (!question.at("least").is_null()) add_column(question.at("least"));
    for (const std::string field : question.at("show")) add_column(field);
    // No largest error is shown without the faults.
    std::erase(columns_, "faults");
    const auto any_above = [&](const char* field, double least) {
      return std::ranges::any_of(rows_, [&](const ResultRow* row) { return row->number(field) > least; });
    };
    const std::string error = any_above("max_ulp", -1) || !any_above("max_rel", -1) ? "max_ulp" : "max_rel";
    add_column(error);
    columns_.insert(std::ranges::find(columns_, error) + 1, "faults");
    if (any_above("mistakes", 0)) add_column("mistakes");
    if (grouped_by(rows_, {"tile"}).size() > 1) add_column("tile");
    for (const char* field : {"cycles", "inputs"}) add_column(field);
    std::erase(columns_, "kernel");
    const auto is_bare = [](const ResultRow* row) { return row->text("kernel") == row->text("source"); };
    if (!has_item(columns_, "source") || !std::ranges::all_of(rows_, is_bare))
      columns_.emplace_back("kernel");
  }

  void add_to(render::Document& document, const std::string& id) const {
    if (const std::string rule = rule_text(); !rule.empty()) document.emplace_back(render::Paragraph{rule});
    if (std::optional<render::Table> table = grid()) {
      document.emplace_back(render::Paragraph{grid_caption()});
      document.emplace_back(std::move(*table));
    }
    if (chosen_.empty() || chosen_.size() == rows_.size() || rows_.size() <= kMostUnfoldedRows) {
      document.emplace_back(table_of(rows_));
    } else {
      document.emplace_back(table_of(chosen_));
      document.emplace_back(render::Folded{fmt::format("All {} results", rows_.size()), table_of(rows_)});
    }
    document.emplace_back(render::Notes{question_.at("caveats")});
    const Rows winners = those_of(chosen_, [&](const ResultRow* row) { return mark_of(row) == "best"; });
    size_t count = 0;
    for (const std::string plot : question_.at("plot"))
      document.emplace_back(
          render::Picture{plot_named(plot, winners), fmt::format("{}-{}.svg", id, ++count)});
  }

 private:
  void add_column(const std::string& field) { add_new(columns_, field); }

  bool is_claim() const { return !question_.at("verdict").is_null(); }

  // The fields of `per` in which the groups differ.
  Words varying() const {
    Words per = question_.at("per");
    std::erase_if(per, [&](const std::string& field) { return grouped_by(chosen_, {field}).size() <= 1; });
    return per;
  }

  // How the answer follows from the results.
  std::string rule_text() const {
    const std::string want = join(question_.at("want"), " and ");
    const std::string each =
        varying().empty() ? "" : fmt::format(" for each {}", listed(mapped(varying(), report::heading_of)));
    if (const Json& least = question_.at("least"); !least.is_null())
      return fmt::format("The answer{} is the result with the least {}{}{}.", each, least.get<std::string>(),
                         want.empty() ? "" : " that has ", want);
    return want.empty() ? ""
                        : fmt::format("It holds if every result has {}{}{}.", want,
                                      each.empty() ? "" : ", and is judged", each);
  }

  std::string grid_caption() const {
    Words wanted;
    for (const std::string text : question_.at("want")) add_new(wanted, parse_condition(text).field);
    const std::string figures = listed(mapped(wanted, report::heading_of));
    if (is_claim()) return fmt::format("Each verdict, with its {}:", figures);
    const bool all_met =
        std::ranges::all_of(chosen_, [&](const ResultRow* row) { return mark_of(row) == "best"; });
    return fmt::format("The least {}{}:", report::heading_of(question_.at("least").get<std::string>()),
                       all_met || wanted.empty()
                           ? ""
                           : fmt::format(", or where there is none, the {} of the closest", figures));
  }

  // The groups' answers, with a column for each target, or else for each value of the field that has the
  // fewest. Nothing where that would be one line, or mostly gaps.
  std::optional<render::Table> grid() const {
    Words down = varying();
    if (down.size() < 2) return std::nullopt;
    const std::string across = std::ranges::min(down, {}, [&](const std::string& field) {
      return std::pair(field != "target", grouped_by(chosen_, {field}).size());
    });
    std::erase(down, across);
    const std::vector<Rows> columns = grouped_by(chosen_, {across});
    const std::vector<Rows> lines = grouped_by(chosen_, down);
    if (columns.size() > kMostGridColumns || 2 * chosen_.size() <= columns.size() * lines.size())
      return std::nullopt;
    render::Table table;
    for (const std::string& heading : mapped(down, report::heading_of)) table.columns.emplace_back(heading);
    for (const Rows& column : columns)
      table.columns.emplace_back(report::labelled(across, shown(*column[0], across)));
    for (const Rows& line : lines) {
      Words& cells = table.rows.emplace_back();
      for (const std::string& field : down) cells.push_back(shown(*line[0], field));
      for (const Rows& column : columns) {
        const auto row = std::ranges::find_first_of(line, column);
        cells.push_back(row == line.end() ? "-" : group_of(*row)->at("answer").get<std::string>());
      }
    }
    return table;
  }

  // Null if the row stands for no group.
  const Json* group_of(const ResultRow* row) const {
    const auto found = std::ranges::find(chosen_, row);
    return found == chosen_.end() ? nullptr : &question_.at("groups").at(found - chosen_.begin());
  }

  // The row's part in the answer.
  std::string mark_of(const ResultRow* row) const {
    const Json& result = question_.at("results").at(row - results_.data());
    if (result.at("baseline")) return "baseline";
    if (is_claim()) return result.at("meets") ? "holds" : "fails";
    if (const Json* group = group_of(row)) return group->at("met") ? "best" : "none; closest";
    return question_.at("want").empty() ? "" : result.at("meets") ? "meets" : "fails";
  }

  render::Table table_of(const Rows& rows) const {
    render::Table table;
    const auto mark = [&](const ResultRow* row) { return mark_of(row); };
    if (std::ranges::any_of(rows, [&](const ResultRow* row) { return !mark(row).empty(); }))
      table.add_column(is_claim() ? "verdict" : chosen_.empty() ? "role" : "answer", rows, mark);
    for (const std::string& field : columns_) {
      const bool numeric = field != "faults" && std::ranges::any_of(rows, [&](auto* row) {
                             return row->number(field).has_value();
                           });
      table.add_column({report::heading_of(field), numeric}, rows, [&](const ResultRow* row) {
        return shown(*row, field) + (field == "faults" && row->assumes() ? " *" : "");
      });
    }
    return table;
  }

  render::Plot plot_named(const std::string& plot, const Rows& winners) const {
    if (plot == "distance") return distance_plot(rows_);
    const Words axes = split(plot, " against ");
    const std::string& y = axes.at(0);
    const std::string& x = axes.at(1);
    if (x == "x") return error_plot(rows_);
    std::vector<render::Rule> rules;
    for (const std::string text : question_.at("want")) {
      const Condition condition = parse_condition(text);
      if (condition.number && (condition.field == y || condition.field == x))
        rules.push_back({*condition.number, text, condition.field == x});
    }
    return x == "cycles" && is_error(y) ? front_plot(rows_, y, winners, rules)
                                        : line_plot(rows_, y, x, rules);
  }

  const Json& question_;
  std::vector<ResultRow> results_;
  Rows rows_;
  Rows chosen_;  // one stands for each group
  Words columns_;
};

}  // namespace

void add_section(render::Document& document, const Json& question, const std::string& id) {
  Section(question).add_to(document, id);
}

}  // namespace ulplab::experiment
