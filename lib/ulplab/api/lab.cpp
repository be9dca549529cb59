#include "ulplab/lab.h"

#include "ulplab/api/request.h"
#include "ulplab/ascendc/operator.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/report/choose_report.h"

namespace ulplab {
namespace {

std::optional<double> error_of(const Peak& peak) { return peak ? std::optional(peak.error) : std::nullopt; }

Measurement measurement_of(const Result& result) {
  const Candidate& candidate = result.candidate;
  const Accuracy& accuracy = result.accuracy;
  const auto count = [&](Fault fault) { return accuracy.faults.at(static_cast<size_t>(fault)); };
  Measurement measurement{
      .kernel = candidate.kernel.name(),
      .inputs = accuracy.inputs(),
      .exhaustive = result.exhaustive,
      .misrounded = accuracy.misrounded(),
      .faults = {count(Fault::nan), count(Fault::inf), count(Fault::zero), count(Fault::zero_sign)},
      .max_ulp = error_of(accuracy.peaks[kUlp]),
      .mean_ulp = accuracy.mean_ulp(),
      .max_rel = error_of(accuracy.peaks[kRelative]),
      .max_abs = error_of(accuracy.peaks[kAbsolute]),
      .assumed = candidate.assumed(),
      .warnings = candidate.warnings,
      .json = report_measure({&result, 1}, {OutputFormat::json})};
  for (int i = 0; accuracy.peaks[kUlp] && i < candidate.arity; ++i) {
    measurement.worst_input.push_back(
        format_of(candidate.options.dtype).to_double(accuracy.peaks[kUlp].input.at(i)));
  }
  if (result.at_bounds) measurement.max_ulp_at_bounds = error_of(result.worst().peaks[kUlp]);
  if (candidate.cost) measurement.cycles = candidate.cost->cycles;
  if (!candidate.op) return measurement;
  for (const ascendc::Finding& finding : candidate.op->findings())
    (finding.warning ? measurement.warnings : measurement.mistakes).push_back(finding.text());
  return measurement;
}

Measurement measure_one(const api::Request& request, const Sweep& sweep) {
  if (request.candidates.size() != 1) {
    fail("the string names {} variants of {}; give one value to each parameter", request.candidates.size(),
         in_quotes(request.candidates.at(0).kernel.source));
  }
  Coverage coverage = api::coverage_of(sweep);
  coverage.survey = true;
  return measurement_of(measure(request.candidates[0], coverage, {request.threads}));
}

Constraints constraints_of(const Limits& limits, const Sweep& sweep) {
  if (!sweep.allow.empty()) fail("choose allows no fault; narrow the range to leave those inputs out");
  if (limits.max_cycles.value_or(0) < 0) fail("max_cycles takes a number from 0, not {}", *limits.max_cycles);
  Constraints constraints{api::coverage_of(sweep), limits.max_cycles};
  const std::array errors = {limits.max_ulp, limits.max_rel, limits.max_abs};
  for (const Metric metric : kMetrics) {
    if (const auto limit = errors.at(metric)) constraints.coverage.budgets.push_back(api::budget_of(metric, *limit));
  }
  return constraints;
}

}  // namespace

Measurement measure(std::string_view kernel, const Sweep& sweep) {
  return measure_one(api::request_for(kernel, sweep), sweep);
}

Measurement measure(const VectorKernel& kernel, const Sweep& sweep) {
  return measure_one(api::request_for(kernel, sweep), sweep);
}

Measurement measure(const std::function<float(float)>& function, const Sweep& sweep) {
  return measure_one(api::request_for(function, sweep), sweep);
}

Measurement measure(const std::function<float(float, float)>& function, const Sweep& sweep) {
  return measure_one(api::request_for(function, sweep), sweep);
}

Selection choose(std::string_view kernel, const Limits& limits, const Sweep& sweep) {
  const Constraints constraints = constraints_of(limits, sweep);
  const Choice choice = choose(kernel, api::kernel_options_of(sweep, kernel), constraints, {api::threads_of(sweep)});
  Selection selection{.json = report_choose({&choice, 1}, constraints, {OutputFormat::json})};
  if (choice.best) selection.best = measurement_of(*choice.best);
  if (choice.closest) selection.closest = measurement_of(*choice.closest);
  for (const Result& result : choice.front) selection.front.push_back(measurement_of(result));
  return selection;
}

}  // namespace ulplab
