#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/report/source_report.h"

namespace ulplab::cli {
namespace {

int run(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const std::string form = arguments.value("--as").value_or("asm");
  if (form != "asm" && form != "ulp") throw Error(unknown_name("--as form", form, {"asm", "ulp"}));
  const std::vector<Candidate> candidates = candidates_of(arguments);
  if (form == "ulp" && candidates.size() > 1) {
    fail("a .ulp file holds one kernel, and this names {}; give one dtype, one target and no alternatives",
         candidates.size());
  }
  print_result(form == "ulp" ? report_source(candidates.at(0), style) : report_listing(candidates, style));
  return 0;
}

}  // namespace

Command show_command() {
  return {"show", "Print a kernel's costed instructions, or its source",
          all_of({{kernel_argument(),
                   {"--as", "asm|ulp", "A costed listing (the default), or a kernel file to start from"}},
                  build_options(),
                  {format_option()}}),
          run};
}

}  // namespace ulplab::cli
