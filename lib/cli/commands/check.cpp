#include <algorithm>

#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/output_file.h"
#include "ulplab/base/text.h"
#include "ulplab/report/check_report.h"

namespace ulplab::cli {
namespace {

// Opened before the sweeps, so that a path that cannot be written does not wait for them.
std::unique_ptr<OutputFile> open_output(const Arguments& arguments, const std::string& option,
                                        std::initializer_list<const char*> others) {
  const auto path = arguments.value(option);
  if (!path) return nullptr;
  for (const char* other : others) {
    if (arguments.has(other) && same_file(*path, arguments.value(other).value_or(""))) {
      fail("{} {} would overwrite {}; name another file", option, in_quotes(*path),
           other[0] == '-' ? "the baseline" : "the check file");
    }
  }
  return std::make_unique<OutputFile>(*path);
}

int run_checks(const Arguments& arguments) {
  Style style = style_of(arguments);
  const auto warn = new_teller();
  const CheckFile file = read_check_file(arguments.values("FILE").at(0), warn);
  if (file.format) {
    const OutputFormat format = parse_output_format(*file.format);
    if (!arguments.has("--format")) style.format = format;
  }
  const auto baseline_path = arguments.value("--baseline");
  const std::vector<Record> baseline = baseline_path ? read_baseline(*baseline_path) : std::vector<Record>();
  const auto new_baseline = open_output(arguments, "--update-baseline", {"FILE"});
  const auto junit = open_output(arguments, "--junit", {"FILE", "--baseline", "--update-baseline"});
  for (const Check& check : file.checks) {
    if (check.candidate) tell_warnings(*check.candidate, warn);
  }

  uint64_t total = 0;
  for (const Check& check : file.checks) total += check.work;
  std::vector<Checked> all;
  with_progress(arguments, total, [&](const Execution& execution) {
    for (const Check& check : file.checks) {
      if (check.candidate) about_to_run(*check.candidate);
      all.push_back(run_check(check, baseline_path || new_baseline, execution));
    }
  });
  const std::vector<Change> changes =
      baseline_path ? compare_with_baseline(all, baseline) : std::vector<Change>();
  if (baseline_path &&
      std::ranges::none_of(changes, [](const Change& change) { return change.before && change.after; })) {
    print_message(fmt::format("warning: no check is in baseline {}, so nothing is compared",
                              in_quotes(*baseline_path)));
  }

  if (new_baseline) new_baseline->write(baseline_text(all));
  if (junit) junit->write(report_junit(file.path, all));
  if (new_baseline) new_baseline->commit();
  if (junit) junit->commit();
  print_result(report_check(all, changes, style));
  return std::ranges::all_of(all, [](const Checked& checked) { return checked.breaches.empty(); }) ? 0 : 1;
}

}  // namespace

Command check_command() {
  return {
      "check",
      "Hold kernels and dumps to the limits in a TOML file",
      {{"FILE", "", "A file of [[check]] entries"},
       {"--baseline", "FILE", "Compare with this baseline, and fail where error, faults or cycles got worse"},
       {"--update-baseline", "FILE", "Record the results and a digest of the output bits"},
       {"--junit", "FILE", "Write the results as JUnit XML"},
       {"--threads", "N", "Threads to sweep with (default: every core)"},
       format_option()},
      run_checks};
}

}  // namespace ulplab::cli
