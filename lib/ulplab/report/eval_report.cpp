#include "ulplab/number/value_text.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {
namespace {

std::string as_json(std::span<const Evaluations> evaluations) {
  Json all = Json::array();
  for (const auto& [candidate, points] : evaluations) {
    for (const meter::Evaluation& point : points) {
      Json json = json_of(candidate, point);
      json["assumed"] = candidate.assumed();
      json.update(json_identity(candidate));
      all.push_back(json);
    }
  }
  return json_text(json_results(all));
}

Table flat_points(std::span<const Evaluations> evaluations) {
  Table table{"",
              {"kernel", "dtype", "target", "input", "got", "want", numeric("ulp"), "fault", "assumed",
               "undecided", "excused", "out_dtype"}};
  for (const auto& [candidate, points] : evaluations) {
    const Type dtype = candidate.options.result_type();
    for (const auto& [input, got, verdict] : points)
      table.rows.push_back(
          {candidate.kernel.name(), dtype_name(candidate),
           candidate.options.target ? target_name(candidate) : "", input_cell(candidate, input),
           bits_text(dtype, got), !verdict.has_want() ? "" : bits_text(dtype, verdict.want),
           verdict.error[score::kUlp] < 0 ? "" : fmt::format("{}", verdict.error[score::kUlp]),
           fault_name(verdict), join(candidate.assumed(), " "), fmt::format("{}", verdict.undecided),
           fmt::format("{}", verdict.excused), out_dtype_name(candidate)});
  }
  return table;
}

}  // namespace

Table points_table(const Candidate& candidate, std::span<const meter::Evaluation> points) {
  const Type dtype = candidate.options.result_type();
  Table table{"", {"input", "got", "want", numeric("ULP"), "fault"}};
  for (const auto& [input, got, verdict] : points)
    table.rows.push_back({input_and_bits(candidate, input), value_and_bits(dtype, got),
                          verdict.undecided ? "undecided"
                          : verdict.skipped ? "skipped"
                                            : value_and_bits(dtype, verdict.want),
                          verdict.excused ? "excused" : ulp_text(verdict.error[score::kUlp]),
                          fault_name(verdict)});
  return table;
}

std::string report_eval(std::span<const Evaluations> evaluations, const Style& style) {
  if (style.format == OutputFormat::json) return as_json(evaluations);
  if (style.format == OutputFormat::csv) return render::render({flat_points(evaluations)}, style.format);
  std::vector<Table> tables;
  Words footnotes = caveats(mapped(evaluations, &Evaluations::candidate));
  for (const auto& [candidate, points] : evaluations) {
    tables.emplace_back(points_table(candidate, points)).title = heading(candidate);
    if (std::ranges::any_of(points, [](const meter::Evaluation& point) {
          return point.verdict.undecided && !point.verdict.excused;
        }))
      footnotes.push_back(
          "Undecided: ulplab cannot tell how the exact value rounds, so the output is not judged. " +
          exact::undecided_advice());
  }
  return with_footer(tables, style, footnotes);
}

}  // namespace ulplab::report
