#include <algorithm>

#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/output_file.h"
#include "ulplab/report/check_report.h"
#include "ulplab/request/prepare.h"

namespace ulplab::cli {
namespace {

// Opened before the sweeps, so that a path that cannot be written does not wait for them.
std::unique_ptr<OutputFile> open_output(const Arguments& arguments, const char* option,
                                        std::initializer_list<const char*> others) {
  const auto path = arguments.request.text(option);
  if (!path) return nullptr;
  const auto spare = [&](const std::string& other, const char* what) {
    if (dump::same_file(*path, other))
      fail("{} {} would overwrite {}; name another file", flag_of(option), in_quotes(*path), what);
  };
  spare(arguments.positional("FILE"), "the check file");
  for (const char* other : others) spare(arguments.request.text(other).value_or(""), "the baseline");
  return std::make_unique<OutputFile>(*path);
}

int run_checks(const Arguments& arguments) {
  // The options that a message can name from here on are the file's keys.
  const SpellingScope spelling(Spelling::keys);
  report::Style style = arguments.style;
  const gate::CheckFile file =
      gate::read_check_file(arguments.positional("FILE"), arguments.request.kernel.warn);
  if (file.format) {
    const render::OutputFormat format = render::parse_output_format(*file.format);
    if (!arguments.request.has("format")) style.format = format;
  }
  const auto baseline_path = arguments.request.text("baseline");
  const std::vector<gate::Record> baseline =
      baseline_path ? gate::read_baseline(*baseline_path) : std::vector<gate::Record>();
  const auto new_baseline = open_output(arguments, "update_baseline", {});
  const auto junit = open_output(arguments, "junit", {"baseline", "update_baseline"});
  for (const gate::Check& check : file.checks) {
    if (check.candidate) request::give_warnings(*check.candidate);
  }

  uint64_t total = 0;
  for (const gate::Check& check : file.checks) total += check.work;
  std::vector<gate::Checked> all;
  arguments.with_progress(total, [&](const score::Execution& execution) {
    for (const gate::Check& check : file.checks) {
      if (check.candidate) about_to_run(*check.candidate);
      all.push_back(run_check(check, baseline_path || new_baseline, execution));
    }
  });
  const std::vector<gate::Change> changes =
      baseline_path ? compare_with_baseline(all, baseline) : std::vector<gate::Change>();
  if (baseline_path && std::ranges::none_of(changes, [](const gate::Change& change) {
        return change.before && change.after;
      })) {
    print_message(fmt::format("warning: no check is in baseline {}, so nothing is compared",
                              in_quotes(*baseline_path)));
  }

  if (new_baseline) new_baseline->write(baseline_text(all));
  if (junit) junit->write(report::report_junit(file.path, all));
  if (new_baseline) new_baseline->commit();
  if (junit) junit->commit();
  print_result(report_check(all, changes, style));
  return std::ranges::all_of(all, [](const gate::Checked& checked) { return checked.breaches.empty(); }) ? 0
                                                                                                         : 1;
}

}  // namespace

Command check_command() {
  return {"check",
          "Hold kernels and dumps to the limits in a TOML file",
          request::kCheck,
          {{"FILE", "A file of [[check]] entries"}},
          run_checks};
}

}  // namespace ulplab::cli
