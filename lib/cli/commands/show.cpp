#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"

namespace ulplab::cli {
namespace {

int run(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const std::string form = arguments.value("--as").value_or("asm");
  if (form != "asm") throw Error(unknown_name("--as form", form, {"asm"}));
  print_result(report_listing(candidates_of(arguments), style));
  return 0;
}

}  // namespace

Command show_command() {
  return {"show", "Print a kernel's costed instructions",
          all_of({{kernel_argument(), {"--as", "asm", "The form to print (default asm)"}},
                  build_options(),
                  {format_option()}}),
          run};
}

}  // namespace ulplab::cli
