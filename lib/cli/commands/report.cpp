#include <map>
#include <set>

#include "cli/command.h"
#include "cli/terminal.h"
#include "ulplab/base/error.h"
#include "ulplab/experiment/pages.h"
#include "ulplab/experiment/report_folder.h"
#include "ulplab/report/json.h"
#include "ulplab/request/prepare.h"

namespace ulplab::cli {
namespace {

std::vector<experiment::Experiment> read_all(const std::vector<std::string>& files, const WarningSink& warn) {
  std::vector<experiment::Experiment> experiments;
  std::map<std::string, std::string> file_by_name;
  for (const std::string& file : files) {
    experiment::Experiment experiment = experiment::read_experiment(file, warn);
    const auto [first, fresh] = file_by_name.emplace(experiment.name, file);
    if (!fresh && !dump::same_file(first->second, file))
      fail("{} and {} would have reports of the same name; rename one", in_quotes(first->second),
           in_quotes(file));
    if (fresh) experiments.push_back(std::move(experiment));
  }
  return experiments;
}

// Also prints the kernels' warnings.
uint64_t work_left(const std::vector<experiment::Experiment>& experiments,
                   const experiment::JobRunner& runner) {
  uint64_t total = 0;
  std::set<std::string> seen;
  for (const experiment::Experiment& experiment : experiments) {
    for (const experiment::Question& question : experiment.questions) {
      for (const experiment::Question::Part& part : question.parts) {
        if (seen.insert(part.job.key).second) total += runner.work_left(part.job);
        std::ranges::for_each(part.job.candidates, request::give_warnings);
      }
    }
  }
  return total;
}

int run_report(const Arguments& arguments) {
  // The options that a message can name from here on are the files' keys.
  const SpellingScope spelling(Spelling::keys);
  const std::vector<experiment::Experiment> experiments =
      read_all(arguments.given.at("FILE"), arguments.request.kernel.warn);
  experiment::JobRunner runner(about_to_run);
  const std::filesystem::path out = arguments.request.text("out").value_or("reports");
  experiment::ReportFolder folder(out, experiments);
  report::Json reports = report::Json::array();
  arguments.with_progress(work_left(experiments, runner), [&](const score::Execution& execution) {
    for (const experiment::Experiment& experiment : experiments)
      reports.push_back(run_experiment(experiment, runner, execution));
  });
  print_warnings(folder.write(reports));
  print_result(experiment::report_summary(reports, arguments.style));
  print_message(fmt::format("wrote {} ({} computed, {} from the cache)",
                            printable((out / "index.html").string()), runner.computed(),
                            runner.from_cache()));
  return 0;
}

}  // namespace

Command report_command() {
  return {"report",
          "Turn experiment files into tables, plots and answers",
          request::kReport,
          {{"FILE", "A TOML file of [[question]] entries", true}},
          run_report};
}

}  // namespace ulplab::cli
