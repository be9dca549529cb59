#include "cli/dump_options.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/meter/write_dumps.h"
#include "ulplab/report/dump_report.h"

namespace ulplab::cli {
namespace {

int run_run(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const std::vector<DumpName> names = input_names(arguments);
  Written written{required(arguments, "--output")};
  const std::string& output = written.files.back();
  for (const DumpName& name : names) {
    if (same_file(name.path, output))
      fail("--output {} would replace an input; name another file", in_quotes(output));
  }
  KernelOptions options = only_build(arguments);
  options.needs_function = false;
  const std::string kernel = arguments.values("KERNEL").back();
  DumpSet inputs(names, std::nullopt,
                 arguments.has("--dtype") ? given_dtype(arguments) : dtype_for_dumps(kernel, options, names));
  options.dtype_is_default = false;
  written.dtype = options.dtype = inputs.dtype();
  const Candidate candidate = prepare_for_dumps(kernel, options, names.size());
  print_warnings(candidate.warnings);
  about_to_run(candidate);
  with_progress(arguments, inputs.size().value_or(0), [&](const Execution& execution) {
    written.elements = write_outputs(candidate, inputs, output, coverage_of(arguments).mpfr_only, execution);
  });
  print_warnings(inputs.warnings());
  print_beside(written.files, report_run(candidate, written, style));
  return 0;
}

}  // namespace

Command run_command() {
  return {"run", "Write a kernel's outputs for the inputs in a file",
          all_of({{kernel_argument(),
                   input_option(),
                   {"--output", "FILE", "Where the outputs go: .bin, .npy, .txt or .csv"},
                   dump_dtype_option(),
                   function_option()},
                  unit_options(),
                  launch_options(),
                  execution_options(),
                  {format_option()}}),
          run_run};
}

}  // namespace ulplab::cli
