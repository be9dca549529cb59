#include "cli/command.h"
#include "cli/terminal.h"

namespace ulplab::cli {
namespace {

int run_show(const Arguments& arguments) {
  const commands::Report report =
      show_kernels(arguments.given.at("KERNEL"), arguments.request, arguments.front_end());
  print_result(report(arguments.style));
  return 0;
}

}  // namespace

Command show_command() {
  return {"show",
          "Print a kernel's costed instructions, its source, or an export to Ascend C or C",
          request::kShow,
          {kernel_argument()},
          run_show};
}

}  // namespace ulplab::cli
