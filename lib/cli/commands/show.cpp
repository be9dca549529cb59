#include <algorithm>

#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/report/source_report.h"

namespace ulplab::cli {
namespace {

void require_one(const std::vector<Candidate>& candidates, std::string_view file) {
  if (candidates.size() > 1) {
    fail("{} holds one kernel, and this names {}; give one dtype, one target and no alternatives", file,
         candidates.size());
  }
}

// A target file is named so that it is found from any folder.
std::string target_argument(const Arguments& arguments) {
  std::string given(trim(arguments.value("--target").value_or(std::string(kDefaultTarget))));
  const bool built_in = std::ranges::count(builtin_target_names(), lower_case(given)) > 0;
  std::error_code ignored;
  if (built_in || !std::filesystem::is_regular_file(given, ignored)) return given;
  return std::filesystem::absolute(given).string();
}

// An operator has a layout of its own, so the warning that a listing's tile does not fit is not for it.
std::string exported_operator(const Arguments& arguments, const Style& style) {
  std::vector<Candidate> candidates;
  for (const KernelOptions& options : builds_of(arguments)) {
    for (Candidate& candidate : prepare(arguments.values("KERNEL").at(0), options))
      candidates.push_back(std::move(candidate));
  }
  require_one(candidates, "an operator");
  const Exported exported = export_operator(candidates.at(0), target_argument(arguments));
  for (const std::string& warning : candidates[0].warnings) print_message("warning: " + warning);
  for (const std::string& note : exported.notes) print_message("note: " + note);
  return report_export(candidates[0], exported, style);
}

int run_show(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const std::string form = arguments.value("--as").value_or("asm");
  if (form == "asm") {
    print_result(report_listing(candidates_of(arguments), style));
  } else if (form == "ulp") {
    const std::vector<Candidate> candidates = candidates_of(arguments);
    require_one(candidates, "a .ulp file");
    print_result(report_source(candidates.at(0), style));
  } else if (form == "ascendc") {
    print_result(exported_operator(arguments, style));
  } else {
    throw Error(unknown_name("--as form", form, {"asm", "ulp", "ascendc"}));
  }
  return 0;
}

}  // namespace

Command show_command() {
  return {"show", "Print a kernel's costed instructions, its source, or an Ascend C operator",
          all_of({{kernel_argument(),
                   {"--as", "asm|ulp|ascendc",
                    "A costed listing (the default), a kernel file to start from, or an Ascend C operator"}},
                  build_options(),
                  {format_option()}}),
          run_show};
}

}  // namespace ulplab::cli
