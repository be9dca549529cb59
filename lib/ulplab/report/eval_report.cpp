#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/json.h"
#include "ulplab/report/reports.h"

namespace ulplab {
namespace {

std::string fault_name(const Verdict& verdict) {
  return std::string(verdict.fault == Fault::none ? "" : name_of(verdict.fault));
}

std::string as_json(std::span<const Evaluations> evaluations) {
  Json all = Json::array();
  for (const auto& [candidate, points] : evaluations) {
    for (const Evaluation& point : points) {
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
              {{"kernel"},
               {"dtype"},
               {"target"},
               {"input"},
               {"got"},
               {"want"},
               {"ulp", true},
               {"fault"},
               {"assumed"}}};
  for (const auto& [candidate, points] : evaluations) {
    const Type dtype = candidate.options.dtype;
    for (const auto& [input, got, verdict] : points) {
      table.rows.push_back({candidate.kernel.name(), std::string(name_of(dtype)),
                            candidate.options.target ? target_name(candidate) : "",
                            join(split(input_bits_text(candidate, input), ","), " "), bits_text(dtype, got),
                            bits_text(dtype, verdict.want),
                            verdict.error[kUlp] < 0 ? "" : fmt::format("{}", verdict.error[kUlp]),
                            fault_name(verdict), join(candidate.assumed(), " ")});
    }
  }
  return table;
}

}  // namespace

Table points_table(const Candidate& candidate, std::span<const Evaluation> points) {
  const Type dtype = candidate.options.dtype;
  Table table{"", {{"input"}, {"got"}, {"want"}, {"ULP", true}, {"fault"}}};
  for (const auto& [input, got, verdict] : points) {
    table.rows.push_back(
        {fmt::format("{} ({})", input_text(candidate, input), input_bits_text(candidate, input)),
         value_and_bits(dtype, got), value_and_bits(dtype, verdict.want), ulp_text(verdict.error[kUlp]),
         fault_name(verdict)});
  }
  return table;
}

std::string report_eval(std::span<const Evaluations> evaluations, const Style& style) {
  if (style.format == OutputFormat::json) return as_json(evaluations);
  if (style.format == OutputFormat::csv) return render({flat_points(evaluations)}, style.format);
  std::vector<Table> tables;
  for (const auto& [candidate, points] : evaluations) {
    Table& table = tables.emplace_back(points_table(candidate, points));
    table.title = heading(candidate);
    table.notes = caveats({&candidate, 1});
  }
  return with_footer(tables, style);
}

}  // namespace ulplab
