#include "ulplab/report/search_report.h"

#include "ulplab/request/options.h"

namespace ulplab::report {
namespace {

constexpr std::array<std::string_view, score::kMetrics.size()> kMetricUnits = {"ULP", "relative", "absolute"};

Words allowed_names(const Constraints& constraints) {
  return mapped(constraints.allow, [](score::Fault fault) { return std::string(name_of(fault)); });
}

}  // namespace

std::vector<score::Metric> shown_metrics(const Constraints& constraints) {
  std::vector<score::Metric> metrics = {score::kUlp};
  for (const score::Budget& budget : constraints.coverage.budgets) {
    if (budget.metric != score::kUlp) metrics.push_back(budget.metric);
  }
  return metrics;
}

std::string error_with_unit(score::Metric metric, double error) {
  return fmt::format("{} {}", error_text(metric, error), kMetricUnits.at(metric));
}

std::string errors_text(const Result& result, const Constraints& constraints) {
  const Words errors = mapped(shown_metrics(constraints), [&](score::Metric metric) {
    return error_with_unit(metric, result.worst().peaks.at(metric).error);
  });
  return fmt::format("{}{}; faults: {}; inputs: {}", join(errors, ", "),
                     result.candidate.assumed().empty() ? "" : " at bounds", faults_text(result.worst()),
                     inputs_text(result));
}

std::string constraints_text(const Constraints& constraints) {
  const meter::Coverage& coverage = constraints.coverage;
  std::vector<std::string> parts;
  for (const score::Budget& budget : coverage.budgets)
    parts.push_back(fmt::format("{} {}", budget.limit, kMetricUnits.at(budget.metric)));
  if (coverage.atol && !parts.empty()) parts.back() += fmt::format(" (or {} absolute)", *coverage.atol);
  if (constraints.most_cycles) parts.push_back(fmt::format("{} cycles", *constraints.most_cycles));
  return join(parts, " and ") + (coverage.values.empty() ? "" : " on values") +
         ranges_text("over", coverage) +
         (constraints.allow.empty() ? "" : ", allowing " + join(allowed_names(constraints), " and "));
}

std::optional<std::string> flushing_hint(const Result& closest, const Constraints& constraints) {
  if (!fails_by_flushing(closest, constraints)) return std::nullopt;
  return fmt::format(
      "It fails where an input or a result is subnormal, and {} flushes those to zero. Add {} to accept "
      "flushing.",
      closest.candidate.options.modes.ftz ? option_text("ftz") : target_name(closest.candidate),
      option_text("ignore_subnormals"));
}

std::string spill_note(const Candidate& closest) {
  return fmt::format("The closest in {} spills: it needs {} registers, and {} has {}.",
                     name_of(closest.options.dtype), closest.cost()->iteration->registers,
                     target_name(closest), closest.options.target->registers.value);
}

void add_figure_columns(ResultTable& rows, const Constraints& constraints, bool what_if) {
  rows.add_cycles();
  if (what_if) rows.add("rom_bits");
  for (const score::Metric metric : shown_metrics(constraints))
    rows.add(std::string(request::kLimitKeys.at(metric)));
  rows.add("faults", "faults", [](const Result& r) { return faults_text(r.worst()); });
  rows.add("inputs", "inputs", inputs_text);
}

std::vector<std::string> search_notes(std::vector<Result> results) {
  for (Result& result : results) {
    if (result.candidate.assumed().empty()) result.at_bounds.reset();
  }
  return caveats(results, true);
}

Json json_search(const meter::KernelOptions& options, const Constraints& constraints) {
  Json json = json_document();
  json["dtype"] = name_of(options.dtype);
  json["out_dtype"] = number::dtype_name(options.result_type());
  json["target"] = options.target->name;
  for (const score::Budget& budget : constraints.coverage.budgets)
    json["budget"][std::string(request::kLimitKeys.at(budget.metric))] = budget.limit;
  if (constraints.most_cycles) json["budget"]["max_cycles"] = *constraints.most_cycles;
  if (constraints.coverage.atol) json["budget"]["atol"] = *constraints.coverage.atol;
  if (!constraints.allow.empty()) json["budget"]["allow"] = allowed_names(constraints);
  return json;
}

}  // namespace ulplab::report
