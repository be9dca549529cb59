#include "ulplab/lab.h"

#include "ulplab/api/request.h"
#include "ulplab/base/error.h"
#include "ulplab/commands/commands.h"
#include "ulplab/report/choose_report.h"

namespace ulplab {
namespace {

std::optional<double> error_of(const score::Peak& peak) {
  return peak ? std::optional(peak.error) : std::nullopt;
}

Measurement measurement_of(const meter::Result& result) {
  const meter::Candidate& candidate = result.candidate;
  const score::Accuracy& accuracy = result.accuracy;
  const auto count = [&](score::Fault fault) { return accuracy.faults.at(static_cast<size_t>(fault)); };
  Measurement measurement{.kernel = candidate.kernel.name(),
                          .inputs = accuracy.inputs(),
                          .exhaustive = result.exhaustive,
                          .misrounded = accuracy.misrounded(),
                          .faults = {count(score::Fault::nan), count(score::Fault::inf),
                                     count(score::Fault::zero), count(score::Fault::zero_sign)},
                          .max_ulp = error_of(accuracy.peaks[score::kUlp]),
                          .mean_ulp = accuracy.mean_ulp(),
                          .max_rel = error_of(accuracy.peaks[score::kRelative]),
                          .max_abs = error_of(accuracy.peaks[score::kAbsolute]),
                          .assumed = candidate.assumed(),
                          .warnings = candidate.warnings,
                          .json = report::report_measure({&result, 1}, {render::OutputFormat::json}),
                          .undecided = accuracy.undecided,
                          .excused = accuracy.excused};
  for (int i = 0; accuracy.peaks[score::kUlp] && i < candidate.arity; ++i)
    measurement.worst_input.push_back(
        format_of(candidate.options.dtype).to_double(accuracy.peaks[score::kUlp].input.at(i)));
  if (result.at_bounds) measurement.max_ulp_at_bounds = error_of(result.worst().peaks[score::kUlp]);
  if (candidate.cost()) measurement.cycles = candidate.cost()->cycles;
  for (const score::Finding& finding : candidate.subject->findings())
    (finding.warning ? measurement.warnings : measurement.mistakes).push_back(finding.text);
  return measurement;
}

template <class Kernel>
Measurement measure_one(const Kernel& kernel, const Sweep& sweep) {
  request::Request request = api::request_of(sweep);
  const std::vector<meter::Candidate> candidates = api::candidates_of(kernel, request);
  if (candidates.size() != 1)
    fail("the string names {} variants of {}; give one value to each parameter", candidates.size(),
         in_quotes(candidates.at(0).kernel.source));
  request.coverage.survey = true;
  return measurement_of(measure(candidates[0], request.coverage, {request.threads}));
}

request::Request request_within(const Limits& limits, const Sweep& sweep) {
  const auto& [max_ulp, max_rel, max_abs, max_cycles] = limits;
  return api::request_of(sweep, {{"max_ulp", api::texts(max_ulp)},
                                 {"max_rel", api::texts(max_rel)},
                                 {"max_abs", api::texts(max_abs)},
                                 {"max_cycles", api::texts(max_cycles)}});
}

}  // namespace

Measurement measure(std::string_view kernel, const Sweep& sweep) { return measure_one(kernel, sweep); }

Measurement measure(const VectorKernel& kernel, const Sweep& sweep) { return measure_one(kernel, sweep); }

Measurement measure(const std::function<float(float)>& function, const Sweep& sweep) {
  return measure_one(function, sweep);
}

Measurement measure(const std::function<float(float, float)>& function, const Sweep& sweep) {
  return measure_one(function, sweep);
}

Measurement measure(const std::function<float(float, float, float)>& function, const Sweep& sweep) {
  return measure_one(function, sweep);
}

Measurement measure(const std::function<float(float, float, float, float)>& function, const Sweep& sweep) {
  return measure_one(function, sweep);
}

Selection choose(std::string_view kernel, const Limits& limits, const Sweep& sweep) {
  const request::Request request = request_within(limits, sweep);
  request.check_launch({std::string(kernel)});
  const search::Constraints constraints = search::constraints_of(request);
  const search::Choice choice =
      choose(kernel, request.only_variant("a search has one result"), constraints, {request.threads});
  Selection selection{.json = report::report_choose({&choice, 1}, constraints, {render::OutputFormat::json})};
  if (choice.best) selection.best = measurement_of(*choice.best);
  if (choice.closest) selection.closest = measurement_of(*choice.closest);
  for (const meter::Result& result : choice.front) selection.front.push_back(measurement_of(result));
  return selection;
}

Optimization optimize(std::string_view subject, const Limits& limits, const Sweep& sweep,
                      const Search& search) {
  request::Request request = request_within(limits, sweep);
  request.check_launch({std::string(subject)});
  request::OptionTexts given = {{"effort", api::texts(search.effort)}};
  if (search.seed != 0) given["seed"] = api::texts(search.seed);
  if (search.constants_only) given["constants_only"] = {"true"};
  request.others = read_request(request::kOptimize, given).others;
  const report::Optimized optimized = commands::optimize_kernel(std::string(subject), request, {});
  const auto with_source = [&](const optimizer::Found& found) {
    Measurement measurement = measurement_of(found.result);
    measurement.source = file_of(optimized, found);
    return measurement;
  };
  const optimizer::Outcome& outcome = optimized.outcome;
  Optimization optimization{{.front = mapped(outcome.front, with_source),
                             .json = report_optimize(optimized, {render::OutputFormat::json})}};
  if (outcome.best) optimization.best = with_source(*outcome.best);
  if (outcome.closest) optimization.closest = with_source(*outcome.closest);
  if (outcome.start) optimization.start = with_source(*outcome.start);
  return optimization;
}

}  // namespace ulplab
