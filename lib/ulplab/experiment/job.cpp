#include "ulplab/experiment/job.h"

#include <fstream>
#include <utility>

#include "ulplab/base/output_file.h"
#include "ulplab/host/cache.h"
#include "ulplab/meter/values.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/report/json.h"
#include "ulplab/report/result_row.h"
#include "ulplab/request/options.h"
#include "ulplab/target/fingerprint.h"

namespace ulplab::experiment {
namespace {

namespace fs = std::filesystem;
using report::Json;

bool can_be_kept(const Job& job) {
  return !job.dump && std::ranges::all_of(job.candidates, [](const meter::Candidate& one) {
    return one.subject->identity().has_value();
  });
}

// An entry is two lines: the hash of its text, and the text. One that is missing or damaged is made again.
std::optional<Json> read_entry(const fs::path& path) {
  std::ifstream entry(path);
  std::string hash;
  std::string text;
  if (!std::getline(entry, hash) || !std::getline(entry, text) || hash != host::content_hash(text))
    return std::nullopt;
  return Json::parse(text);
}

Json report_row(const meter::Result& result) {
  Json row = report::json_row(result);
  // The screen calls the host's libm, which moves the later digits of a mean.
  for (const char* place : {"/ulp/mean", "/at_bounds/ulp/mean"}) {
    const Json::json_pointer mean(place);
    if (!row.contains(mean) || row[mean].is_null()) continue;
    const double value = row[mean];
    row[mean] = Json::parse(value < 1 ? fmt::format("{:.5f}", value) : fmt::format("{:.5e}", value));
  }
  if (!result.coverage.budgets.empty())
    row["over_budget"] =
        std::ranges::any_of(result.worst().over_budget, [](const auto& input) { return input.has_value(); });
  return row;
}

Json dump_row(const Job& job, const score::Execution& execution) {
  request::CompareRequest request = *job.dump;
  request.coverage = job.coverage;
  meter::Comparison comparison = compare(request, open_dumps(request), execution);
  // Without a model it is named for the file's path, which depends on where the experiment is.
  if (!request.kernel) comparison.result.candidate.kernel.source = job.got;
  Json row = report_row(comparison.result);
  row["got"] = job.got;
  row["model_mismatches"] = report::or_null(comparison.model_mismatches);
  return row;
}

Json compute(const Job& job, const score::Execution& execution) {
  Json rows = Json::array();
  if (job.dump) {
    rows.push_back(dump_row(job, execution));
  } else if (job.constraints) {
    const search::Choice choice = choose(job.kernel, job.options, *job.constraints, {execution.threads});
    std::vector<const meter::Result*> results = report::results_in(choice);
    std::ranges::stable_sort(results, {},
                             [](const meter::Result* result) { return result->candidate.cost()->cycles; });
    for (const meter::Result* result : results) rows.push_back(report_row(*result));
  } else {
    rows.push_back(report_row(measure(job.candidates.at(0), job.coverage, execution)));
  }
  return rows;
}

}  // namespace

std::string key_of(const Job& job) {
  const meter::KernelOptions& options = job.options;
  // A candidate keeps only the options that apply to it. The target enters by its figures, not its path.
  request::Request request =
      request::request_for(job.candidates.empty() ? options : job.candidates[0].options,
                           job.constraints ? job.constraints->coverage : job.coverage);
  request.targets.clear();
  request.allow = job.allow;
  if (job.constraints) request.max_cycles = job.constraints->most_cycles;
  Json key = Json::array({code_id(), job.constraints ? job.kernel : "", job.got, request.coverage.profile});
  for (const auto& [option, text] : values_in(request, request::Option::Changes::results))
    key.push_back({option->name, text});
  if (reads_values(request.coverage))
    key.push_back(listed_inputs(request.coverage, request.kernel).list_digest());
  for (const dump::DumpName& input : job.dump ? job.dump->files.inputs : std::vector<dump::DumpName>())
    key.push_back(input.text());
  for (const meter::Candidate& candidate : job.candidates)
    key.push_back({candidate.kernel.name(), candidate.kernel.function.text,
                   candidate.subject->identity().value_or("")});
  // The fingerprint leaves out the target's name and marks, which a report shows, so its listing enters too.
  if (options.target)
    key.push_back(
        {fingerprint(*options.target), report::report_target(*options.target, {render::OutputFormat::csv})});
  const std::vector<uint8_t> bytes = Json::to_msgpack(key);
  return host::content_hash(std::string(bytes.begin(), bytes.end()));
}

JobRunner::JobRunner(std::function<void(const meter::Candidate&)> before)
    : before_(std::move(before)), folder_(host::cache_folder("results")) {}

uint64_t JobRunner::work_left(const Job& job) const {
  std::error_code ignored;
  if (job.dump || job.constraints || (can_be_kept(job) && fs::exists(folder_ / job.key, ignored))) return 0;
  return work_of(job.candidates.at(0), job.coverage);
}

Json JobRunner::run(const Job& job, const score::Execution& execution) {
  const fs::path entry = can_be_kept(job) ? folder_ / job.key : fs::path();
  if (auto rows = entry.empty() ? std::nullopt : read_entry(entry)) {
    ++from_cache_;
    return *rows;
  }
  for (const meter::Candidate& candidate : job.candidates) {
    if (before_) before_(candidate);
  }
  // The rows pass through their text, so that a first run gives exactly what the cache will.
  const std::string text = compute(job, {execution.threads > 0 ? execution.threads : job.threads,
                                         execution.progress, execution.pace})
                               .dump(-1, ' ', false, Json::error_handler_t::replace);
  try {
    if (!entry.empty()) write_file(entry, host::content_hash(text) + "\n" + text);
  } catch (const Error& error) {
    if (job.options.warn && !std::exchange(warned_, true))
      job.options.warn(fmt::format("warning: results are not kept in the cache: {}", error.what()));
  }
  ++computed_;
  return Json::parse(text);
}

}  // namespace ulplab::experiment
