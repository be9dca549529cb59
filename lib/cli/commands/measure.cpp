#include "cli/terminal.h"

#include <unistd.h>
#include "cli/command.h"
#include "ulplab/report/plots.h"

namespace ulplab::cli {
namespace {

int run_measure(const Arguments& arguments) {
  // Text on a terminal ends with each result's error profile.
  const bool on_terminal = arguments.style.format == render::OutputFormat::text && isatty(STDOUT_FILENO) != 0;
  request::Request request = arguments.request;
  request.coverage.profile = on_terminal;
  const std::vector<meter::Result> results =
      measure_kernels(arguments.given.at("KERNEL"), request, arguments.front_end());
  const std::string profiles = on_terminal ? terminal_profiles(pointers_to(report::rows_of(results))) : "";
  print_result(report_measure(results, arguments.style) + profiles);
  return 0;
}

}  // namespace

Command measure_command() {
  return {"measure",
          "Sweep kernels for their accuracy and cost",
          request::kMeasure,
          {kernel_argument(true)},
          run_measure};
}

}  // namespace ulplab::cli
