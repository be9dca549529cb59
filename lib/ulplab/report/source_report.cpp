#include <sstream>

#include "ulplab/report/cells.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {
namespace {

std::string report_file(const Candidate& candidate, const std::string& text,
                        const std::optional<lower::Cost>& cost, const Style& style) {
  if (style.format == OutputFormat::text) return text;
  // No line starts with a backtick, so none can close the fence.
  if (style.format == OutputFormat::md) return fmt::format("```\n{}```\n{}", text, with_footer({}, style));
  if (style.format == OutputFormat::csv) {
    Table table{"", {{"line", true}, {"source"}}};
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);)
      table.rows.push_back({std::to_string(table.rows.size() + 1), line});
    return render::render({table}, style.format);
  }
  Json json = json_document();
  json.update(json_identity(candidate));
  json["source"] = text;
  json["assumed"] = candidate.assumed();
  json.update(json_cost(cost));
  return json_text(json);
}

}  // namespace

std::string report_source(const Candidate& candidate, const Style& style) {
  return report_file(candidate, join(*written_out(candidate).lines, "\n") + "\n", candidate.cost(), style);
}

std::string error_sentence(const Result& result) {
  const Words assumed = result.candidate.assumed();
  return fmt::format(
      "max {} ULP, at {}; faults {}; inputs {}{}{}", max_ulp_text(result.accuracy), worst_input_text(result),
      faults_text(result.accuracy), inputs_text(result), ranges_text("in", result.coverage),
      assumed.empty() ? "" : fmt::format("; {} assumed to round to nearest", join(assumed, ", ")));
}

std::string report_export(const Candidate& candidate, const codegen::Exported& exported, const Style& style) {
  return report_file(candidate, exported.text, exported.cost, style);
}

}  // namespace ulplab::report
