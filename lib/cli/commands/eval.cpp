#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/report/rows_report.h"

namespace ulplab::cli {
namespace {

std::string rows_evaluated(const std::vector<meter::Candidate>& candidates, const Arguments& arguments) {
  const meter::Coverage& coverage = arguments.request.coverage;
  std::vector<report::RowEvaluations> all;
  for (const meter::Candidate& candidate : candidates) {
    all.push_back({candidate, {}});
    for (const std::string& text : arguments.given.at("X")) {
      for (const meter::NamedRow& row : parse_rows(candidate, text, coverage, {arguments.request.threads}))
        all.back().rows.push_back(evaluate_row(candidate, row, coverage.atol));
    }
  }
  return report_row_eval(all, arguments.style);
}

int run_eval(const Arguments& arguments) {
  const std::vector<meter::Candidate> candidates = arguments.candidates_for_inputs();
  if (candidates[0].rows) {
    print_result(rows_evaluated(candidates, arguments));
    return 0;
  }
  for (const char* option : {"range", "values", "sample", "families"}) {
    if (arguments.given.contains(option) && !arguments.given.at(option).empty())
      fail("{} picks the rows of a function of rows; eval takes single inputs as they are",
           option_text(option));
  }
  std::vector<report::Evaluations> all;
  for (const meter::Candidate& candidate : candidates) {
    about_to_run(candidate);
    all.push_back({candidate, {}});
    for (const std::string& text : arguments.given.at("X"))
      all.back().points.push_back(evaluate(candidate, parse_input(candidate, text),
                                           ir::AssumedRounding::nearest, arguments.request.coverage.atol));
  }
  print_result(report_eval(all, arguments.style));
  return 0;
}

}  // namespace

Command eval_command() {
  return {"eval",
          "Show got, want and the error at single inputs",
          request::kEval,
          {kernel_argument(),
           {"X",
            "Inputs: 1.5, 0x1.8p+0, -inf, nan or bits:0x3e00; A,B,.. for several; or a row: worst, "
            "constant:0, 1,2,3,4 or a file",
            true}},
          run_eval};
}

}  // namespace ulplab::cli
