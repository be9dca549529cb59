#include <map>
#include <set>

#include "cli/options.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/experiment/pages.h"
#include "ulplab/experiment/report_folder.h"
#include "ulplab/report/json.h"

namespace ulplab::cli {
namespace {

std::vector<Experiment> read_all(const std::vector<std::string>& files, const WarningSink& warn) {
  std::vector<Experiment> experiments;
  std::map<std::string, std::string> file_by_name;
  for (const std::string& file : files) {
    Experiment experiment = read_experiment(file, warn);
    const auto [first, fresh] = file_by_name.emplace(experiment.name, file);
    if (!fresh && !same_file(first->second, file))
      fail("{} and {} would have reports of the same name; rename one", in_quotes(first->second),
           in_quotes(file));
    if (fresh) experiments.push_back(std::move(experiment));
  }
  return experiments;
}

// Also prints the kernels' warnings.
uint64_t work_left(const std::vector<Experiment>& experiments, const JobRunner& runner, const WarningSink& warn) {
  uint64_t total = 0;
  std::set<std::string> seen;
  for (const Experiment& experiment : experiments) {
    for (const Question& question : experiment.questions) {
      for (const Question::Part& part : question.parts) {
        if (seen.insert(part.job.key).second) total += runner.work_left(part.job);
        for (const Candidate& candidate : part.job.candidates) tell_warnings(candidate, warn);
      }
    }
  }
  return total;
}

int run_report(const Arguments& arguments) {
  const Style style = style_of(arguments);
  threads_of(arguments);
  const WarningSink warn = new_teller();
  const std::vector<Experiment> experiments = read_all(arguments.values("FILE"), warn);
  JobRunner runner(about_to_run);
  const std::filesystem::path out = arguments.value("--out").value_or("reports");
  ReportFolder folder(out, experiments);
  Json reports = Json::array();
  with_progress(arguments, work_left(experiments, runner, warn), [&](const Execution& execution) {
    for (const Experiment& experiment : experiments)
      reports.push_back(run_experiment(experiment, runner, execution));
  });
  for (const std::string& warning : folder.write(reports)) print_message("warning: " + warning);
  print_result(report_summary(reports, style));
  print_message(fmt::format("wrote {} ({} computed, {} from the cache)",
                            printable((out / "index.html").string()), runner.computed(),
                            runner.from_cache()));
  return 0;
}

}  // namespace

Command report_command() {
  return {"report",
          "Turn experiment files into tables, plots and answers",
          {{"FILE", "", "A TOML file of [[question]] entries", Option::Takes::several},
           {"--out", "DIR", "The folder to write to (default reports)"},
           {"--threads", "N", "Threads to sweep with (default: every core)"},
           format_option()},
          run_report};
}

}  // namespace ulplab::cli
