#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/text.h"
#include "ulplab/report/dump_report.h"
#include "ulplab/request/dumps.h"
#include "ulplab/request/prepare.h"

namespace ulplab::cli {
namespace {

int run_compare(const Arguments& arguments) {
  const request::CompareRequest request{
      {arguments.input_files(), dump::parse_dump_name(arguments.files("got").back())},
      arguments.request.text("kernel"),
      arguments.request.only_variant("a file holds one run"),
      arguments.request.coverage};
  arguments.request.check_launch(arguments.request.texts("kernel"));
  if (request.kernel && request.kernel->find('#') != std::string::npos &&
      !request::is_operator(*request.kernel))
    blame_crashes_on(in_quotes(*request.kernel));
  dump::DumpSet dumps = open_dumps(request);
  meter::Comparison comparison;
  arguments.with_progress(dumps.size().value_or(0), [&](const score::Execution& execution) {
    comparison = compare(request, std::move(dumps), execution);
  });
  print_warnings(comparison.result.candidate.warnings);
  print_result(report_compare(comparison, arguments.style));
  return 0;
}

}  // namespace

Command compare_command() {
  return {"compare",         "Score what a device returned",
          request::kCompare, {},
          run_compare,       {kDumpDtypeHelp, {"range", "Score only these values, once for each input"}}};
}

}  // namespace ulplab::cli
