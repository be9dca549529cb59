#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/meter/rows.h"
#include "ulplab/report/cells.h"
#include "ulplab/report/explain_report.h"

namespace ulplab::cli {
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
         in_quotes(result.candidate.kernel.name()), accuracy.excused > 0 ? "lower --atol" : "widen --range");
  if (accuracy.peaks[score::kUlp]) add(accuracy.peaks[score::kUlp].input, Pick::worst);
  if (!accuracy.fault_intervals.empty()) add(accuracy.fault_intervals.front().first, Pick::fault);
}

std::string rows_explained(const std::vector<meter::Candidate>& candidates, const Arguments& arguments) {
  const meter::Coverage& coverage = arguments.request.coverage;
  std::vector<report::ExplainedRow> all;
  for (const meter::Candidate& candidate : candidates) {
    if (!candidate.is_simulated()) candidate.lowered();  // which throws
    for (const std::string& text : arguments.given.at("X")) {
      for (const meter::NamedRow& row : parse_rows(candidate, text, coverage, {arguments.request.threads})) {
        all.push_back({candidate, explain::explain_row(candidate, row, coverage.at_bounds), Pick::given,
                       coverage.at_bounds});
        const bool is_fault = all.back().explanation.evaluation.verdict.fault != score::Fault::none;
        if (is_worst(text)) all.back().pick = is_fault ? Pick::fault : Pick::worst;
      }
    }
  }
  return report_explain(all, arguments.style);
}

int run_explain(const Arguments& arguments) {
  const meter::Coverage& coverage = arguments.request.coverage;
  const std::vector<meter::Candidate> candidates = arguments.candidates_for_inputs();
  if (candidates[0].rows) {
    print_result(rows_explained(candidates, arguments));
    return 0;
  }
  const std::vector<std::string>& inputs = arguments.given.at("X");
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
  arguments.with_progress(total, [&](const score::Execution& execution) {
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
  print_result(report_explain(all, arguments.style));
  return 0;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "Trace a kernel at one input, and name the step that loses the result",
          request::kExplain,
          {kernel_argument(),
           {"X",
            "Inputs: 1.5, -inf or bits:0x3e00; A,B,.. for several; a row as eval takes it; or worst, which "
            "sweeps as measure does",
            true}},
          run_explain};
}

}  // namespace ulplab::cli
