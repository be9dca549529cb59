#include "ulplab/base/error.h"
#include "ulplab/commands/commands.h"
#include "ulplab/meter/rows.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/explain_report.h"

namespace ulplab::commands {
namespace {

using Pick = report::Explained::Pick;

bool is_worst(const std::string& text) { return lower_case(trim(text)) == "worst"; }

// A fault has no ULP, so the largest error does not stand for it: both are explained.
void add_worst(const meter::Result& result, std::vector<report::Explained>& all) {
  const score::Accuracy& accuracy = result.worst();
  const auto add = [&](score::Input input, Pick pick) {
    const bool at_bounds = result.coverage.at_bounds;
    const std::vector<score::Axis> swept = axes_for(result.candidate, result.coverage);
    all.push_back({result.candidate, explain::explain(result.candidate, input, at_bounds, swept), pick,
                   at_bounds, report::inputs_text(result)});
  };
  if (!accuracy.peaks[score::kUlp] && accuracy.fault_intervals.empty())
    fail("{} has no worst input here, since none has a ULP error or a fault; {}, or give an input",
         in_quotes(result.candidate.kernel.name()),
         accuracy.excused > 0 ? "lower " + option_text("atol") : "widen " + option_text("range"));
  if (accuracy.peaks[score::kUlp]) add(accuracy.peaks[score::kUlp].input, Pick::worst);
  if (!accuracy.fault_intervals.empty()) add(accuracy.fault_intervals.front().first, Pick::fault);
}

Report rows_explained(const std::vector<meter::Candidate>& candidates, const Words& inputs,
                      const request::Request& request) {
  const meter::Coverage& coverage = request.coverage;
  std::vector<report::ExplainedRow> all;
  for (const meter::Candidate& candidate : candidates) {
    if (!candidate.is_simulated()) candidate.lowered();  // which throws
    for (const std::string& text : inputs) {
      for (const meter::NamedRow& row : parse_rows(candidate, text, coverage, {request.threads})) {
        all.push_back({candidate, explain::explain_row(candidate, row, coverage.at_bounds), Pick::given,
                       coverage.at_bounds});
        const bool is_fault = all.back().explanation.evaluation.verdict.fault != score::Fault::none;
        if (is_worst(text)) all.back().pick = is_fault ? Pick::fault : Pick::worst;
      }
    }
  }
  return
      [explained = std::move(all)](const report::Style& style) { return report_explain(explained, style); };
}

}  // namespace

std::vector<meter::Candidate> candidates_for_input(const std::vector<std::string>& kernels,
                                                   const std::string& first_input, request::Request request) {
  if (!request.kernel.launch.row)
    request.kernel.default_row = row_length_in(first_input, request.variants()[0]);
  return request.candidates(kernels);
}

Report explain_inputs(const std::vector<meter::Candidate>& candidates, const std::vector<std::string>& inputs,
                      const request::Request& request, const FrontEnd& front_end) {
  if (candidates[0].rows) return rows_explained(candidates, inputs, request);
  const meter::Coverage& coverage = request.coverage;
  uint64_t total = 0;
  for (const meter::Candidate& candidate : candidates) {
    if (!candidate.is_simulated()) candidate.lowered();  // which throws
    for (const std::string& text : inputs) {
      if (is_worst(text)) {
        total += work_of(candidate, coverage);
      } else {
        parse_input(candidate, text);  // so that a mistake does not wait for a sweep
      }
    }
  }
  std::vector<report::Explained> all;
  front_end.with_progress(total, [&](const score::Execution& execution) {
    for (const meter::Candidate& candidate : candidates) {
      for (const std::string& text : inputs) {
        if (is_worst(text)) {
          add_worst(measure(candidate, coverage, execution), all);
        } else {
          all.push_back({candidate,
                         explain::explain(candidate, parse_input(candidate, text), coverage.at_bounds),
                         Pick::given, coverage.at_bounds});
        }
      }
    }
  });
  return
      [explained = std::move(all)](const report::Style& style) { return report_explain(explained, style); };
}

}  // namespace ulplab::commands
