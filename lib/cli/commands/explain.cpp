#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_explain(const Arguments& arguments) {
  const commands::Report report = explain_inputs(arguments.candidates_for_inputs(), arguments.given.at("X"),
                                                 arguments.request, arguments.front_end());
  print_result(report(arguments.style));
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
