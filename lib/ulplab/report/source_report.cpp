#include "ulplab/report/source_report.h"

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/report/json.h"

namespace ulplab {

std::string report_source(const Candidate& candidate, const Style& style) {
  const std::vector<std::string> lines = *written_out(candidate).lines;
  std::string text = join(lines, "\n") + "\n";
  if (style.format == OutputFormat::text) return text;
  // No line starts with a backtick, so none can close the fence.
  if (style.format == OutputFormat::md) return fmt::format("```\n{}```\n{}", text, with_footer({}, style));
  if (style.format == OutputFormat::csv) {
    Table table{"", {{"line", true}, {"source"}}};
    for (const std::string& line : lines) table.rows.push_back({std::to_string(table.rows.size() + 1), line});
    return render({table}, style.format);
  }
  Json json = json_document();
  json.update(json_identity(candidate));
  json["source"] = text;
  json["assumed"] = candidate.assumed();
  json.update(json_cost(candidate));
  return json_text(json);
}

}  // namespace ulplab
