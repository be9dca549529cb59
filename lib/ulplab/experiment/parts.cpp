// The part of the experiment reader that turns a grid of kernels, dtypes, targets and ranges into jobs.

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/experiment/experiment.h"
#include "ulplab/kernels/registry.h"
#include "ulplab/lower/lower.h"
#include "ulplab/meter/values.h"
#include "ulplab/request/keys.h"
#include "ulplab/request/prepare.h"

namespace ulplab::experiment {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostParts = 2000;

// Like at_node(), but Unsupported passes through unchanged.
template <class Read>
auto at_place(const toml::node& place, Read read) {
  try {
    return read();
  } catch (const lower::Unsupported&) {
    throw;
  } catch (const Error& error) {
    fail_at(place, error.what());
  }
}

class PartGrid {
 public:
  PartGrid(const request::Keys& keys, const fs::path& file, const WarningSink& warn, Question& question)
      : keys_(keys),

        question_(question),
        request_(keys.request({.kernel = {.target = {},
                                          .folder = file.parent_path(),
                                          .names_from_folder = true,
                                          .warn = warn}})),
        place_(fmt::format("{}:{}", printable(file.string()), keys.place().source().begin.line)),
        is_dump_(keys.is_dump()),
        is_search_(keys.flag("search")) {}

  void expand() {
    if (is_dump_) refuse_with("a dump", {"search", "against"});
    if (is_search_) refuse_with("a search", {"standard"});
    if (is_search_ && keys_.has("at_bounds") && !keys_.flag("at_bounds"))
      fail_at(keys_.place("at_bounds"), "a search always judges at bounds; leave at_bounds out");
    if (const auto function = request_.kernel.function)
      at_node(keys_.place("function"), [&] { return exact::parse_expression(*function); });
    const meter::Coverage coverage = read_coverage();
    const std::vector<meter::KernelOptions> all_options = variants();
    for (const std::string& kernel : keys_.kernels()) {
      std::string refusal;
      bool runs = false;
      for (const meter::KernelOptions& options : all_options) {
        try {
          add_variants({.kernel = kernel,
                        .options = options,
                        .coverage = coverage,
                        .threads = request_.threads,
                        .allow = request_.allow},
                       options.target == all_options[0].target);
          runs = true;
        } catch (const lower::Unsupported& error) {
          refusal = error.what();
          question_.left_out.push_back(fmt::format("{} in {}: {}", kernel, options.types_text(), refusal));
        }
      }
      if (!runs) fail_at(keys_.place("kernel", kernel), refusal);
    }
  }

 private:
  // The options for each length of a row, dtype and target.
  std::vector<meter::KernelOptions> variants() const {
    if (!keys_.has("row")) return request_.variants();
    std::vector<meter::KernelOptions> all;
    for (const std::string& length : keys_.texts_of(*find_named(request::option_table(), "row"))) {
      request::Request request = request_;
      request.kernel.launch.row = std::stoll(length);
      std::ranges::copy(request.variants(), std::back_inserter(all));
    }
    return all;
  }

  void refuse_with(std::string_view what, std::initializer_list<const char*> names) const {
    for (const char* key : names) {
      if (keys_.has(key) && keys_.place(key).value<bool>() != false)
        fail_at(keys_.place(key),
                fmt::format("{} does not apply to {}; give it only where it does", key, what));
    }
  }

  meter::Coverage read_coverage() const {
    meter::Coverage coverage = request_.coverage;
    coverage.at_bounds = !is_dump_ && (coverage.at_bounds || is_search_);
    // Of two keys that contradict each other, the inner one wins.
    if (keys_.is_outside("sample", "got") ||
        (coverage.exhaustive && keys_.is_outside("sample", "exhaustive")))
      coverage.sample.reset();
    if (keys_.is_outside("exhaustive", "sample")) coverage.exhaustive = false;
    if (keys_.is_outside("exhaustive", "values")) coverage.exhaustive = false;
    if (keys_.is_outside("values", "got") ||
        (coverage.exhaustive && keys_.is_outside("values", "exhaustive")))
      coverage.values.clear();
    if (is_dump_ && coverage.sample) refuse_with("a dump", {"sample"});
    if (is_dump_ && !coverage.values.empty()) refuse_with("a dump", {"values"});
    const auto along_x = [](const std::string& plot) { return plot.ends_with(" against x"); };
    coverage.profile = !is_dump_ && !is_search_ && std::ranges::any_of(question_.plots, along_x);
    return coverage;
  }

  // Cuts a key's list into sets, each with one item for each input.
  std::vector<Words> sets_of(const char* key, const Words& all, size_t arity, std::string_view needs) const {
    if (all.empty()) return {{}};
    if (all.size() % arity != 0)
      fail_at(keys_.place(key),
              fmt::format("a kernel with {} needs {}", meter::arity_text(static_cast<int>(arity)), needs));
    std::vector<Words> sets;
    for (size_t i = 0; i < all.size(); ++i) {
      if (i % arity == 0) sets.emplace_back();
      sets.back().push_back(all[i]);
    }
    return sets;
  }

