#include <cmath>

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

// The cycles of a schedule that belong to no listed instruction, for a tile.
std::vector<std::pair<std::string, int64_t>> overheads_of(const Candidate& candidate) {
  const lower::Cost cost = *candidate.cost();
  if (cost.transfers > 0) return {{"loads and stores", cost.transfers}};
  if (!cost.iteration) return {};
  const double iterations =
      std::ceil(static_cast<double>(cost.tile_elements) / static_cast<double>(cost.iteration->elements));
  return mapped(cost.iteration->overheads, [&](const lower::Iteration::Overhead& it) {
    return std::pair(std::string(it.name), static_cast<int64_t>(std::llround(it.cycles * iterations)));
  });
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
  for (const auto& [name, cycles] : overheads_of(candidate))
    json["overheads"].push_back({{"name", name}, {"cycles", cycles}});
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
  for (const auto& [name, cycles] : overheads_of(candidate))
    table.rows.push_back(
        {"", name, "", "", std::to_string(cycles), std::string(name_of(target::Provenance::inferred)), ""});
  if (const std::optional<lower::Iteration>& it = cost.iteration) {
    table.notes = {fmt::format("Total: {} cycles for a tile of {} elements (a model's estimate).",
                               cost.cycles, cost.tile_elements),
                   fmt::format("That is {}, in {}{}.", iteration_text(*it),
                               count_text(it->registers, "register"), it->spills ? ", so it spills" : "")};
  } else {
    table.notes = {fmt::format(
        "Total: {} cycles for a {} of {} elements (a model's estimate), and {} bytes of buffer.", cost.cycles,
        candidate.rows ? "row" : "tile", cost.tile_elements, with_commas(cost.buffer_bytes))};
  }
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
  Words footnotes = {"An operand in brackets is a constant in a vector or a register, made before the loop.",
                     "The mark says how sure each cost is."};
  std::ranges::copy(caveats(candidates), std::back_inserter(footnotes));
  return with_footer(style.format == OutputFormat::csv ? std::vector{flat} : tables, style, footnotes);
}

}  // namespace ulplab::report
