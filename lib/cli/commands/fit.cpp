#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/report/reports.h"

namespace ulplab::cli {
namespace {

int run_fit(const Arguments& arguments) {
  const commands::Fitted fitted =
      fit_function(arguments.positional("EXPR"), arguments.request, arguments.front_end());
  print_result(report_fit(fitted.problem, fitted.fit, fitted.measured, arguments.style));
  return fitted.meets_limit ? 0 : 1;
}

}  // namespace

Command fit_command() {
  return {
      "fit",
      "Fit a polynomial or a rational function to a function",
      request::kFit,
      {{"EXPR", "A function of x: exp, or 'log(1+x)'"}},
      run_fit,
      {{"dtype", "The dtype to measure in, and of --error ulp (default: that of --coefficients, or fp32)"},
       {"sample", "Measure on edges and N seeded inputs, in place of every input"}}};
}

}  // namespace ulplab::cli
