#include "cli/dump_options.h"
#include "ulplab/meter/write_dumps.h"
#include "ulplab/report/dump_report.h"

namespace ulplab::cli {
namespace {

int run_inputs(const Arguments& arguments) {
  const Style style = style_of(arguments);
  Written written{required(arguments, "--output"), only_build(arguments).dtype};
  const InputSet inputs = inputs_for_device(written.dtype, static_cast<int>(written.files.size()),
                                            arguments.value("--function"), coverage_of(arguments));
  with_progress(arguments, inputs.about(), [&](const Execution& execution) {
    written.elements =
        write_inputs(inputs, written.dtype, {written.files.begin(), written.files.end()}, execution);
  });
  print_beside(written.files, report_inputs(inputs.exhaustive(), written, style));
  return 0;
}

}  // namespace

Command inputs_command() {
  return {"inputs",
          "Write the inputs worth running on a device",
          {{"--output", "FILE...", "A file for each input: .bin, .npy, .txt or .csv", Option::Takes::several},
           dtype_option(),
           {"--function", "NAME|EXPR", "Add the edges where this function overflows or underflows"},
           {"--range", "LO:HI", "The values to take, once for each input (default: every bit pattern)",
            Option::Takes::several},
           {"--sample", "N", "Edges and N seeded inputs (default: all of a 16-bit dtype, or else 1048576)"},
           flag("--exhaustive", "Every input, up to 2^32"),
           format_option()},
          run_inputs};
}

}  // namespace ulplab::cli
