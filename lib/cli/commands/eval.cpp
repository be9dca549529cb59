#include "cli/options.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_eval(const Arguments& arguments) {
  const Style style = style_of(arguments);
  // Accepted as every command accepts them, though one input needs no threads and always goes to MPFR.
  threads_of(arguments);
  coverage_of(arguments);
  std::vector<Evaluations> all;
  for (const Candidate& candidate : candidates_of(arguments)) {
    about_to_run(candidate);
    all.push_back({candidate, {}});
    for (const std::string& text : arguments.values("X"))
      all.back().points.push_back(evaluate(candidate, parse_input(candidate, text)));
  }
  print_result(report_eval(all, style));
  return 0;
}

}  // namespace

Command eval_command() {
  return {"eval", "Show got, want and the error at single inputs",
          all_of({{kernel_argument(),
                   {"X", "", "Inputs: 1.5, 0x1.8p+0, -inf, nan or bits:0x3e00; A,B for two",
                    Option::Takes::several}},
                  build_options(),
                  launch_options(),
                  execution_options(),
                  {format_option()}}),
          run_eval};
}

}  // namespace ulplab::cli
