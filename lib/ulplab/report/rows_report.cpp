#include "ulplab/report/rows_report.h"

#include "ulplab/base/text.h"
#include "ulplab/report/cells.h"

namespace ulplab::report {

render::Table rows_table(std::span<const meter::Result> results) {
  const meter::Result& first = results.front();
  const meter::RowReference& rows = first.candidate.rows.value();
  const uint64_t length = rows.length;
  render::Table table{
      fmt::format("{} with eps {}, on {} seeded rows of {} values in {}", rows.function->name, rows.eps,
                  with_commas(first.accuracy.inputs() / length), with_commas(length),
                  first.coverage.ranges.at(0)),
      {{"kernel"}, {"dtype"}, {"target"}, {"max absolute", true}, {"max relative", true}, {"faults"}}};
  if (first.at_bounds)
    table.columns.insert(table.columns.end(), {{"relative at bounds", true}, {"faults at bounds"}});
  table.columns.insert(table.columns.end(), {{"cycles", true},
                                             {"tile", true},
                                             {"launch cycles", true},
                                             {"bottleneck"},
                                             {"buffer", true},
                                             {"mistakes"},
                                             {"assumed"}});
  for (const meter::Result& result : results) {
    const meter::Candidate& candidate = result.candidate;
    std::vector<std::string>& row = table.rows.emplace_back();
    row = {candidate.kernel.name(),
           std::string(name_of(candidate.options.dtype)),
           target_name(candidate),
           scientific_text(result.accuracy.peaks[score::kAbsolute].error),
           scientific_text(result.accuracy.peaks[score::kRelative].error),
           faults_text(result.accuracy)};
    if (first.at_bounds)
      row.insert(row.end(), {scientific_text(result.worst().peaks[score::kRelative].error),
                             faults_text(result.worst())});
    row.insert(row.end(),
               {cycles_text(candidate), std::to_string(candidate.options.tile), launch_cycles_text(candidate),
                candidate.subject->description().launch.value().bottleneck,
                std::to_string(candidate.cost()->buffer_bytes), mistakes_text(candidate),
                join({assumed_mark(candidate), join(candidate.assumed(), ", ")}, " ")});
  }
  table.notes = caveats(results);
  table.notes.insert(table.notes.begin(), "Relative error is against the largest exact output of the row.");
  return table;
}

}  // namespace ulplab::report
