#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/output_file.h"
#include "ulplab/commands/commands.h"
#include "ulplab/dump/dump_name.h"
#include "ulplab/gate/tolerance.h"
#include "ulplab/report/check_report.h"
#include "ulplab/request/prepare.h"

namespace ulplab::commands {
namespace {

// Opened before the sweeps, so that a path that cannot be written does not wait for them.
std::unique_ptr<OutputFile> open_output(const std::string& check_file, const request::Request& request,
                                        const char* option, std::initializer_list<const char*> others) {
  const auto path = request.text(option);
  if (!path) return nullptr;
  const auto spare = [&](const std::string& other, const char* what) {
    if (dump::same_file(*path, other))
      fail("{} {} would overwrite {}; name another file", option_text(option), in_quotes(*path), what);
  };
  spare(check_file, "the check file");
  for (const char* other : others) spare(request.text(other).value_or(""), "the baseline");
  return std::make_unique<OutputFile>(*path);
}

}  // namespace

CheckRun run_checks(const std::string& path, const request::Request& request, const FrontEnd& front_end) {
  const auto new_baseline = open_output(path, request, "update_baseline", {});
  const auto junit = open_output(path, request, "junit", {"baseline", "update_baseline"});
  if (request.has("tolerance") && !request.has("baseline"))
    fail("{} is how far a figure may rise above a baseline, so it needs {}", option_text("tolerance"),
         option_text("baseline"));
  [[maybe_unused]] const gate::Tolerance checked_early(request.texts("tolerance"));
  // The options that a message can name from here on are the file's keys.
  const SpellingScope spelling(Spelling::keys);
  const gate::CheckFile file = gate::read_check_file(path, request.kernel.warn);
  CheckRun run;
  if (file.format) run.format = render::parse_output_format(*file.format);
  const auto baseline_path = request.text("baseline");
  const std::vector<gate::Record> baseline =
      baseline_path ? gate::read_baseline(*baseline_path) : std::vector<gate::Record>();
  for (const gate::Check& check : file.checks) {
    if (!check.candidate) continue;
    request::give_warnings(*check.candidate);
    request.advise_on(*check.candidate);
  }

  uint64_t total = 0;
  for (const gate::Check& check : file.checks) total += check.work;
  std::vector<gate::Checked> all;
  front_end.with_progress(total, [&](const score::Execution& execution) {
    for (const gate::Check& check : file.checks) {
      if (check.candidate) front_end.before_running(*check.candidate);
      all.push_back(run_check(check, baseline_path || new_baseline, execution));
    }
  });
  std::vector<gate::Change> changes = baseline_path
                                          ? compare_with_baseline(all, baseline, request.texts("tolerance"))
                                          : std::vector<gate::Change>();
  if (baseline_path &&
      std::ranges::none_of(changes, [](const gate::Change& change) { return change.before && change.after; }))
    request.kernel.warn(fmt::format("warning: no check is in baseline {}, so nothing is compared",
                                    in_quotes(*baseline_path)));

  if (new_baseline) new_baseline->write(baseline_text(all));
  if (junit) junit->write(report::report_junit(file.path, all));
  if (new_baseline) new_baseline->commit();
  if (junit) junit->commit();
  for (const gate::Checked& checked : all) {
    if (new_baseline && !checked.breaches.empty())
      request.kernel.warn(fmt::format("warning: the new baseline records a failing check, {}: {}",
                                      printable(report::check_title(checked)),
                                      printable(report::reason_text(checked))));
  }
  run.passed = std::ranges::all_of(all, [](const gate::Checked& one) { return one.breaches.empty(); });
  run.report = [checked = std::move(all), changed = std::move(changes)](const report::Style& style) {
    const SpellingScope as_keys(Spelling::keys);
    return report_check(checked, changed, style);
  };
  return run;
}

}  // namespace ulplab::commands
