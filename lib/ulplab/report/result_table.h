#pragma once

#include "ulplab/report/reports.h"

namespace ulplab::report {

// A pull request shows a table of this many characters without scrolling.
inline constexpr size_t kTableWidth = 120;

// Throws unless the option `columns` can name each of these.
void check_columns(const Words& names);

// A command's CSV, cut down to the columns in `kept` and the figures in `names`. With no names it stays
// whole.
Table csv_with_columns(const Table& flat, std::span<const Result> results, const Words& kept,
                       const Words& names);

// Shortens the labels in one column as far as the table needs to be within `width`. Each label that is not
// the full name of its row gets a line in the legend.
void cut_labels(Table& table, size_t column, const Words& full_names, size_t width = kTableWidth);

// A table with one row for each result. It labels a row by what differs from the others, and keeps within
// kTableWidth as far as its essential columns allow.
class ResultTable {
 public:
  // A table that is too wide gives up its details first, and among equals the last.
  enum class Need : uint8_t { detail, useful, essential };
  using CellOf = std::function<std::string(const Result&)>;

  // With `at_bounds`, the errors and faults that a name stands for are those at bounds.
  ResultTable(std::vector<const Result*> results, bool at_bounds);

  const std::vector<const Result*>& results() const { return results_; }
  bool any(const std::function<bool(const Result&)>& test) const;
  // Whether any row has an earlier one that its figures can be set against.
  bool has_changes() const;

  // A label says which row this is, or what became of it. The option `columns` does not remove it.
  void add_label(render::Column column, Words cells, std::string name = "");
  // The labels that name the rows' subjects. A table that is too wide cuts them, and its legend has the
  // full name of each.
  void add_names(std::string heading, Words labels, Words full_names);
  // The same, with the parts of each kernel string that differ from the others.
  void add_kernels();
  // Each of these three adds a column only if its cells differ. Otherwise it returns words for the title,
  // as in " in fp16", " on ascend-910b" and "; inputs: all 65,536".
  std::string add_dtypes();
  std::string add_targets(const Words& names);
  std::string add_inputs(const Words& texts);

  // Adds a figure, which the option `columns` knows by `name`.
  void add(std::string name, render::Column column, const CellOf& cell_of, Need need = Need::essential);
  // Adds the figure with this name in the table of result fields, or "ulp_change" and the like.
  void add(const std::string& name, Need need = Need::essential);
  // Adds the cycles, and the cycles of an iteration if any result has them.
  void add_cycles(bool with_change = false);

  // With no `columns`, the table has the figures that were added, as far as they fit.
  Table table(std::string title, const Words& columns = {}) const;
  // The same for a lone result, with a line for each figure.
  Table card(std::string title) const;

 private:
  struct Part {
    std::string name;
    render::Column column;
    Words cells;
    std::optional<Need> need{};  // empty for a label
  };

  static Table assembled(const std::vector<Part>& parts);
  bool add_if_varied(Part part);
  std::vector<Part> named_parts(const Words& names) const;
  Words fit(std::vector<Part>& parts) const;

  std::vector<const Result*> results_;
  bool at_bounds_;
  Words full_names_;
  std::vector<Part> parts_;
};

}  // namespace ulplab::report
