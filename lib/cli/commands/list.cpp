#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_list(const Arguments& arguments) {
  const request::Request& request = arguments.request;
  print_result(request.targets.empty()
                   ? report_catalogue(arguments.style)
                   : report_target(*request.only_variant("list shows the figures of one chip").target,
                                   arguments.style));
  return 0;
}

}  // namespace

Command list_command() {
  return {"list",         "List the kernels with their parameters, the targets, standards and functions",
          request::kList, {},
          run_list,       {{"target", "Give every figure of this target instead"}}};
}

}  // namespace ulplab::cli
