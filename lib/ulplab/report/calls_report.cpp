// explain, for an Ascend C operator.

#include <algorithm>
#include <cstring>
#include <utility>

#include "ulplab/host/source_file.h"
#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/number/value_text.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/explain_report.h"
#include "ulplab/report/json.h"

namespace ulplab {
namespace {

using ascendc::Element;
using ascendc::Event;
using History = ascendc::Operator::History;

// One call, as it is printed.
struct Row {
  std::string file;
  int line;
  std::string call;
  std::string type;
  std::string operands;
  std::string value;
  std::string bits;
  int64_t cycles;
  std::string source;
};

// A 16-bit integer is most often half of a wider value, so its neighbour is shown too where they differ.
std::string bits_of(const Event& event) {
  size_t size = std::min<size_t>(size_of(event.type), event.result.size());
  const bool halves = event.type == Element::i16 || event.type == Element::u16;
  if (halves && event.result.size() >= 4 && event.result.substr(0, 2) != event.result.substr(2, 2)) size = 4;
  uint64_t bits = 0;
  std::memcpy(&bits, event.result.data(), size);
  return fmt::format("0x{:0{}x}", bits, 2 * size);
}

History history_of(const Explained& explained) {
  const std::span<const Bits> input(explained.explanation.evaluation.input);
  return explained.candidate.op->history(input.first(explained.candidate.arity), explained.explanation.assumed_rounding);
}

// The first element whose output is not that of element 0, though its input is.
std::optional<size_t> other_element(const History& history, Format format) {
  const std::vector<Bits>& got = history.outputs;
  const auto other =
      std::ranges::find_if(got, [&](Bits bits) { return !format.same_or_both_nan(bits, got[0]); });
  return other == got.end() ? std::nullopt : std::optional<size_t>(other - got.begin());
}

std::vector<Row> rows_of(const History& history) {
  std::map<std::string, std::vector<std::string>> files;
  std::vector<Row> rows;
  for (const Event& event : history.calls) {
    std::vector<std::string>& lines = files[event.file];
    if (lines.empty()) lines = split(bytes_of(event.file).value_or(""), "\n");
    std::vector<std::string> operands;
    for (const int source : event.sources) operands.push_back(fmt::format("v{}", source + 1));
    if (!event.scalar.empty()) operands.push_back(event.scalar);
    rows.push_back({shown_path(event.file), event.line, event.name,
                    std::string(event.type == Element::boolean ? "mask" : ascendc::name_of(event.type)),
                    join(operands, ", "), ascendc::decode(event.type, event.result), bits_of(event),
                    event.cycles,
                    event.line >= 1 && event.line <= std::ssize(lines) ? lines[event.line - 1] : ""});
  }
  return rows;
}

Json json_calls(const Explained& explained) {
  const Candidate& candidate = explained.candidate;
  Json json = json_identity(candidate);
  json.update(json_of(candidate, explained.explanation.evaluation));
  json.update({{"picked", name_of(explained.pick)},
               {"assumed", candidate.assumed()},
               {"at_bounds", explained.at_bounds ? Json(name_of(explained.explanation.assumed_rounding)) : Json()}});
  json.update(json_cost(candidate));
  const History history = history_of(explained);
  const Type dtype = candidate.options.dtype;
  const std::optional<size_t> other = other_element(history, format_of(dtype));
  json["other_output"] =
      other ? Json{{"element", *other}, {"got", bits_text(dtype, history.outputs[*other])}} : Json();
  Json& calls = json["instructions"] = Json::array();
  for (const Row& row : rows_of(history)) {
    calls.push_back(
        {{"result", fmt::format("v{}", calls.size() + 1)},
         {"instruction", row.call},
         {"file", row.file},
         {"line", row.line},
         {"source", row.source},
         {"type", row.type},
         {"operands", row.operands.empty() ? std::vector<std::string>() : split(row.operands, ",")},
         {"value", row.value},
         {"bits", row.bits},
         {"cycles", row.cycles}});
  }
  return json;
}

Table calls_table(const Explained& explained, bool whole_paths) {
  const Candidate& candidate = explained.candidate;
  Table table{fmt::format("{}, at {}", heading(candidate),
                          input_text(candidate, explained.explanation.evaluation.input)),
              {{"place"},
               {"result"},
               {"call"},
               {"type"},
               {"operands"},
               {"value"},
               {"bits"},
               {"cycles", true},
               {"source"}}};
  const History history = history_of(explained);
  for (const Row& row : rows_of(history)) {
    const std::string file = whole_paths ? row.file : std::filesystem::path(row.file).filename().string();
    table.rows.push_back({fmt::format("{}:{}", file, row.line), fmt::format("v{}", table.rows.size() + 1),
                          row.call, row.type, row.operands, row.value, row.bits, std::to_string(row.cycles),
                          row.source});
  }
  table.notes = caveats({&candidate, 1});
  const Format format = format_of(candidate.options.dtype);
  if (const std::optional<size_t> other = other_element(history, format)) {
    table.notes.insert(
        table.notes.begin(),
        fmt::format("Element {} gives {} for the same input, so the output depends on its position. "
                    "A sweep may meet either; look first at the mistakes.",
                    *other, value_text(format, history.outputs[*other])));
  }
  table.notes.insert(table.notes.begin(),
                     "These calls make element 0 of a launch in which every element has this input. Cycles "
                     "are a model's estimate.");
  return table;
}

}  // namespace

std::string report_calls(std::span<const Explained> all, const Style& style) {
  Json results = Json::array();
  std::vector<Table> tables;
  Table flat;
  for (const Explained& explained : all) {
    const Candidate& candidate = explained.candidate;
    const Evaluation& evaluation = explained.explanation.evaluation;
    if (style.format == OutputFormat::json) {
      results.push_back(json_calls(explained));
      continue;
    }
    Table calls = calls_table(explained, style.format == OutputFormat::csv);
    flat.columns = {{"kernel"}, {"dtype"}, {"target"}, {"input"}};
    flat.columns.insert(flat.columns.end(), calls.columns.begin(), calls.columns.end());
    for (std::vector<std::string> row : calls.rows) {
      row.insert(row.begin(), {candidate.kernel.name(), std::string(name_of(candidate.options.dtype)),
                               target_name(candidate),
                               join(split(input_bits_text(candidate, evaluation.input), ","), " ")});
      flat.rows.push_back(std::move(row));
    }
    Table summary = points_table(candidate, {&evaluation, 1});
    summary.notes = std::exchange(calls.notes, {});
    if (explained.pick != Explained::Pick::given)
      summary.notes.insert(summary.notes.begin(),
                           explained.pick_text(input_text(candidate, evaluation.input)) + ".");
    if (explained.at_bounds && !candidate.assumed().empty())
      summary.notes.push_back(fmt::format("Assumed instructions round {}, the worst way here (an estimate).",
                                          name_of(explained.explanation.assumed_rounding)));
    tables.insert(tables.end(), {calls, summary});
  }
  if (style.format == OutputFormat::json) return json_results(results);
  return with_footer(style.format == OutputFormat::csv ? std::vector{flat} : tables, style);
}

}  // namespace ulplab
