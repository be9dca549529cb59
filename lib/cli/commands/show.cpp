
#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/codegen/c_function.h"
#include "ulplab/meter/measure.h"
#include "ulplab/report/reports.h"

namespace ulplab::cli {
namespace {

void require_one(const std::vector<meter::Candidate>& candidates, std::string_view file) {
  if (candidates.size() > 1)
    fail("{} holds one kernel, and this names {}; give one dtype, one target and no alternatives", file,
         candidates.size());
}

// A target file is named so that it is found from any folder.
std::string target_argument(const meter::KernelOptions& options) {
  std::string given(trim(options.target_argument));
  const bool built_in = has_item(target::builtin_target_names(), lower_case(given));
  std::error_code ignored;
  if (built_in || !std::filesystem::is_regular_file(given, ignored)) return given;
  return std::filesystem::absolute(given).string();
}

// Every input of a kernel with 65,536, and otherwise a sample, unless the options say which.
std::string error_of(const meter::Candidate& candidate, const Arguments& arguments) {
  const meter::Coverage coverage =
      sampled_if_wide(arguments.request.coverage, candidate.options.dtype, candidate.arity);
  std::string sentence;
  arguments.with_progress(work_of(candidate, coverage), [&](const score::Execution& execution) {
    sentence = report::error_sentence(measure(candidate, coverage, execution));
  });
  return sentence;
}

// An export has a layout of its own, so the warning that a listing's tile does not fit is not for it.
std::string exported_ascendc(Arguments arguments, bool is_function) {
  arguments.request.kernel.warn = nullptr;
  const std::vector<meter::Candidate> candidates = arguments.candidates();
  require_one(candidates, is_function ? "a function" : "an operator");
  const meter::Candidate& candidate = candidates.at(0);
  const codegen::Exported exported =
      is_function ? codegen::export_function(candidate, arguments.request.text("name"),
                                             [&] { return error_of(candidate, arguments); })
                  : codegen::export_operator(candidate, target_argument(candidate.options));
  print_warnings(candidates[0].warnings);
  for (const std::string& note : exported.notes) print_message("note: " + note);
  return report_export(candidates[0], exported, arguments.style);
}

int run_show(const Arguments& arguments) {
  const std::string form = arguments.request.text("as").value_or("asm");
  const bool is_function = form == "ascendc-function";
  const meter::Coverage& coverage = arguments.request.coverage;
  if (form != "c" && !is_function && arguments.request.text("name"))
    fail("--name names a function, so it needs --as c or --as ascendc-function");
  if (!is_function && (!coverage.ranges.empty() || coverage.sample || coverage.exhaustive))
    fail(
        "--range, --sample and --exhaustive choose the inputs of the error that --as ascendc-function "
        "states");
  if (form == "c") {
    const std::vector<meter::Candidate> candidates = arguments.candidates();
    require_one(candidates, "a C file");
    const std::string text = codegen::export_c_function(candidates.at(0), arguments.request.text("name"));
    print_result(report_export(candidates[0], {text, *candidates[0].cost(), 0, {}}, arguments.style));
  } else if (form == "asm") {
    print_result(report_listing(arguments.candidates(), arguments.style));
  } else if (form == "ulp") {
    const std::vector<meter::Candidate> candidates = arguments.candidates();
    require_one(candidates, "a .ulp file");
    print_result(report_source(candidates.at(0), arguments.style));
  } else {
    print_result(exported_ascendc(arguments, is_function));
  }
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
