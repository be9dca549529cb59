#include "cli/options.h"
#include "cli/pictures.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/report/operator_report.h"

namespace ulplab::cli {
namespace {

void check_trace(const std::string& path, const Arguments& arguments,
                 const std::vector<Candidate>& candidates) {
  if (candidates.size() != 1 || !candidates[0].op)
    fail(
        "--trace is the timeline of one Ascend C operator, in one dtype on one target; show --as ascendc "
        "makes one of a kernel");
  if (is_operator(path)) fail("--trace {} would replace a source file; name a .json file", in_quotes(path));
  for (const std::string_view option : {"--target", "--bind", "--plot", "--html"}) {
    for (const std::string& value : arguments.values(std::string(option))) {
      const std::filesystem::path other = option == "--bind" ? value.substr(value.find('=') + 1) : value;
      if (same_file(path, other) ||
          other.lexically_normal() == std::filesystem::path(path).lexically_normal())
        fail("--trace {} would overwrite the file of {}; name another", in_quotes(path), option);
    }
  }
}

int run_measure(const Arguments& arguments) {
  const Style style = style_of(arguments);
  Coverage coverage = coverage_of(arguments);
  coverage.survey = true;
  if (const auto standard = arguments.value("--standard")) coverage.standard = parse_standard(*standard);
  const std::vector<Candidate> candidates = candidates_of(arguments);
  Pictures pictures(arguments);
  coverage.profile = pictures.need_profiles();
  std::optional<OutputFile> trace;
  if (const auto path = arguments.value("--trace")) {
    check_trace(*path, arguments, candidates);
    trace.emplace(*path);
    trace->write(report_trace(candidates[0]));
  }
  uint64_t total = 0;
  for (const Candidate& candidate : candidates) total += work_of(candidate, coverage);
  std::vector<Result> results;
  with_progress(arguments, total, [&](const Execution& execution) {
    for (const Candidate& candidate : candidates) {
      about_to_run(candidate);
      results.push_back(measure(candidate, coverage, execution));
    }
  });
  const std::string profiles = pictures.draw(results);
  if (trace) trace->commit();
  print_result(report_measure(results, style) + profiles);
  return 0;
}

}  // namespace

Command measure_command() {
  return {"measure", "Sweep kernels for their accuracy and cost",
          all_of({{kernel_argument(Option::Takes::several)},
                  build_options(),
                  launch_options(),
                  coverage_options(),
                  {{"--standard", "NAME", "Add the verdict of ascend-sample, cann, torch or opencl"},
                   {"--trace", "FILE", "Write the timeline of an operator's launch, for Perfetto"},
                   format_option()},
                  picture_options()}),
          run_measure};
}

}  // namespace ulplab::cli
