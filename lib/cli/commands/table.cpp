#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/search/standard_tables.h"

namespace ulplab::cli {
namespace {

int run_table(const Arguments& arguments) {
  const meter::KernelOptions options =
      arguments.request.only_variant("table is for one chip, while measure compares several");
  search::StandardTables tables = search::plan_standard_tables(options, arguments.request.has("full"),
                                                               arguments.request.coverage.mpfr_only);
  if (tables.newton.empty() && tables.accuracy.empty()) throw Error(tables.left_out.at(0));
  arguments.with_progress(work_of(tables),
                          [&](const score::Execution& execution) { measure(tables, execution); });
  print_result(report_tables(tables, arguments.style));
  if (arguments.style.format == render::OutputFormat::json ||
      arguments.style.format == render::OutputFormat::csv) {
    for (const std::string& cause : tables.left_out) print_message("rows are left out: " + cause);
  }
  return 0;
}

}  // namespace

Command table_command() {
  return {"table",
          "Print the full tables of Newton steps, and of accuracy and cost",
          request::kTable,
          {},
          run_table};
}

}  // namespace ulplab::cli
