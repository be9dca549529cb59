#include "cli/dump_options.h"
#include "cli/terminal.h"
#include "ulplab/base/text.h"
#include "ulplab/report/dump_report.h"

namespace ulplab::cli {
namespace {

int run_compare(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const KernelOptions options = only_build(arguments);
  CompareRequest request{input_names(arguments),
                         parse_dump_name(required(arguments, "--got").back()),
                         given_dtype(arguments),
                         arguments.value("--kernel"),
                         options,
                         coverage_of(arguments)};
  if (const auto name = arguments.value("--standard")) request.coverage.standard = parse_standard(*name);
  if (request.kernel && request.kernel->find('#') != std::string::npos && !is_operator(*request.kernel))
    blame_crashes_on(in_quotes(*request.kernel));
  DumpSet dumps = open_dumps(request);
  Comparison comparison;
  with_progress(arguments, dumps.size().value_or(0),
                [&](const Execution& execution) { comparison = compare(request, dumps, execution); });
  print_warnings(comparison.result.candidate.warnings);
  print_warnings(comparison.warnings);
  print_result(report_compare(comparison, style));
  return 0;
}

}  // namespace

Command compare_command() {
  return {
      "compare", "Score what a device returned",
      all_of({{input_option(),
               {"--got", "FILE", "The device's outputs"},
               function_option(),
               {"--kernel", "KERNEL",
                "What the device ran: also count the outputs that differ from its simulation"},
               dump_dtype_option(),
               {"--standard", "NAME", "Add the verdict of ascend-sample, cann, torch or opencl"},
               {"--range", "LO:HI", "Score only these values, once for each input", Option::Takes::several},
               flag("--ignore-subnormals", "Skip inputs that are subnormal or whose result is")},
              unit_options(),
              launch_options(),
              execution_options(),
              {format_option()}}),
      run_compare};
}

}  // namespace ulplab::cli
