#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"

namespace ulplab::cli {
namespace {

int run_table(const Arguments& arguments) {
  const Style style = style_of(arguments);
  const std::vector<KernelOptions> all_options = builds_of(arguments);
  if (all_options.size() > 1) fail("table takes one target; measure compares several");
  StandardTables tables =
      plan_standard_tables(all_options[0], arguments.has("--full"), coverage_of(arguments).mpfr_only);
  if (tables.newton.empty() && tables.accuracy.empty()) throw Error(tables.left_out.at(0));
  with_progress(arguments, work_of(tables), [&](const Execution& execution) { measure(tables, execution); });
  print_result(report_tables(tables, style));
  if (style.format == OutputFormat::json || style.format == OutputFormat::csv) {
    for (const std::string& cause : tables.left_out) print_message("rows are left out: " + cause);
  }
  return 0;
}

}  // namespace

Command table_command() {
  return {"table", "Print the two standard tables (the default command)",
          all_of({{flag("--full", "Sweep every fp32 input, in place of a sample")},
                  unit_options(),
                  execution_options(),
                  {format_option()}}),
          run_table};
}

}  // namespace ulplab::cli
