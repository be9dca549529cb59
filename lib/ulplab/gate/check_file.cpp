#include "ulplab/gate/check_file.h"

#include "ulplab/base/file.h"
#include "ulplab/gate/tolerance.h"
#include "ulplab/meter/measure.h"
#include "ulplab/request/keys.h"
#include "ulplab/request/prepare.h"

namespace ulplab::gate {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{1024} * 1024;
constexpr size_t kMostChecks = 10000;

std::string label_of(const std::string& typed, const kernels::Kernel& kernel) {
  kernels::Kernel shown{kernel.source, {}, {}, {}};
  for (const std::string& piece :
       split(trim(typed).substr(std::min(kernel.source.size() + 1, trim(typed).size())), ",")) {
    const std::string name = split(piece, "=")[0];
    if (!kernel.parameter(name).empty()) shown.parameters.emplace_back(name, kernel.parameter(name));
  }
  return shown.name();
}

void check_output_range(const request::Keys& entry, const meter::Coverage& coverage, Type dtype) {
  if (coverage.output_range)
    at_node(entry.place("output_range"), [&] { score::parse_range(dtype, *coverage.output_range); });
}

void add_kernel(const request::Keys& entry, Check check, const std::string& kernel,
                const meter::KernelOptions& options, std::vector<Check>& checks) {
  const meter::Coverage& coverage = check.request.coverage;
  for (meter::Candidate& candidate :
       at_node(entry.place("kernel"), [&] { return request::prepare(kernel, options); })) {
    if (check.request.max_cycles && !candidate.cost())
      fail_at(entry.place("max_cycles"), "a compiled function has no cycles to check");
    at_node(entry.place(), [&] {
      check.work = work_of(candidate, coverage);
      const score::Scoring scoring = candidate.scoring(coverage);
      if (check.request.monotonic && scoring.result_type() == Type::boolean)
        fail("a bool does not rise or fall with its function, so it takes no monotonic");
      if (check.request.monotonic &&
          !score::MonotonicWatcher::make(scoring, inputs_for(candidate, coverage).axes())) {
        fail(
            "monotonic needs a function of one input that only rises or only falls, and here {} is not one; "
            "narrow the range",
            in_quotes(candidate.kernel.function.text));
      }
    });
    check_output_range(entry, coverage, candidate.options.result_type());
    check.label = label_of(kernel, candidate.kernel);
    check.candidate = std::move(candidate);
    checks.push_back(check);
  }
}

void add_dump(const request::Keys& entry, Check check, const std::string& kernel,
              const meter::KernelOptions& options, std::vector<Check>& checks) {
  for (const char* key : {"max_cycles", "sample", "values", "monotonic"}) {
    if (entry.has(key) && entry.place(key).value_exact<bool>() != false)
      fail_at(entry.place(key), fmt::format("{} does not apply to a dump", key));
  }
  check.label = entry.text("got").value();
  check.dump = entry.dump(kernel, options, check.request.coverage);
  const auto dumps = at_node(entry.place(), [&] { return open_dumps(*check.dump); });
  check.work = dumps.size().value_or(0);
  check_output_range(entry, check.request.coverage, dumps.out_dtype());
  checks.push_back(std::move(check));
}

void read_entry(const request::Keys& entry, const WarningSink& warn, CheckFile& file) {
  const auto add = entry.is_dump() ? add_dump : add_kernel;
  request::Request request =
      entry.request({.kernel = {.target = {}, .folder = file.path.parent_path(), .warn = warn},
                     .coverage = {.at_bounds = true}});
  request.coverage.survey = request.monotonic;
  if (request.coverage.budgets.empty() && !request.max_cycles && !request.monotonic &&
      !request.coverage.standard && !request.coverage.output_range && !request.max_mismatches) {
    fail_at(
        entry.place(),
        "this entry checks nothing; give it max_ulp, max_rel, max_abs, max_cycles, standard, output_range, "
        "max_mismatches or monotonic = true");
  }
  if (request.max_mismatches && !(entry.is_dump() && entry.has("kernel")))
    fail_at(entry.place("max_mismatches"),
            "max_mismatches compares a dump with its kernel's simulation, so it needs input, got and kernel");
  at_node(entry.place("tolerance"), [&] { return Tolerance(request.texts("tolerance")); });
  if (!file.format) file.format = request.text("format");
  const Check check{entry.text("name").value_or(""),
                    fmt::format("{}:{}", file.path.string(), entry.place().source().begin.line), "", request};
  for (const std::string& kernel : entry.kernels()) {
    at_node(entry.place("kernel"), [&] { request.check_launch({kernel}); });
    for (const meter::KernelOptions& options : request.variants()) {
      add(entry, check, kernel, options, file.checks);
      if (file.checks.size() > kMostChecks)
        fail_at(entry.place(), fmt::format("the file makes more than {} checks", kMostChecks));
    }
  }
}

}  // namespace

CheckFile read_check_file(const fs::path& path, const WarningSink& warn) {
  const toml::table top = parse_toml(read_text_file(path, "check file", kLargestFile), path.string());
  check_keys(top, "key", {"schema", "check"});
  const toml::node* entries = top.get("check");
  if (entries != nullptr && !entries->is_array())
    fail_at(*entries, "each entry starts with [[check]], in double brackets");
  if (entries == nullptr || entries->as_array()->empty())
    fail("{} checks nothing; add an entry that starts with [[check]]", in_quotes(path.string()));
  CheckFile file{path};
  for (const toml::node& entry : *entries->as_array())
    read_entry(request::Keys(as_table(entry, "check"), request::kCheckFile, {"name"}), warn, file);
  return file;
}

}  // namespace ulplab::gate
