#include <algorithm>

#include "ulplab/base/text.h"
#include "ulplab/base/version.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/json.h"
#include "ulplab/report/reports.h"
#include "ulplab/report/rows_report.h"
#include "ulplab/report/standard_report.h"

namespace ulplab::report {
namespace {

std::string peak_text(const meter::Candidate& candidate, const score::Peak& peak) {
  if (!peak) return "-";
  const Type dtype = candidate.options.dtype;
  return fmt::format("{} at {} ({}): got {}, want {}", ulp_text(peak.error),
                     input_text(candidate, peak.input), input_bits_text(candidate, peak.input),
                     value_and_bits(dtype, peak.got), value_and_bits(dtype, peak.want));
}

std::string range_text(const meter::Coverage& coverage) { return join(coverage.ranges, " and "); }

void add_fault_intervals(const meter::Result& result, render::Table& card) {
  constexpr size_t kShown = 8;
  const std::vector<score::FaultInterval>& intervals = result.accuracy.fault_intervals;
  for (size_t i = 0; i < std::min(intervals.size(), kShown); ++i) {
    const score::FaultInterval& interval = intervals[i];
    const auto at = [&](score::Input input) {
      return fmt::format("{} ({})", input_text(result.candidate, input),
                         input_bits_text(result.candidate, input));
    };
    card.rows.push_back(
        {"", interval.count == 1
                 ? fmt::format("{} at {}", name_of(interval.fault), at(interval.first))
                 : fmt::format("{} from {} to {}: {} inputs", name_of(interval.fault), at(interval.first),
                               at(interval.last), with_commas(interval.count))});
  }
  if (intervals.size() > kShown) card.rows.push_back({"", "and more"});
}

// One result, a figure to a line.
render::Table card_of(const meter::Result& result) {
  const meter::Candidate& candidate = result.candidate;
  const score::Accuracy& accuracy = result.accuracy;
  render::Table card{candidate.kernel.name() + (candidate.assumed().empty() ? "" : " *"), {{""}, {""}}};
  card.header = false;
  const auto line = [&](std::string_view label, std::string text) {
    card.rows.push_back({std::string(label), std::move(text)});
  };
  line("function", fmt::format("{} in {}{}", candidate.kernel.function.text, name_of(candidate.options.dtype),
                               candidate.options.target ? " on " + target_name(candidate) : ""));
  line("inputs",
       inputs_text(result) + (result.coverage.ranges.empty() ? "" : " in " + range_text(result.coverage)) +
           (accuracy.skipped > 0 ? fmt::format(", and {} skipped", with_commas(accuracy.skipped)) : ""));
  line("max ULP", peak_text(candidate, accuracy.peaks[score::kUlp]));
  line("faults", faults_text(accuracy));
  add_fault_intervals(result, card);
  if (result.at_bounds) {
    line("at bounds", fmt::format("{}; faults: {}", peak_text(candidate, result.worst().peaks[score::kUlp]),
                                  faults_text(result.worst())));
  }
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
  if (const auto& monotonicity = result.monotonicity) {
    line("monotonic", monotonicity->first
                          ? "no: " + reversal_text(candidate, *monotonicity->first)
                          : fmt::format("yes, {}", monotonicity->increasing ? "increasing" : "decreasing"));
  }
  if (result.standard) line("standard", standard_text(candidate, *result.standard));
  const score::Description description = candidate.subject->description();
  for (const auto& [label, text] : description.facts) line(label, text);
  if (description.launch) line("mistakes", mistakes_text(candidate));
  card.notes = caveats({&result, 1});
  return card;
}

std::string ulp_change(const meter::Result& result, const meter::Result& first) {
  const double now = result.accuracy.peaks[score::kUlp].error;
  const double before = first.accuracy.peaks[score::kUlp].error;
  if (&result == &first || now < 0 || before < 0) return "";
  return (now < before ? "-" : "+") + ulp_text(std::abs(now - before));
}

std::string cycles_change(const meter::Result& result, const meter::Result& first) {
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
render::Table comparison(std::span<const meter::Result> results, bool changes) {
  render::Table table;
  const auto add = [&](render::Column column, auto cell) {
    table.columns.push_back(std::move(column));
    table.rows.resize(results.size());
    for (size_t i = 0; i < results.size(); ++i) table.rows[i].emplace_back(cell(results[i]));
  };
  const meter::Result& first = results.front();
  if (first.candidate.rows) return rows_table(results);
  const bool assumes =
      std::ranges::any_of(results, [](const meter::Result& r) { return !r.candidate.assumed().empty(); });
  add({"kernel"}, [](const meter::Result& r) { return r.candidate.kernel.name(); });
  add({"dtype"}, [](const meter::Result& r) { return name_of(r.candidate.options.dtype); });
  add({"target"}, [](const meter::Result& r) { return target_name(r.candidate); });
  add({"max ULP", true},
      [](const meter::Result& r) { return ulp_text(r.accuracy.peaks[score::kUlp].error); });
  if (changes) add({"change", true}, [&](const meter::Result& r) { return ulp_change(r, first); });
  add({"faults"}, [](const meter::Result& r) { return faults_text(r.accuracy); });
  if (first.at_bounds) {
    add({"at bounds", true},
        [](const meter::Result& r) { return ulp_text(r.worst().peaks[score::kUlp].error); });
    add({"faults at bounds"}, [](const meter::Result& r) { return faults_text(r.worst()); });
  }
  add({"mean ULP", true},
      [](const meter::Result& r) { return ulp_text(r.accuracy.mean_ulp().value_or(-1)); });
  add({"misrounded", true}, [](const meter::Result& r) { return with_commas(r.accuracy.misrounded()); });
  add({"worst input", true}, worst_input_text);
  add({"cycles", true}, [](const meter::Result& r) { return cycles_text(r.candidate); });
  if (changes) add({"change", true}, [&](const meter::Result& r) { return cycles_change(r, first); });
  if (std::ranges::any_of(results, [](const meter::Result& r) {
        return r.candidate.subject->description().launch.has_value();
      })) {
    add({"tile", true}, [](const meter::Result& r) {
      return r.candidate.cost() ? std::to_string(r.candidate.cost()->tile_elements) : "-";
    });
    add({"launch cycles", true}, [](const meter::Result& r) { return launch_cycles_text(r.candidate); });
    add({"mistakes"}, [](const meter::Result& r) { return mistakes_text(r.candidate); });
  }
  if (first.standard) {
    add({std::string(name_of(first.standard->standard))},
        [](const meter::Result& r) { return r.standard->passed ? "passes" : "fails"; });
  }
  add({"inputs"}, inputs_text);
  if (assumes)
    add({"assumed"}, [](const meter::Result& r) {
      return join({assumed_mark(r.candidate), join(r.candidate.assumed(), ", ")}, " ");
    });
  table.notes = caveats(results);
  if (!first.coverage.ranges.empty())
    table.notes.insert(table.notes.begin(), fmt::format("Range: {}.", range_text(first.coverage)));
  if (changes) table.notes.insert(table.notes.begin(), "Changes are against the first row.");
  return table;
}

}  // namespace

std::string with_footer(const std::vector<render::Table>& tables, const Style& style) {
  std::string out = render::render(tables, style.format);
  if (style.format == render::OutputFormat::md)
    out +=
        fmt::format("\n{}, ulplab {}\n", render::code_span(render::command_line(style.command)), version());
  return out;
}

std::vector<render::Table> measure_tables(std::span<const meter::Result> results) {
  if (results.size() > 1 || results[0].candidate.rows) return {comparison(results, false)};
  std::vector<render::Table> tables = {card_of(results[0])};
  if (!results[0].special_values.empty()) {
    tables.push_back(points_table(results[0].candidate, results[0].special_values));
    std::swap(tables[0].notes, tables[1].notes);
  }
  return tables;
}

Json json_measure(std::span<const meter::Result> results) {
  Json all = Json::array();
  for (const meter::Result& result : results) all.push_back(json_of(result));
  return json_one_or_all(all);
}

std::string report_measure(std::span<const meter::Result> results, const Style& style) {
  if (style.format == render::OutputFormat::csv) return render::render({flat_table(results)}, style.format);
  if (style.format == render::OutputFormat::json) return json_text(json_measure(results));
  if (style.format == render::OutputFormat::md)
    return with_footer({comparison(results, results.size() > 1)}, style);
  return render::render(measure_tables(results), style.format);
}

}  // namespace ulplab::report
