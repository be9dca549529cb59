
#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/codegen/c_function.h"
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

// An operator has a layout of its own, so the warning that a listing's tile does not fit is not for it.
std::string exported_operator(Arguments arguments) {
  arguments.request.kernel.warn = nullptr;
  const std::vector<meter::Candidate> candidates = arguments.candidates();
  require_one(candidates, "an operator");
  const codegen::Exported exported =
      codegen::export_operator(candidates.at(0), target_argument(candidates[0].options));
  print_warnings(candidates[0].warnings);
  for (const std::string& note : exported.notes) print_message("note: " + note);
  return report_export(candidates[0], exported, arguments.style);
}

int run_show(const Arguments& arguments) {
  const std::string form = arguments.request.text("as").value_or("asm");
  if (form != "c" && arguments.request.text("name")) fail("--name names a C function, so it needs --as c");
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
    print_result(exported_operator(arguments));
  }
  return 0;
}

}  // namespace

Command show_command() {
  return {"show",
          "Print a kernel's costed instructions, its source, an Ascend C operator or a C function",
          request::kShow,
          {kernel_argument()},
          run_show};
}

}  // namespace ulplab::cli
