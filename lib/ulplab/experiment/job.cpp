#include "ulplab/experiment/job.h"

#include <algorithm>
#include <fstream>

#include "ulplab/ascendc/operator.h"
#include "ulplab/host/cache.h"
#include "ulplab/base/error.h"
#include "ulplab/base/output_file.h"
#include "ulplab/experiment/code_id.h"
#include "ulplab/report/choose_report.h"
#include "ulplab/report/json.h"
#include "ulplab/report/result_row.h"
#include "ulplab/target/fingerprint.h"

namespace ulplab {
namespace {

namespace fs = std::filesystem;

// The file of an operator as the experiment would name it, whatever the working folder.
std::string from_folder(const std::string& file, const fs::path& folder) {
  const fs::path start = fs::absolute(folder / ".").lexically_normal();
  return fs::absolute(file).lexically_normal().lexically_relative(start).string();
}

void name_files_from(const fs::path& folder, Json& op) {
  const auto rename = [&](Json& file) {
    if (file.is_string() && !file.get<std::string>().empty()) file = from_folder(file, folder);
  };
  rename(op["file"]);
  rename(op["host"]);
  for (Json& finding : op["findings"]) rename(finding["file"]);
}

// Null for a compiled function.
Json content_of(const Candidate& candidate) {
  if (candidate.lowered) return *written_out(candidate).lines;
  if (!candidate.op) return nullptr;
  Json launch = json_identity(candidate).at("operator");
  name_files_from(candidate.options.folder, launch);
  return Json::array({candidate.op->fingerprint(), launch, candidate.options.launch.row.value_or(0),
                      candidate.options.launch.eps.value_or("")});
}

bool can_be_kept(const Job& job) {
  return !job.dump && std::ranges::none_of(job.candidates, &Candidate::is_on_host);
}

// An entry is two lines: the hash of its text, and the text. One that is missing or damaged is made again.
std::optional<Json> read_entry(const fs::path& path) {
  std::ifstream entry(path);
  std::string hash;
  std::string text;
  if (!std::getline(entry, hash) || !std::getline(entry, text) || hash != content_hash(text))
    return std::nullopt;
  return Json::parse(text);
}

Json report_row(const Result& result) {
  Json row = json_row(result);
  if (result.candidate.op) name_files_from(result.candidate.options.folder, row["operator"]);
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

Json dump_row(const Job& job, const Execution& execution) {
  CompareRequest request = *job.dump;
  request.coverage = job.coverage;
  Comparison comparison = compare(request, execution);
  // Without a model it is named for the file's path, which depends on where the experiment is.
  if (!request.kernel) comparison.result.candidate.kernel.source = job.got;
  Json row = report_row(comparison.result);
  row["got"] = job.got;
  row["model_mismatches"] = comparison.model_mismatches ? Json(*comparison.model_mismatches) : Json();
  return row;
}

Json compute(const Job& job, const Execution& execution) {
  Json rows = Json::array();
  if (job.dump) {
    rows.push_back(dump_row(job, execution));
  } else if (job.constraints) {
    const Choice choice = choose(job.kernel, job.options, *job.constraints, {execution.threads});
    std::vector<const Result*> results = results_in(choice);
    std::ranges::stable_sort(results, {},
                             [](const Result* result) { return result->candidate.cost->cycles; });
    for (const Result* result : results) rows.push_back(report_row(*result));
  } else {
    rows.push_back(report_row(measure(job.candidates.at(0), job.coverage, execution)));
  }
  return rows;
}

}  // namespace

std::string key_of(const Job& job) {
  const KernelOptions& options = job.options;
  const Coverage& coverage = job.constraints ? job.constraints->coverage : job.coverage;
  Json key = Json::array({code_id(), name_of(options.dtype), options.function.value_or(""), options.modes.ftz,
                          options.modes.saturate, options.tile, coverage.ranges,
                          coverage.sample ? Json(*coverage.sample) : Json(), coverage.exhaustive,
                          coverage.ignore_subnormals, coverage.at_bounds, coverage.profile,
                          coverage.standard ? name_of(*coverage.standard) : "", job.got});
  for (const Budget& budget : coverage.budgets) key.push_back({budget.metric, budget.limit});
  if (job.constraints) key.push_back({job.kernel, job.constraints->most_cycles.value_or(-1)});
  for (const DumpName& input : job.dump ? job.dump->inputs : std::vector<DumpName>())
    key.push_back(input.text());
  for (const Candidate& candidate : job.candidates)
    key.push_back({candidate.kernel.name(), candidate.kernel.function.text, content_of(candidate)});
  // The fingerprint has the target's dumps, and the listing its name, its marks and its buffer.
  if (options.target)
    key.push_back({fingerprint(*options.target), report_target(*options.target, {OutputFormat::csv})});
  const std::vector<uint8_t> bytes = Json::to_msgpack(key);
  return content_hash(std::string(bytes.begin(), bytes.end()));
}

JobRunner::JobRunner(std::function<void(const Candidate&)> before)
    : before_(std::move(before)), folder_(cache_folder("results")) {}

uint64_t JobRunner::work_left(const Job& job) const {
  std::error_code ignored;
  if (job.dump || job.constraints || (can_be_kept(job) && fs::exists(folder_ / job.key, ignored))) return 0;
  return work_of(job.candidates.at(0), job.coverage);
}

Json JobRunner::run(const Job& job, const Execution& execution) {
  const fs::path entry = can_be_kept(job) ? folder_ / job.key : fs::path();
  if (auto rows = entry.empty() ? std::nullopt : read_entry(entry)) {
    ++from_cache_;
    return *rows;
  }
  for (const Candidate& candidate : job.candidates) {
    if (before_) before_(candidate);
  }
  // Through text, so that a first run and a rerun see the same.
  const std::string text = compute(job, execution).dump(-1, ' ', false, Json::error_handler_t::replace);
  if (!entry.empty()) write_file(entry, content_hash(text) + "\n" + text);
  ++computed_;
  return Json::parse(text);
}

}  // namespace ulplab
