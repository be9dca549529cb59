#include <fmt/format.h>

#include <algorithm>

#include "ulplab/report/reports.h"
#include "ulplab/search/standard_tables.h"

namespace ulplab::report {
namespace {

using TableRows = std::vector<search::StandardTables::Row>;

std::string coverage_text(const Result& result) { return result.exhaustive ? "all" : "sampled"; }

Table newton_table(const TableRows& rows, const std::string& target) {
  Table table{fmt::format("Newton steps against dtype, on {}", target),
              {"function", "dtype", "compute", numeric("steps"), numeric("max ULP"), "faults",
               numeric("correct bits"), numeric("cycles"), "inputs", "fewest steps for"}};
  for (const auto& [result, fewest_for] : rows) {
    const kernels::Kernel& kernel = result.candidate.kernel;
    table.rows.push_back(
        {kernel.source + assumed_mark(result.candidate), dtype_name(result.candidate),
         kernel.parameter("compute"), kernel.parameter("steps"), max_ulp_text(result.accuracy),
         faults_text(result.accuracy), fmt::format("{:.1f}", correct_bits(result.accuracy).value_or(0)),
         cycles_text(result.candidate), coverage_text(result),
         fewest_for.empty() ? "" : fmt::format("<= {} ULP", fmt::join(fewest_for, " and "))});
  }
  if (!rows.empty()) {
    table.notes = {
        fmt::format("Each row is a guarded kernel such as {}.", rows.front().result.candidate.kernel.name()),
        "The correct bits are -log2 of the largest relative error."};
  }
  return table;
}

Table accuracy_table(const TableRows& rows, const std::string& target) {
  Table table{fmt::format("Accuracy and cost by dtype, on {}", target),
              {"function", "dtype", "method", numeric("max ULP"), numeric("mean ULP"),
               numeric("correctly rounded"), numeric("worst input"), numeric("cycles"), "inputs", "faults"}};
  for (const search::StandardTables::Row& row : rows) {
    const Result& result = row.result;
    const kernels::Kernel& kernel = result.candidate.kernel;
    std::string method = kernel.parameter("method");
    for (const char* size : {"steps", "degree"}) {
      if (!kernel.parameter(size).empty()) method += fmt::format(", {}={}", size, kernel.parameter(size));
    }
    table.rows.push_back(
        {kernel.source, dtype_name(result.candidate), method + assumed_mark(result.candidate),
         max_ulp_text(result.accuracy), ulp_text(result.accuracy.mean_ulp().value_or(-1)),
         correct_share_text(result.accuracy), worst_input_text(result), cycles_text(result.candidate),
         coverage_text(result), faults_text(result.accuracy)});
  }
  table.notes = {
      "Every row computes in fp32 and has its other parameters at their defaults; native is unguarded."};
  return table;
}

}  // namespace

std::string report_tables(const search::StandardTables& tables, const Style& style) {
  std::vector<Result> results;
  std::vector<Json> extras;
  for (const auto& [name, rows] :
       {std::pair{"newton", &tables.newton}, std::pair{"accuracy", &tables.accuracy}}) {
    for (const auto& [result, fewest_for] : *rows) {
      results.push_back(result);
      const auto bits = correct_bits(result.accuracy);
      extras.push_back(
          {{"table", name}, {"correct_bits", or_null(bits)}, {"fewest_steps_for_ulp", fewest_for}});
    }
  }
  if (style.format == OutputFormat::json) {
    Json all = Json::array();
    for (size_t i = 0; i < results.size(); ++i) all.emplace_back(json_of(results[i])).update(extras[i]);
    return json_text(json_results(all));
  }
  if (style.format == OutputFormat::csv) {
    Table flat = flat_table(results);
    flat.columns.insert(flat.columns.end(),
                        {"table", numeric("correct_bits"), numeric("fewest_steps_for_ulp")});
    for (size_t i = 0; i < results.size(); ++i) {
      const Json& extra = extras[i];
      flat.rows[i].insert(
          flat.rows[i].end(),
          {extra["table"].get<std::string>(),
           extra["correct_bits"].is_null() ? "" : extra["correct_bits"].dump(),
           fmt::format("{}", fmt::join(extra["fewest_steps_for_ulp"].get<std::vector<int>>(), " "))});
    }
    add_later_columns(flat, results);
    return render::render({flat}, style.format);
  }
  const std::string target = results.empty() ? "" : target_name(results[0].candidate);
  Words notes = caveats(results);
  if (!std::ranges::all_of(results, &Result::exhaustive))
    notes.emplace_back("Add --full to sweep every fp32 input too.");
  for (const std::string& cause : tables.left_out) notes.push_back("Rows are left out: " + cause);
  return with_footer({newton_table(tables.newton, target), accuracy_table(tables.accuracy, target)}, style,
                     notes);
}

}  // namespace ulplab::report
