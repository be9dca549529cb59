#include "ulplab/base/error.h"
#include "ulplab/codegen/c_function.h"
#include "ulplab/commands/commands.h"
#include "ulplab/meter/measure.h"
#include "ulplab/report/reports.h"

namespace ulplab::commands {
namespace {

meter::Candidate only_candidate(const std::vector<meter::Candidate>& candidates, std::string_view file) {
  if (candidates.size() > 1)
    fail("{} holds one kernel, and this names {}; give one dtype, one target and no alternatives", file,
         candidates.size());
  return candidates.at(0);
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
std::string error_of(const meter::Candidate& candidate, const request::Request& request,
                     const FrontEnd& front_end) {
  const meter::Coverage coverage =
      sampled_if_wide(request.coverage, candidate.options.dtype, candidate.arity);
  std::string sentence;
  front_end.with_progress(work_of(candidate, coverage), [&](const score::Execution& execution) {
    sentence = report::error_sentence(measure(candidate, coverage, execution));
  });
  return sentence;
}

Report export_report(const meter::Candidate& candidate, const codegen::Exported& exported) {
  return [=](const report::Style& style) { return report_export(candidate, exported, style); };
}

Report exported_ascendc(const Words& kernels, const request::Request& request, const FrontEnd& front_end,
                        bool is_function) {
  // An export has a layout of its own, so the warning that a listing's tile does not fit is not for it.
  request::Request quiet = request;
  quiet.kernel.warn = nullptr;
  const meter::Candidate candidate =
      only_candidate(quiet.candidates(kernels), is_function ? "a function" : "an operator");
  const codegen::Exported exported =
      is_function ? codegen::export_function(candidate, request.text("name"),
                                             [&] { return error_of(candidate, request, front_end); })
                  : codegen::export_operator(candidate, target_argument(candidate.options));
  for (const std::string& warning : candidate.warnings) request.kernel.warn("warning: " + warning);
  for (const std::string& note : exported.notes) request.kernel.warn("note: " + note);
  return export_report(candidate, exported);
}

}  // namespace

Report show_kernels(const std::vector<std::string>& kernels, const request::Request& request,
                    const FrontEnd& front_end) {
  const std::string form = request.text("as").value_or("asm");
  const bool is_function = form == "ascendc-function";
  const meter::Coverage& coverage = request.coverage;
  if (form != "c" && !is_function && request.text("name"))
    fail("{} names a function, so it needs {} or {}", option_text("name"), option_text("as", "c"),
         option_text("as", "ascendc-function"));
  if (!is_function && (!coverage.ranges.empty() || coverage.sample || coverage.exhaustive))
    fail("{}, {} and {} choose the inputs of the error that {} states", option_text("range"),
         option_text("sample"), option_text("exhaustive"), option_text("as", "ascendc-function"));
  if (form == "asm")
    return [all = request.candidates(kernels)](const report::Style& style) {
      return report_listing(all, style);
    };
  if (form == "ulp")
    return [candidate = only_candidate(request.candidates(kernels), "a .ulp file")](
               const report::Style& style) { return report_source(candidate, style); };
  if (form != "c") return exported_ascendc(kernels, request, front_end, is_function);
  const meter::Candidate candidate = only_candidate(request.candidates(kernels), "a C file");
  const std::string text = codegen::export_c_function(candidate, request.text("name"));
  return export_report(candidate, {text, *candidate.cost(), 0, {}});
}

}  // namespace ulplab::commands
