#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/meter/write_dumps.h"
#include "ulplab/report/dump_report.h"
#include "ulplab/request/dumps.h"

namespace ulplab::cli {
namespace {

int run_run(const Arguments& arguments) {
  const std::vector<dump::DumpName> names = arguments.input_files();
  report::Written written{arguments.files("output")};
  const std::string& output = written.files.back();
  for (const dump::DumpName& name : names) {
    if (dump::same_file(name.path, output))
      fail("--output {} would replace an input; name another file", in_quotes(output));
  }
  meter::KernelOptions options = arguments.request.only_variant("a file holds one run");
  options.needs_function = arguments.request.coverage.at_bounds;
  const std::string& kernel = arguments.positional("KERNEL");
  arguments.request.check_launch({kernel});
  dump::DumpSet inputs = request::open_dumps(names, std::nullopt, kernel, options);
  written.dtype = inputs.dtype();
  options.default_row = inputs.last_dimension();
  const meter::Candidate candidate =
      request::prepare_for_dumps(kernel, options, inputs.dtype(), names.size());
  print_warnings(candidate.warnings);
  arguments.request.advise_on(candidate);
  about_to_run(candidate);
  arguments.with_progress(inputs.size().value_or(0), [&](const score::Execution& execution) {
    written.elements = write_outputs(candidate, inputs, output, arguments.request.coverage, execution);
  });
  print_warnings(inputs.warnings());
  print_beside(written.files,
               report_run(candidate, written, arguments.request.coverage.at_bounds, arguments.style));
  return 0;
}

}  // namespace

Command run_command() {
  return {"run",
          "Write a kernel's outputs for the inputs in a file",
          request::kRun,
          {kernel_argument()},
          run_run,
          {kDumpDtypeHelp,
           {"at_bounds", "Write each output as the worst of three roundings of assumed instructions"}}};
}

}  // namespace ulplab::cli
