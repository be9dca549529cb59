#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_check_file(const Arguments& arguments) {
  const commands::CheckRun run =
      run_checks(arguments.positional("FILE"), arguments.request, arguments.front_end());
  report::Style style = arguments.style;
  if (run.format && !arguments.request.has("format")) style.format = *run.format;
  print_result(run.report(style));
  return run.passed ? 0 : 1;
}

}  // namespace

Command check_command() {
  return {"check",
          "Hold kernels and dumps to the limits in a TOML file",
          request::kCheck,
          {{"FILE", "A file of [[check]] entries"}},
          run_check_file};
}

}  // namespace ulplab::cli
