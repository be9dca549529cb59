#include "ulplab/experiment/data_files.h"

#include "ulplab/experiment/words.h"
#include "ulplab/report/reports.h"

namespace ulplab::experiment {
namespace {

using report::Json;
using report::ResultRow;

std::string compact(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Words parameters_in(const Json& report) {
  Words names;
  for (const Json& question : report.at("questions")) {
    for (const Json& result : question.at("results")) {
      for (const auto& parameter : result.at("params").items()) add_new(names, parameter.key());
    }
  }
  return names;
}

// Objects and lists of objects are opened down to `depth` levels.
std::string indented(const Json& json, int depth, const std::string& indent) {
  if (depth == 0 || !(json.is_object() || (json.is_array() && !json.empty() && json[0].is_object())))
    return compact(json);
  const std::string inner = indent + "  ";
  Words lines;
  for (const auto& item : json.items())
    lines.push_back(fmt::format("{}{}{}", inner, json.is_object() ? compact(item.key()) + ": " : "",
                                indented(item.value(), depth - 1, inner)));
  return fmt::format("{}\n{}\n{}{}", json.is_object() ? '{' : '[', join(lines, ",\n"), indent,
                     json.is_object() ? '}' : ']');
}

}  // namespace

std::string report_csv(const Json& report) {
  render::Table table{"", {{"question", true}}};
  // Released columns keep their places, so the fields from atol on come after all others.
  const std::span<const report::Field> all = report::fields();
  const std::span first(all.begin(), std::ranges::find(all, "atol", &report::Field::name));
  const std::span last = all.subspan(first.size());
  const auto add_columns = [&](std::span<const report::Field> fields) {
    for (const report::Field& field : fields)
      table.columns.emplace_back(std::string(field.name), field.kind != report::Field::Kind::text);
  };
  add_columns(first);
  table.columns.insert(table.columns.end(), {"exhaustive", "at_bounds", "baseline", "meets"});
  const Words parameters = parameters_in(report);
  // A parameter's value is a number, a range or one of a recipe's words, and so never a formula.
  for (const std::string& name : parameters) table.columns.emplace_back("params." + name, true);
  add_columns(last);
  int index = 0;
  for (const Json& question : report.at("questions")) {
    ++index;
    for (const Json& result : question.at("results")) {
      const ResultRow row = report::row_of(result);
      Words& cells = table.rows.emplace_back(Words{std::to_string(index)});
      const auto add_cell = [&](const report::Field& field) {
        // The last digits of a logarithm depend on the host.
        const auto number = field.name == "bits" ? std::nullopt : row.number(field.name);
        cells.push_back(number ? fmt::format("{}", *number) : row.text(field.name));
      };
      std::ranges::for_each(first, add_cell);
      for (const Json& flag :
           {Json(row.exhaustive), Json(row.at_bounds), result.at("baseline"), result.at("meets")})
        cells.push_back(report::plain_text(flag));
      for (const std::string& name : parameters)
        cells.push_back(report::plain_text(result.at("params").value(name, Json())));
      std::ranges::for_each(last, add_cell);
    }
  }
  return render::render({table}, render::OutputFormat::csv);
}

std::string report_json(const Json& report) { return indented(report, 4, "") + "\n"; }

}  // namespace ulplab::experiment
