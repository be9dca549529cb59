#include <algorithm>

#include "ulplab/base/version.h"
#include "ulplab/number/value_text.h"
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
  line("misrounded", fmt::format("{} ({} correctly rounded)", with_commas(accuracy.misrounded()),
                                 correct_share_text(accuracy)));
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

std::string ulp_change(const Result& result, const Result& first) {
  const double now = result.accuracy.peaks[score::kUlp].error;
  const double before = first.accuracy.peaks[score::kUlp].error;
  if (&result == &first || now < 0 || before < 0) return "";
  return (now < before ? "-" : "+") + ulp_text(std::abs(now - before));
}

std::string cycles_change(const Result& result, const Result& first) {
  const auto now = result.candidate.cost();
  const auto before = first.candidate.cost();
  if (&result == &first || !now || !before || before->cycles == 0 ||
      now->tile_elements != before->tile_elements)
    return "";
  const int64_t change = now->cycles - before->cycles;
  return fmt::format("{:+} ({:+.1f}%)", change,
                     100.0 * static_cast<double>(change) / static_cast<double>(before->cycles));
}

// Several results, one to a row. With `changes` each is set against the first.
Table comparison(std::span<const Result> results, bool changes) {
  Table table;
  const auto add = [&](render::Column column, auto cell) { table.add_column(column, results, cell); };
  const Result& first = results.front();
  const bool assumes =
      std::ranges::any_of(results, [](const Result& r) { return !r.candidate.assumed().empty(); });
  add({"kernel"}, [](const Result& r) { return r.candidate.kernel.name(); });
  add({"dtype"}, [](const Result& r) { return r.candidate.options.types_text(); });
  add({"target"}, [](const Result& r) { return target_name(r.candidate); });
  add({"max ULP", true}, [](const Result& r) { return max_ulp_text(r.accuracy); });
  if (changes) add({"change", true}, [&](const Result& r) { return ulp_change(r, first); });
  add({"faults"}, [](const Result& r) { return faults_text(r.accuracy); });
  if (first.at_bounds) {
    add({"at bounds", true}, [](const Result& r) { return max_ulp_text(r.worst()); });
    add({"faults at bounds"}, [](const Result& r) { return faults_text(r.worst()); });
  }
  add({"mean ULP", true}, [](const Result& r) { return ulp_text(r.accuracy.mean_ulp().value_or(-1)); });
  add({"misrounded", true}, [](const Result& r) { return with_commas(r.accuracy.misrounded()); });
  add({"worst input", true}, worst_input_text);
  add({"cycles", true}, [](const Result& r) { return cycles_text(r.candidate); });
  if (changes) add({"change", true}, [&](const Result& r) { return cycles_change(r, first); });
  add_iteration_column(table, mapped(results, [](const Result& r) { return &r; }));
  if (std::ranges::any_of(
          results, [](const Result& r) { return r.candidate.subject->description().launch.has_value(); })) {
    add({"tile", true}, [](const Result& r) {
      return r.candidate.cost() ? std::to_string(r.candidate.cost()->tile_elements) : "-";
    });
    add({"launch cycles", true}, [](const Result& r) { return launch_cycles_text(r.candidate); });
    add({"mistakes"}, [](const Result& r) { return mistakes_text(r.candidate); });
  }
  if (first.standard)
    add({std::string(name_of(first.standard->standard))},
        [](const Result& r) { return r.standard->passed ? "passes" : "fails"; });
  add({"inputs"}, inputs_text);
  if (assumes) add({"assumed"}, [](const Result& r) { return assumed_text(r.candidate); });
  table.notes = caveats(results);
  if (!first.coverage.ranges.empty())
    table.notes.insert(table.notes.begin(), fmt::format("Range: {}.", join(first.coverage.ranges, " and ")));
  if (changes) table.notes.insert(table.notes.begin(), "Changes are against the first row.");
  return table;
}

}  // namespace

std::string with_footer(const std::vector<Table>& tables, const Style& style) {
  std::string out = render::render(tables, style.format);
  if (style.format == OutputFormat::md)
    out +=
        fmt::format("\n{}, ulplab {}\n", render::code_span(render::command_line(style.command)), version());
  return out;
}

std::vector<Table> measure_tables(std::span<const Result> results) {
  if (results[0].candidate.rows) return rows_tables(results);
  if (results.size() > 1) return {comparison(results, false)};
  std::vector<Table> tables = {card_of(results[0])};
  if (!results[0].special_values.empty()) {
    tables.push_back(points_table(results[0].candidate, results[0].special_values));
    std::swap(tables[0].notes, tables[1].notes);
  }
  return tables;
}

Json json_measure(std::span<const Result> results) {
  return json_one_or_all(mapped(results, [](const Result& result) { return json_of(result); }));
}

std::string report_measure(std::span<const Result> results, const Style& style) {
  if (style.format == OutputFormat::csv) {
    Table table = flat_table(results);
    add_later_columns(table, results);
    return render::render({table}, style.format);
  }
  if (style.format == OutputFormat::json) return json_text(json_measure(results));
  if (results[0].candidate.rows) return with_footer(rows_tables(results), style);
  if (style.format == OutputFormat::md) return with_footer({comparison(results, results.size() > 1)}, style);
  return render::render(measure_tables(results), style.format);
}

}  // namespace ulplab::report
