#include <algorithm>

#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/report/choose_report.h"

namespace ulplab::cli {
namespace {

int run_choose(const Arguments& arguments) {
  const request::Request& request = arguments.request;
  const std::vector<search::Choice> choices =
      choose_kernels(arguments.positional("KERNEL"), request, arguments.front_end());
  print_result(report_choose(choices, search::constraints_of(request), arguments.style));
  return std::ranges::all_of(choices, [](const search::Choice& choice) { return choice.best.has_value(); })
             ? 0
             : 1;
}

}  // namespace

Command choose_command() {
  return {
      "choose",
      "Find the cheapest parameters that meet an accuracy budget",
      request::kChoose,
      {{"KERNEL", "A built-in, whose open parameters are searched, or alternatives as in my.ulp:steps=0..4"}},
      run_choose};
}

}  // namespace ulplab::cli
