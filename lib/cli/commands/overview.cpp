#include "ulplab/search/overview.h"
#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_overview(const Arguments& arguments) {
  const request::Request& request = arguments.request;
  const search::Overview overview = search::overview_of(
      request.only_variant("overview is for one chip, while choose compares several"), request.has("full"),
      request.coverage.mpfr_only, {request.threads, arguments.front_end().with_progress});
  print_result(report_overview(overview, arguments.style));
  return 0;
}

}  // namespace

Command overview_command() {
  return {"overview",
          "Show the Newton steps that each dtype needs, and the cheapest right kernels (the default command)",
          request::kOverview,
          {},
          run_overview};
}

}  // namespace ulplab::cli
