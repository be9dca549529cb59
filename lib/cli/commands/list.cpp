#include "cli/options.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_list(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const auto target = arguments.value("--target");
  print_result(target ? report_target(load_target(*target), style) : report_catalogue(style));
  return 0;
}

}  // namespace

Command list_command() {
  return {"list",
          "List the kernels with their parameters, the targets, standards and functions",
          {{"--target", "NAME|FILE", "Give every figure of this target instead"}, format_option()},
          run_list};
}

}  // namespace ulplab::cli
