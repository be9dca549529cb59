#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_eval(const Arguments& arguments) {
  std::vector<report::Evaluations> all;
  for (const meter::Candidate& candidate : arguments.candidates()) {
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
  return {
      "eval",
      "Show got, want and the error at single inputs",
      request::kEval,
      {kernel_argument(), {"X", "Inputs: 1.5, 0x1.8p+0, -inf, nan or bits:0x3e00; A,B,.. for several", true}},
      run_eval};
}

}  // namespace ulplab::cli
