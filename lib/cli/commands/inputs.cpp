#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/meter/write_dumps.h"
#include "ulplab/report/dump_report.h"

namespace ulplab::cli {
namespace {

int run_inputs(const Arguments& arguments) {
  const meter::KernelOptions options = arguments.request.only_variant("a file holds one run");
  report::Written written{arguments.files("output"), options.dtype};
  for (const std::string& file : written.files) {
    for (const std::string& values : arguments.request.coverage.values) {
      if (dump::same_file(file, dump::parse_dump_name(values).path))
        fail("--output {} would overwrite the file of --values; name another", in_quotes(file));
    }
  }
  const score::InputSet inputs =
      inputs_for_device(options, static_cast<int>(written.files.size()), arguments.request.coverage);
  arguments.with_progress(inputs.about(), [&](const score::Execution& execution) {
    written.elements =
        meter::write_inputs(inputs, written.dtype, {written.files.begin(), written.files.end()}, execution);
  });
  print_beside(written.files, report_inputs(inputs.exhaustive(), written, arguments.style));
  return 0;
}

}  // namespace

Command inputs_command() {
  return {"inputs",
          "Write the inputs worth running on a device",
          request::kInputs,
          {},
          run_inputs,
          {{"function", "Add the edges where this function overflows or underflows"},
           {"sample", "Edges and N seeded inputs (default: all of a 16-bit dtype, or else 1048576)"}}};
}

}  // namespace ulplab::cli
