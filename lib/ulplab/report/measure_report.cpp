#include <algorithm>

#include "ulplab/base/version.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/result_table.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::report {
namespace {

std::string peak_text(const Candidate& candidate, const score::Peak& peak) {
  if (!peak) return "-";
  const Type dtype = candidate.options.result_type();
  return fmt::format("{} at {}: got {}, want {}", ulp_text(peak.error), input_and_bits(candidate, peak.input),
                     value_and_bits(dtype, peak.got), value_and_bits(dtype, peak.want));
}

void add_examples(const Candidate& candidate, const std::vector<score::FaultInterval>& intervals,
                  Table& card) {
  const Type dtype = candidate.options.result_type();
  for (const score::FaultInterval& example : examples_of(intervals)) {
    const std::string at = input_and_bits(candidate, example.first);
    card.rows.push_back(
        {"", example.fault == score::Fault::none
                 ? "for example at " + at
                 : fmt::format("{}, for example at {}: got {}, want {}", name_of(example.fault), at,
                               value_text(format_of(dtype), example.got),
                               value_text(format_of(dtype), example.want))});
  }
}

void add_intervals(const Result& result, const std::vector<score::FaultInterval>& intervals, Table& card) {
  if (result.candidate.arity > 1) return add_examples(result.candidate, intervals, card);
  constexpr size_t kShown = 8;
  for (size_t i = 0; i < std::min(intervals.size(), kShown); ++i) {
    const score::FaultInterval& interval = intervals[i];
    const auto at = [&](score::Input input) { return input_and_bits(result.candidate, input); };
    const std::string lead =
        interval.fault == score::Fault::none ? "" : fmt::format("{} ", name_of(interval.fault));
    card.rows.push_back({"", interval.count == 1
                                 ? fmt::format("{}at {}", lead, at(interval.first))
                                 : fmt::format("{}from {} to {}: {} inputs", lead, at(interval.first),
                                               at(interval.last), with_commas(interval.count))});
  }
  if (intervals.size() > kShown) card.rows.push_back({"", "and more"});
}

// One result, a figure to a line.
Table card_of(const Result& result) {
  const Candidate& candidate = result.candidate;
  const score::Accuracy& accuracy = result.accuracy;
  Table card = render::card(marked_name(result));
  const auto line = [&](std::string_view label, std::string text) {
    card.rows.push_back({std::string(label), std::move(text)});
  };
  line("function", fmt::format("{} in {}{}", candidate.kernel.function.text, candidate.options.types_text(),
                               candidate.options.target ? " on " + target_name(candidate) : ""));
  line("inputs",
       inputs_text(result) + ranges_text("in", result.coverage) +
           (accuracy.skipped > 0 ? fmt::format(", and {} skipped", with_commas(accuracy.skipped)) : ""));
  line("max ULP", peak_text(candidate, accuracy.peaks[score::kUlp]));
  line("faults", faults_text(accuracy));
  add_intervals(result, accuracy.fault_intervals, card);
  if (accuracy.undecided > 0) line("undecided", with_commas(accuracy.undecided));
  add_intervals(result, accuracy.undecided_intervals, card);
  if (result.at_bounds)
    line("at bounds", fmt::format("{}; faults: {}", peak_text(candidate, result.worst().peaks[score::kUlp]),
                                  faults_text(result.worst())));
  line("mean ULP", ulp_text(accuracy.mean_ulp().value_or(-1)));
  line("misrounded",
       fmt::format("{}{} ({} correctly rounded)", with_commas(accuracy.misrounded()),
                   accuracy.fault_count() > 0 ? ", besides the faults" : "", correct_share_text(accuracy)));
  std::vector<std::string> buckets;
  for (size_t i = 0; i < score::kBucketNames.size(); ++i) {
    if (i == 0 || accuracy.distance.at(i) > 0)
      buckets.push_back(
          fmt::format("{}: {}", score::kBucketNames.at(i), with_commas(accuracy.distance.at(i))));
  }
  line("distance", join(buckets, "   "));
  const auto bits = correct_bits(accuracy);
  line("max relative", scientific_text(accuracy.peaks[score::kRelative].error) +
                           (bits && *bits > 0 ? fmt::format(" ({:.1f} bits)", *bits) : ""));
  line("max absolute", scientific_text(accuracy.peaks[score::kAbsolute].error));
  if (const auto& monotonicity = result.monotonicity)
    line("monotonic", monotonicity->first
                          ? "no: " + reversal_text(candidate, *monotonicity->first)
                          : fmt::format("yes, {}", monotonicity->increasing ? "increasing" : "decreasing"));
  if (result.standard) line("standard", standard_text(candidate, *result.standard));
  const score::Description description = candidate.subject->description();
  for (const auto& [label, text] : description.facts) line(label, text);
  if (description.launch) line("mistakes", mistakes_text(candidate));
  card.notes = caveats({&result, 1});
  return card;
}

// Several results, one to a row. With `changes` each is set against an earlier one like it.
Table comparison(std::span<const Result> results, bool changes, const Words& columns) {
  using enum ResultTable::Need;
  ResultTable rows(mapped(results, [](const Result& r) { return &r; }), false);
  changes = changes && rows.has_changes();
  const Result& first = results.front();
  const std::string& source = first.candidate.kernel.source;
  std::string title = rows.any([&](const Result& r) { return r.candidate.kernel.source != source; })
                          ? "Error and cost"
                          : source;
  rows.add_kernels();
  title += rows.add_dtypes();
  title += rows.add_targets(mapped(results, [](const Result& r) { return target_name(r.candidate); }));
  rows.add("max_ulp");
  if (changes) rows.add("ulp_change", useful);
  rows.add("faults", "faults", [](const Result& r) { return faults_text(r.accuracy); });
  if (first.at_bounds) rows.add("at_bounds_max_ulp");
  if (rows.any([](const Result& r) { return r.worst().faults != r.accuracy.faults; }))
    rows.add("at_bounds_faults");
  rows.add_cycles(changes);
  if (rows.any(is_launched)) {
    rows.add("tile", useful);
    rows.add("launch_cycles", useful);
    rows.add("mistakes", "mistakes", [](const Result& r) { return mistakes_text(r.candidate); });
  }
  if (first.standard)
    rows.add("standard", std::string(name_of(first.standard->standard)),
             [](const Result& r) { return r.standard->passed ? "passes" : "fails"; });
  for (const char* name : {"mean_ulp", "misrounded"}) rows.add(name, detail);
  rows.add("worst_input", numeric("worst input"), worst_input_text, detail);
  title += ranges_text("over", first.coverage) + rows.add_inputs(mapped(results, inputs_text));
  Table table = rows.table(title, columns);
  std::ranges::copy(caveats(results), std::back_inserter(table.notes));
  return table;
}

}  // namespace

