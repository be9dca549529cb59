#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/text.h"
#include "ulplab/report/dump_report.h"
#include "ulplab/request/prepare.h"

namespace ulplab::cli {
namespace {

int run_compare(const Arguments& arguments) {
  const auto kernel = arguments.request.text("kernel");
  if (kernel && kernel->find('#') != std::string::npos && !request::is_operator(*kernel))
    blame_crashes_on(in_quotes(*kernel));
  print_result(report_compare(compare_files(arguments.request, arguments.front_end()), arguments.style));
  return 0;
}

}  // namespace

Command compare_command() {
  return {"compare",         "Score what a device returned",
          request::kCompare, {},
          run_compare,       {kDumpDtypeHelp, {"range", "Score only these values, once for each input"}}};
}

}  // namespace ulplab::cli
