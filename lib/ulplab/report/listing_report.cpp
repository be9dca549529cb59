#include "ulplab/lower/listing.h"
#include "ulplab/report/reports.h"

namespace ulplab::report {
namespace {

std::vector<lower::Line> lines_in(const Candidate& candidate) {
  return candidate.source ? listing_of(candidate.lowered(), candidate.source->inputs)
                          : listing_of(candidate.lowered());
}

int64_t cycles_at(const Candidate& candidate, const lower::Line& line) {
  return cycles_in(candidate.lowered(), candidate.lowered().steps[line.step], *candidate.options.target,
                   candidate.options.tile);
}

Json as_json(const Candidate& candidate) {
  Json json = json_document();
  json.update(json_identity(candidate));
  json["instructions"] = Json::array();
  for (const lower::Line& line : lines_in(candidate)) {
    const lower::Step& step = candidate.lowered().steps[line.step];
    json["instructions"].push_back({{"result", line.result},
                                    {"instruction", line.instruction},
                                    {"type", line.type},
                                    {"operands", line.operands},
                                    {"cycles", cycles_at(candidate, line)},
                                    {"mark", name_of(step.cost_provenance)},
                                    {"assumed", step.assumed}});
  }
  json["kernel_cycles"] = static_cast<int64_t>(candidate.options.target->kernel_cycles.value);
  json["assumed"] = candidate.assumed();
  json.update(json_cost(candidate.cost()));
  return json;
}

Table as_table(const Candidate& candidate) {
  Table table{heading(candidate),
              {"result", "instruction", "type", "operands", numeric("cycles"), "mark", "assumed"}};
  for (const lower::Line& line : lines_in(candidate)) {
    const lower::Step& step = candidate.lowered().steps[line.step];
    table.rows.push_back({line.result, line.instruction, line.type, join(line.operands, ", "),
                          std::to_string(cycles_at(candidate, line)),
                          std::string(name_of(step.cost_provenance)), step.assumed ? "*" : ""});
  }
  if (const target::Sourced<double>& fixed = candidate.options.target->kernel_cycles; fixed.value > 0)
    table.rows.push_back({"", "kernel start", "", "", fmt::format("{}", fixed.value),
                          std::string(name_of(fixed.provenance)), ""});
  const lower::Cost cost = *candidate.cost();
  table.notes = caveats({&candidate, 1});
  table.notes.insert(
      table.notes.begin(),
      {fmt::format("Total: {} cycles for a {} of {} elements (a model's estimate), and {} bytes of buffer.",
                   cost.cycles, candidate.rows ? "row" : "tile", cost.tile_elements,
                   with_commas(cost.buffer_bytes)),
       "[c] is a constant vector, made outside the loop. The mark says how sure the cost is."});
  return table;
}

}  // namespace

std::string report_listing(std::span<const Candidate> candidates, const Style& style) {
  Json all = Json::array();
  std::vector<Table> tables;
  Table flat{"", {"kernel", "dtype", "target"}};
  for (const Candidate& candidate : candidates) {
    all.push_back(as_json(candidate));
    const Table& table = tables.emplace_back(as_table(candidate));
    if (tables.size() == 1)
      flat.columns.insert(flat.columns.end(), table.columns.begin(), table.columns.end());
    for (std::vector<std::string> row : table.rows) {
      row.insert(row.begin(), {candidate.kernel.name(), dtype_name(candidate), target_name(candidate)});
      flat.rows.push_back(std::move(row));
    }
  }
  if (style.format == OutputFormat::json) return json_text(json_one_or_all(all));
  return with_footer(style.format == OutputFormat::csv ? std::vector{flat} : tables, style);
}

}  // namespace ulplab::report