std::string with_footer(std::vector<Table> tables, const Style& style, const Words& footnotes) {
  Table below{"", {}, {}, {}, false};
  for (const std::string& note : footnotes) add_new(below.notes, note);
  if (!below.notes.empty() && style.format != OutputFormat::csv) tables.push_back(std::move(below));
  std::string out = style.rendered(tables);
  if (style.format == OutputFormat::md)
    out +=
        fmt::format("\n{}, ulplab {}\n", render::code_span(render::command_line(style.command)), version());
  return out;
}

std::vector<Table> measure_tables(std::span<const Result> results, const Words& columns) {
  if (results[0].candidate.rows) return rows_tables(results, columns);
  if (results.size() > 1 || !columns.empty()) return {comparison(results, false, columns)};
  std::vector<Table> tables = {card_of(results[0])};
  if (!results[0].special_values.empty()) {
    tables.push_back(points_table(results[0].candidate, results[0].special_values));
    std::swap(tables[0].notes, tables[1].notes);
  }
  return tables;
}

std::string report_measure(std::span<const Result> results, const Style& style) {
  if (style.format == OutputFormat::csv) {
    Table table = flat_table(results);
    add_later_columns(table, results);
    return render::render({csv_with_columns(table, results, {}, style.columns)}, style.format);
  }
  if (style.format == OutputFormat::json)
    return json_text(json_one_or_all(mapped(results, [](const Result& result) { return json_of(result); })));
  if (style.format == OutputFormat::md && !results[0].candidate.rows)
    return with_footer({comparison(results, true, style.columns)}, style);
  return with_footer(measure_tables(results, style.columns), style);
}

}  // namespace ulplab::report