  // The coverage of each set of ranges with each set of values.
  std::vector<meter::Coverage> coverages_for(Type dtype, size_t arity) const {
    const meter::Coverage whole = read_coverage();
    const auto range_sets =
        sets_of("range", whole.ranges, arity, R"(a range for each, as in ["1:2", "1:2"])");
    for (const std::string& range : whole.ranges)
      at_place(keys_.place("range", range), [&] { return score::parse_range(dtype, range); });
    std::vector<meter::Coverage> all;
    for (const Words& values :
         sets_of("values", whole.values, arity, R"(values for each, as in ["x.npy", "y.npy"])")) {
      for (const Words& ranges : range_sets) {
        meter::Coverage& coverage = all.emplace_back(whole);
        coverage.ranges = ranges;
        coverage.values = values;
        // A file is scored whole. The sample may be meant for draws in the same list, or for other questions.
        if (reads_values(coverage) && (values != whole.values || keys_.is_outside("sample", "values")))
          coverage.sample.reset();
      }
    }
    return all;
  }

  void add_variants(Job job, bool first_target) {
    if (is_dump_) return add_dump(std::move(job));
    if (is_search_) return add_search(std::move(job));
    for (meter::Candidate& candidate : at_place(keys_.place("kernel", job.kernel),
                                                [&] { return request::prepare(job.kernel, job.options); })) {
      // A compiled function is the same on every target.
      if (!candidate.is_simulated() && !first_target) continue;
      // An operator may have its own dtype, target, function and tile, and its baseline takes them too.
      if (candidate.subject->description().launch) job.options = candidate.options;
      job.candidates = {std::move(candidate)};
      for (const meter::Coverage& coverage : coverages_for(job.options.dtype, job.candidates[0].arity)) {
        job.coverage = coverage;
        at_place(keys_.place(), [&] { return work_of(job.candidates[0], job.coverage); });
        add(job);
      }
    }
  }

  void add_search(Job job) {
    search::Constraints constraints = search::constraints_of(request_);
    std::vector<score::Budget> budgets;
    for (const Condition& condition : question_.want) {
      if (const auto budget = condition.budget()) budgets.push_back(*budget);
      if (condition.field == "cycles" && condition.relation == "<=")
        constraints.most_cycles = static_cast<int64_t>(std::clamp(*condition.number, 0.0, 1e12));
    }
    if (budgets.empty() && !constraints.most_cycles)
      fail_at(keys_.place("search"),
              "a search needs a budget: a want of max_ulp, max_rel, max_abs or cycles, with <=");
    // A built-in's open parameters may allow what its defaults do not.
    const kernels::Recipe* recipe = find_named(kernels::built_ins(), split(job.kernel, ":")[0]);
    if (recipe == nullptr)
      job.candidates = at_place(keys_.place("kernel", job.kernel),
                                [&] { return request::prepare(job.kernel, job.options); });
    for (const meter::Coverage& coverage :
         coverages_for(job.options.dtype, recipe != nullptr ? recipe->arity : job.candidates[0].arity)) {
      job.coverage = constraints.coverage = coverage;
      constraints.coverage.budgets = budgets;
      at_place(keys_.place("kernel", job.kernel),
               [&] { check_search(job.kernel, job.options, constraints); });
      job.constraints = constraints;
      add(job);
    }
  }

  void add_dump(Job job) {
    job.got = *keys_.text("got");
    request::CompareRequest request = keys_.dump(job.kernel, job.options, job.coverage);
    const dump::DumpSet files = at_place(keys_.place("got"), [&] { return open_dumps(request); });
    job.options.dtype = files.dtype();
    job.options.default_row = files.last_dimension();
    if (job.kernel.empty()) {
      job.options.target = nullptr;
    } else {
      job.candidates = {at_place(keys_.place("kernel", job.kernel), [&] {
        return request::prepare_for_dumps(job.kernel, job.options, job.options.dtype,
                                          request.files.inputs.size());
      })};
    }
    for (const meter::Coverage& coverage : coverages_for(job.options.dtype, request.files.inputs.size())) {
      request.coverage.ranges = coverage.ranges;
      // The dump is scored once now, since only a whole reading finds a bad value in it.
      at_place(keys_.place("got"), [&] { return compare(request, open_dumps(request)).elements; });
      job.coverage = request.coverage;
      job.dump = request;
      add(job);
    }
  }

  size_t add_once(Question::Part part) {
    std::vector<Question::Part>& parts = question_.parts;
    part.job.key = key_of(part.job);
    const auto same = std::ranges::find_if(parts, [&](const Question::Part& other) {
      return other.job.key == part.job.key && other.baseline == part.baseline &&
             other.against == part.against;
    });
    if (same != parts.end()) return same - parts.begin();
    if (parts.size() == kMostParts)
      fail_at(keys_.place(), fmt::format("a question may name {} results at most; split it", kMostParts));
    parts.push_back(std::move(part));
    return parts.size() - 1;
  }

  void add(const Job& job) {
    std::optional<size_t> against;
    if (const auto kernel = keys_.text("against")) {
      Job baseline{
          .kernel = *kernel, .options = job.options, .coverage = job.coverage, .threads = job.threads};
      at_place(keys_.place("against"), [&] {
        baseline.candidates = request::prepare(*kernel, job.options);
        if (baseline.candidates.size() > 1)
          fail("against names {} kernels; give one", baseline.candidates.size());
        work_of(baseline.candidates[0], job.coverage);
      });
      against = add_once({std::move(baseline), place_, true});
    }
    add_once({job, place_, false, against});
  }

  const request::Keys& keys_;

  Question& question_;
  request::Request request_;
  std::string place_;
  bool is_dump_;
  bool is_search_;
};

}  // namespace

void add_parts(const request::Keys& keys, const fs::path& file, const WarningSink& warn, Question& question) {
  PartGrid(keys, file, warn, question).expand();
}

}  // namespace ulplab::experiment
