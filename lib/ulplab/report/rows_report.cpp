#include "ulplab/report/reports.h"

namespace ulplab::report {

Table rows_table(std::span<const Result> results) {
  const Result& first = results.front();
  const meter::RowReference& rows = first.candidate.rows.value();
  const uint64_t length = rows.length;
  Table table{fmt::format("{} with eps {}, on {} seeded rows of {} values in {}", rows.function->name,
                          rows.eps, with_commas(first.accuracy.inputs() / length), with_commas(length),
                          first.coverage.ranges.at(0)),
              {"kernel", "dtype", "target", numeric("max absolute"), numeric("max relative"), "faults"}};
  if (first.at_bounds)
    table.columns.insert(table.columns.end(), {{"relative at bounds", true}, {"faults at bounds"}});
  table.columns.insert(table.columns.end(), {numeric("cycles"), numeric("tile"), numeric("launch cycles"),
                                             "bottleneck", numeric("buffer"), "mistakes", "assumed"});
  for (const Result& result : results) {
    const Candidate& candidate = result.candidate;
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {candidate.kernel.name(),
           dtype_name(candidate),
           target_name(candidate),
           scientific_text(result.accuracy.peaks[score::kAbsolute].error),
           scientific_text(result.accuracy.peaks[score::kRelative].error),
           faults_text(result.accuracy)};
    if (first.at_bounds)
      row.insert(row.end(), {scientific_text(result.worst().peaks[score::kRelative].error),
                             faults_text(result.worst())});
    row.insert(
        row.end(),
        {cycles_text(candidate), std::to_string(candidate.options.tile), launch_cycles_text(candidate),
         candidate.subject->description().launch.value().bottleneck,
         std::to_string(candidate.cost()->buffer_bytes), mistakes_text(candidate), assumed_text(candidate)});
  }
  table.notes = caveats(results);
  table.notes.insert(table.notes.begin(), "Relative error is against the largest exact output of the row.");
  return table;
}

}  // namespace ulplab::report
