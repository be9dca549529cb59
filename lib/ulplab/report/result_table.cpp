#include "ulplab/report/result_table.h"

#include "ulplab/base/error.h"
#include "ulplab/base/option_names.h"
#include "ulplab/report/result_row.h"

namespace ulplab::report {
namespace {

constexpr size_t kShortestLabel = 16;

// The figures that only a table of results has. The others are rows of the table of result fields.
constexpr auto kOwnColumns = std::to_array<Field>({{"at_bounds_max_ulp", "ULP at bounds"},
                                                   {"at_bounds_faults", "faults at bounds"},
                                                   {"ulp_change", "change"},
                                                   {"cycles_change", "change"},
                                                   {"launch_cycles", "launch cycles"},
                                                   {"bottleneck", "bottleneck"}});

// These fields compare a result with something that only an experiment has.
bool is_for_experiments(std::string_view name) {
  return name.ends_with("_ratio") || name == "got" || name == "mismatches";
}

bool same_function(const Result& a, const Result& b) {
  return a.candidate.kernel.function.nodes == b.candidate.kernel.function.nodes;
}

bool same_setting(const Result& a, const Result& b) {
  return same_function(a, b) && a.candidate.options.types_text() == b.candidate.options.types_text() &&
         target_name(a.candidate) == target_name(b.candidate);
}

// The row that each row's changes are against. It is the first with the same function, dtype and target. If
// no two rows share those, it is the first with the same function.
std::vector<const Result*> references_of(const std::vector<const Result*>& results) {
  const auto firsts = [&](auto same) {
    return mapped(results, [&](const Result* result) {
      return *std::ranges::find_if(results, [&](const Result* other) { return same(*result, *other); });
    });
  };
  return firsts(firsts(same_setting) != results ? same_setting : same_function);
}

std::string ulp_change(const Result& result, const Result& first, bool plain) {
  const double now = result.accuracy.peaks[score::kUlp].error;
  const double before = first.accuracy.peaks[score::kUlp].error;
  if (&result == &first || now < 0 || before < 0) return "";
  return plain ? fmt::to_string(now - before) : (now < before ? "-" : "+") + ulp_text(std::abs(now - before));
}

std::string cycles_change(const Result& result, const Result& first, bool plain) {
  const auto now = result.candidate.cost();
  const auto before = first.candidate.cost();
  if (&result == &first || !now || !before || before->cycles == 0 ||
      now->tile_elements != before->tile_elements)
    return "";
  const int64_t change = now->cycles - before->cycles;
  const double percent = 100.0 * static_cast<double>(change) / static_cast<double>(before->cycles);
  return plain ? std::to_string(change) : fmt::format("{:+} ({:+.1f}%)", change, percent);
}

// The figure of each result that has this name. As `plain`, a number has all its digits and no commas.
Words named_cells(const std::string& name, const std::vector<const Result*>& results, bool at_bounds,
                  bool plain) {
  constexpr std::string_view kAtBounds = "at_bounds_";
  const bool asks_bounds = name.starts_with(kAtBounds);
  const std::vector<const Result*> references = name.ends_with("_change") ? references_of(results) : results;
  size_t row = 0;
  return mapped(results, [&](const Result* result) -> std::string {
    const Result& reference = *references[row++];
    const char* none = plain ? "" : "-";
    if (name == "ulp_change") return ulp_change(*result, reference, plain);
    if (name == "cycles_change") return cycles_change(*result, reference, plain);
    if (name == "launch_cycles" || name == "bottleneck") {
      const auto launch = result->candidate.subject->description().launch;
      return !launch ? none : name == "bottleneck" ? launch->bottleneck : std::to_string(launch->cycles);
    }
    if (asks_bounds && !result->at_bounds) return none;
    const std::vector<Cell> cells =
        cells_of(json_row(*result), (at_bounds || asks_bounds) && result->at_bounds);
    const Cell& cell = *find_named(cells, name.substr(asks_bounds ? kAtBounds.size() : 0));
    return cell.text.empty() ? none : plain && cell.number ? fmt::to_string(*cell.number) : cell.text;
  });
}

render::Column named_column(const std::string& name) {
  if (const Field* field = find_named(fields(), name))
    return {std::string(field->heading), field->is_number() && name != "faults" && name != "inputs"};
  return {std::string(find_named(kOwnColumns, name)->heading),
          name != "at_bounds_faults" && name != "bottleneck"};
}

// A short label for each row. It has the parameters that have several values among the rows of its source,
// and any number, such as the steps, that only some of those rows have.
Words kernel_labels(const std::vector<const Result*>& results) {
  std::map<std::string, std::map<std::string, std::set<std::string>>> values;  // by source and parameter
  for (const Result* result : results) {
    auto& of_source = values[result->candidate.kernel.source];
    for (const auto& [name, value] : result->candidate.kernel.parameters) of_source[name].insert(value);
  }
  for (const Result* result : results) {
    for (auto& [name, seen] : values[result->candidate.kernel.source]) {
      if (result->candidate.kernel.parameter(name).empty() && parse_integer(*seen.rbegin())) seen.insert("");
    }
  }
  std::map<std::string, std::set<std::string>> strings;  // by label
  Words labels = mapped(results, [&](const Result* result) {
    const kernels::Kernel& kernel = result->candidate.kernel;
    Words parts;
    for (const auto& [name, value] : kernel.parameters) {
      if (values[kernel.source][name].size() > 1)
        parts.insert(name == "method" ? parts.begin() : parts.end(), labelled(name, value));
    }
    if (values.size() > 1 || parts.empty()) parts.insert(parts.begin(), kernel.source);
    strings[join(parts, " ")].insert(kernel.name());
    return join(parts, " ");
  });
  // Two strings may differ only in a word that one of them lacks.
  for (size_t i = 0; i < labels.size(); ++i) {
    if (strings[labels[i]].size() > 1) labels[i] = results[i]->candidate.kernel.name();
  }
  return labels;
}

// The end of a label says the most: a file's name comes after its folder, and parameters after both.
std::string last_characters(const std::string& text, size_t count) {
  size_t start = 0;
  while (render::columns_in(std::string_view(text).substr(start)) > count ||
         (start < text.size() && render::columns_in(text.substr(start, 1)) == 0))
    ++start;
  return text.substr(start);
}

size_t label_width(const std::string& label) { return render::columns_in(render::markdown_text(label)); }

// Leaves the folders out of the labels that are wider than `most`, if the labels stay distinct. It cuts those
// that are still too wide, and numbers them.
void shorten(Words& labels, size_t most) {
  const auto count_of = [](const Words& all) { return std::set(all.begin(), all.end()).size(); };
  const Words bare = mapped(labels, [&](const std::string& label) {
    const size_t slash = label.rfind('/', label.size() - std::min<size_t>(label.size(), 4));
    return label_width(label) <= most || slash == std::string::npos ? label : "..." + label.substr(slash);
  });
  if (count_of(bare) == count_of(labels)) labels = bare;
  Words cut;
  for (std::string& label : labels) {
    if (label_width(label) <= most) continue;
    add_new(cut, label);
    const std::string lead = fmt::format("({}) ...", std::ranges::find(cut, label) - cut.begin() + 1);
    const std::string whole = printable(label);
    for (size_t count = most - lead.size(); label_width(label) > most; --count)
      label = lead + last_characters(whole, count);
  }
}

}  // namespace

void check_columns(const Words& names) {
  Words known = names_of(fields());
  std::erase_if(known, is_for_experiments);
  std::ranges::copy(names_of(kOwnColumns), std::back_inserter(known));
  for (const std::string& name : names) {
    if (!has_item(known, name))
      fail("{} (the columns are {})", unknown_name("column", name, known), join(known, ", "));
  }
}

Table csv_with_columns(const Table& flat, std::span<const Result> results, const Words& kept,
                       const Words& names) {
  if (names.empty()) return flat;
  Words all = kept;
  all.insert(all.end(), names.begin(), names.end());
  Table table;
  for (const std::string& name : all) {
    if (const render::Column* column = find_named(flat.columns, name)) {
      table.add_column(*column, flat.rows,
                       [&](const Words& row) { return row[column - flat.columns.data()]; });
    } else {
      const Field* field = find_named(fields(), name);
      table.add_column({name, field == nullptr || field->is_number()},
                       named_cells(name, mapped(results, [](const Result& r) { return &r; }), false, true),
                       std::identity());
    }
  }
  return table;
}

void cut_labels(Table& table, size_t column, const Words& full_names, size_t width) {
  Words labels = mapped(table.rows, [&](const Words& row) { return row.at(column); });
  if (const size_t now = render::markdown_width(table); now > width) {
    const size_t widest = std::ranges::max(mapped(labels, label_width));
    shorten(labels, std::max(widest - std::min(widest, now - width), kShortestLabel));
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    table.rows[i][column] = labels[i];
    std::pair entry(labels[i], full_names.at(i));
    if (entry.first != entry.second && entry.first != entry.second + " *" && !has_item(table.legend, entry))
      table.legend.push_back(std::move(entry));
  }
}

ResultTable::ResultTable(std::vector<const Result*> results, bool at_bounds)
    : results_(std::move(results)), at_bounds_(at_bounds) {}

void ResultTable::add_label(render::Column column, Words cells, std::string name) {
  parts_.push_back({std::move(name), std::move(column), std::move(cells)});
}

bool ResultTable::any(const std::function<bool(const Result&)>& test) const {
  return std::ranges::any_of(results_, [&](const Result* result) { return test(*result); });
}

bool ResultTable::has_changes() const { return references_of(results_) != results_; }

void ResultTable::add_names(std::string heading, Words labels, Words full_names) {
  add_label(std::move(heading), std::move(labels), "kernel");
  full_names_ = std::move(full_names);
}

void ResultTable::add_kernels() {
  Words labels = kernel_labels(results_);
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = with_mark(labels[i], results_[i]->candidate);
  add_names("kernel", labels, mapped(results_, [](const Result* r) { return r->candidate.kernel.name(); }));
}

bool ResultTable::add_if_varied(Part part) {
  if (std::ranges::count(part.cells, part.cells.at(0)) == std::ssize(part.cells)) return false;
  parts_.push_back(std::move(part));
  return true;
}

std::string ResultTable::add_dtypes() {
  const Words names = mapped(results_, [](const Result* r) { return r->candidate.options.types_text(); });
  return add_if_varied({"dtype", "dtype", names}) ? "" : " in " + names[0];
}

std::string ResultTable::add_targets(const Words& names) {
  return add_if_varied({"target", "target", names}) || names[0] == "-" ? "" : " on " + names[0];
}

std::string ResultTable::add_inputs(const Words& texts) {
  return add_if_varied({"inputs", "inputs", texts, Need::essential}) ? "" : "; inputs: " + texts[0];
}

void ResultTable::add(std::string name, render::Column column, const CellOf& cell_of, Need need) {
  parts_.push_back({std::move(name), std::move(column),
                    mapped(results_, [&](const Result* result) { return cell_of(*result); }), need});
}

void ResultTable::add(const std::string& name, Need need) {
  parts_.push_back({name, named_column(name), named_cells(name, results_, at_bounds_, false), need});
}

void ResultTable::add_cycles(bool with_change) {
  add("cycles", numeric("cycles"), [](const Result& r) { return cycles_text(r.candidate); });
  if (with_change) add("cycles_change", Need::useful);
  std::set<int64_t> lengths;
  for (const Result* result : results_) {
    if (is_scheduled(result->candidate)) lengths.insert(result->candidate.cost()->iteration->elements);
  }
  if (lengths.empty()) return;
  add(
      "cycles_per_iteration", numeric("an iteration"),
      [&](const Result& r) { return iteration_cell(r.candidate, lengths.size() > 1); }, Need::useful);
}

// The labels stay where they are, and the named figures take the place of the usual ones.
std::vector<ResultTable::Part> ResultTable::named_parts(const Words& names) const {
  std::vector<Part> parts;
  bool placed = false;
  for (const Part& part : parts_) {
    if (!part.need && !has_item(names, part.name)) parts.push_back(part);
    if (!part.need || std::exchange(placed, true)) continue;
    for (const std::string& name : names) {
      const Part* own = find_named(parts_, name);
      parts.push_back(own != nullptr
                          ? *own
                          : Part{name, named_column(name), named_cells(name, results_, at_bounds_, false)});
    }
  }
  return parts;
}

Table ResultTable::assembled(const std::vector<Part>& parts) {
  Table table;
  for (const Part& part : parts) table.add_column(part.column, part.cells, std::identity());
  return table;
}

// Gives up the figures that matter least until the table fits. It returns the names of the useful figures
// that it left out.
Words ResultTable::fit(std::vector<Part>& parts) const {
  const auto excess = [&] {
    return std::max(render::markdown_width(assembled(parts)), kTableWidth) - kTableWidth;
  };
  Words left_out;
  const auto drop = [&](Need need) {
    for (size_t i = parts.size(); i-- > 0 && excess() > 0;) {
      if (parts[i].need != need) continue;
      if (need == Need::useful) left_out.insert(left_out.begin(), parts[i].name);
      parts.erase(parts.begin() + static_cast<ptrdiff_t>(i));
    }
  };
  drop(Need::detail);
  drop(Need::useful);
  // The classes of the faults give way to their count.
  for (Part& part : parts) {
    if (!part.name.ends_with("faults") || excess() == 0) continue;
    const bool worst = at_bounds_ || part.name != "faults";
    for (size_t i = 0; i < results_.size(); ++i) {
      const score::Accuracy& accuracy = worst ? results_[i]->worst() : results_[i]->accuracy;
      part.cells[i] = with_commas(accuracy.fault_count());
    }
  }
  return left_out;
}

Table ResultTable::table(std::string title, const Words& columns) const {
  std::vector<Part> parts = columns.empty() ? parts_ : named_parts(columns);
  const Words left_out = columns.empty() ? fit(parts) : Words();
  Table table = assembled(parts);
  table.title = std::move(title);
  if (const Part* labels = find_named(parts, "kernel"); labels != nullptr && !full_names_.empty())
    cut_labels(table, labels - parts.data(), full_names_, columns.empty() ? kTableWidth : SIZE_MAX);
  if (find_named(table.columns, "change") != nullptr) {
    const std::vector<const Result*> references = references_of(results_);
    const bool all_first = std::ranges::count(references, results_[0]) == std::ssize(references);
    const bool by_setting =
        std::ranges::equal(results_, references, [](auto* a, auto* b) { return same_setting(*a, *b); });
    table.notes.push_back(fmt::format("Changes are against the first row{}.",
                                      all_first    ? ""
                                      : by_setting ? " with the same function, dtype and target"
                                                   : " with the same function"));
  }
  if (!left_out.empty())
    table.notes.push_back(fmt::format("There is no room for {}; {} chooses the figures.",
                                      joined_with_and(left_out), flag_of("columns")));
  return table;
}

Table ResultTable::card(std::string title) const {
  Table card = render::card(std::move(title), "figure", "value");
  for (const Part& part : parts_) card.rows.push_back({part.column.name, part.cells.at(0)});
  return card;
}

}  // namespace ulplab::report
