// The part of the experiment reader that turns a grid of kernels, dtypes, targets and ranges into jobs.

#include <algorithm>
#include <cmath>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/experiment/keys.h"
#include "ulplab/meter/rows.h"
#include "ulplab/lower/lower.h"
#include "ulplab/kernels/registry.h"

namespace ulplab {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostParts = 2000;

// As at_node(), but it lets through that the target cannot run the kernel.
template <class Read>
auto at_place(const toml::node& place, Read read) {
  try {
    return read();
  } catch (const Unsupported&) {
    throw;
  } catch (const Error& error) {
    fail_at(place, error.what());
  }
}

class Grid {
 public:
  Grid(const Keys& keys, const fs::path& file, const WarningSink& warn, Question& question)
      : keys_(keys),
        warn_(warn),
        question_(question),
        folder_(file.parent_path()),
        place_(fmt::format("{}:{}", printable(file.string()), keys.place().source().begin.line)),
        is_dump_(keys.has("input") || keys.has("got")),
        is_search_(keys.flag("search")) {}

  void expand() {
    if (is_dump_ ? !keys_.has("input") || !keys_.has("got") : !keys_.has("kernel"))
      fail_at(keys_.place(),
              "this names nothing to measure; give kernel = \"...\", or input and got for a dump");
    if (is_dump_) refuse_with("a dump", {"search", "against"});
    if (is_search_) refuse_with("a search", {"standard"});
    if (is_search_ && keys_.has("at_bounds") && !keys_.flag("at_bounds"))
      fail_at(keys_.place("at_bounds"), "a search always judges at bounds; leave at_bounds out");
    const auto names_operator = [&](const char* key) {
      return std::ranges::any_of(keys_.list(key),
                                 [&](const std::string& kernel) { return is_operator(kernel, folder_); });
    };
    if (keys_.launches() && !names_operator("kernel") && !names_operator("against"))
      fail_at(keys_.place(), "this has keys that launch an Ascend C operator, and names none");
    const Coverage coverage = read_coverage();
    const std::vector<KernelOptions> all_options = read_builds();
    for (const std::string& kernel :
         keys_.has("kernel") ? keys_.list("kernel") : std::vector<std::string>{""}) {
      std::string refusal;
      bool runs = false;
      for (const KernelOptions& options : all_options) {
        try {
          add_variants({kernel, options, coverage}, options.target == all_options[0].target);
          runs = true;
        } catch (const Unsupported& error) {
          refusal = error.what();
          question_.left_out.push_back(fmt::format("{} in {}: {}", kernel, name_of(options.dtype), refusal));
        }
      }
      if (!runs) fail_at(keys_.place("kernel", kernel), refusal);
    }
  }

 private:
  void refuse_with(std::string_view what, std::initializer_list<const char*> names) const {
    for (const char* key : names) {
      if (keys_.has(key) && keys_.place(key).value<bool>() != false)
        fail_at(keys_.place(key),
                fmt::format("{} does not apply to {}; give it only where it does", key, what));
    }
  }

  // As on the command line, commas may stand between names.
  std::vector<std::string> names(std::string_view key, std::string_view fallback) const {
    if (!keys_.has(key)) return {std::string(fallback)};
    std::vector<std::string> all;
    for (const std::string& item : keys_.list(key)) {
      std::error_code ignored;
      for (std::string& name :
           fs::is_regular_file(folder_ / item, ignored) ? std::vector{item} : split(item, ","))
        all.push_back(std::move(name));
    }
    return all;
  }

  Coverage read_coverage() const {
    Coverage coverage{{},
                      {},
                      keys_.flag("exhaustive"),
                      keys_.flag("ignore_subnormals"),
                      !is_dump_ && (keys_.flag("at_bounds") || is_search_)};
    if (keys_.has("sample")) coverage.sample = as_integer(keys_.place("sample"), "sample", 0, kMostInputs);
    if (keys_.is_outside("sample", "got") ||
        (coverage.exhaustive && keys_.is_outside("sample", "exhaustive")))
      coverage.sample.reset();
    if (keys_.is_outside("exhaustive", "sample")) coverage.exhaustive = false;
    if (is_dump_ && coverage.sample) refuse_with("a dump", {"sample"});
    if (const auto standard = keys_.text("standard"))
      coverage.standard = at_node(keys_.place("standard"), [&] { return parse_standard(*standard); });
    const auto along_x = [](const std::string& plot) { return plot.ends_with(" against x"); };
    coverage.profile = !is_dump_ && !is_search_ && std::ranges::any_of(question_.plots, along_x);
    return coverage;
  }

  std::vector<KernelOptions> read_builds() const {
    std::vector<std::shared_ptr<const Target>> targets;
    for (const std::string& name : names("target", kDefaultTarget))
      targets.push_back(std::make_shared<Target>(
          at_node(keys_.place("target", name), [&] { return load_target(name, folder_); })));
    const auto function = keys_.text("function");
    if (function && !is_row_function(*function))
      at_node(keys_.place("function"), [&] { return parse_expression(*function); });
    const int64_t tile =
        keys_.has("tile") ? as_integer(keys_.place("tile"), "tile", 1, kLargestTile) : kDefaultTile;
    std::vector<KernelOptions> all_options;
    for (const std::string& name : names("dtype", "fp32")) {
      const Type dtype = at_node(keys_.place("dtype", name), [&] { return parse_dtype(name); });
      for (const auto& target : targets)
        all_options.push_back({dtype,
                          target,
                          function,
                          {keys_.flag("ftz"), keys_.flag("saturate")},
                          tile,
                          folder_,
                          keys_.launch(),
                          !keys_.has("dtype"),
                          !keys_.has("target"),
                          true,
                          warn_});
    }
    return all_options;
  }

  // The list is taken as many at a time as there are inputs.
  std::vector<std::vector<std::string>> ranges_for(Type dtype, size_t arity) const {
    const std::vector<std::string> all = keys_.list("range");
    if (all.empty()) return {{}};
    if (all.size() % arity != 0)
      fail_at(keys_.place("range"),
              R"(a kernel with two inputs needs a range for each, as in ["1:2", "1:2"])");
    std::vector<std::vector<std::string>> sets;
    for (size_t i = 0; i < all.size(); ++i) {
      at_place(keys_.place("range", all[i]), [&] { return parse_range(dtype, all[i]); });
      if (i % arity == 0) sets.emplace_back();
      sets.back().push_back(all[i]);
    }
    return sets;
  }

  void add_variants(Job job, bool first_target) {
    if (is_dump_) return add_dump(std::move(job));
    if (is_search_) return add_search(std::move(job));
    for (Candidate& candidate :
         at_place(keys_.place("kernel", job.kernel), [&] { return prepare(job.kernel, job.options); })) {
      // A compiled function is the same on every target.
      if (!candidate.options.target && !first_target) continue;
      // An operator may have its own dtype, target, function and tile, and its baseline takes them too.
      if (candidate.op) {
        job.options = candidate.options;
        job.options.dtype_is_default = job.options.target_is_default = false;
      }
      job.candidates = {std::move(candidate)};
      for (const auto& ranges : ranges_for(job.options.dtype, job.candidates[0].arity)) {
        job.coverage.ranges = ranges;
        at_place(keys_.place(), [&] { return work_of(job.candidates[0], job.coverage); });
        add(job);
      }
    }
  }

  void add_search(Job job) {
    Constraints constraints{job.coverage};
    for (const Condition& condition : question_.want) {
      if (const auto budget = condition.budget()) constraints.coverage.budgets.push_back(*budget);
      if (condition.field == "cycles" && condition.relation == "<=")
        constraints.most_cycles = static_cast<int64_t>(std::clamp(*condition.number, 0.0, 1e12));
    }
    if (constraints.coverage.budgets.empty() && !constraints.most_cycles)
      fail_at(keys_.place("search"),
              "a search needs a budget: a want of max_ulp, max_rel, max_abs or cycles, with <=");
    // A built-in's open parameters may allow what its defaults do not.
    const Recipe* recipe = find_named(recipes(), split(job.kernel, ":")[0]);
    if (recipe == nullptr)
      job.candidates =
          at_place(keys_.place("kernel", job.kernel), [&] { return prepare(job.kernel, job.options); });
    for (const auto& ranges :
         ranges_for(job.options.dtype, recipe != nullptr ? recipe->arity : job.candidates[0].arity)) {
      job.coverage.ranges = constraints.coverage.ranges = ranges;
      at_place(keys_.place("kernel", job.kernel), [&] { check_search(job.kernel, job.options, constraints); });
      job.constraints = constraints;
      add(job);
    }
  }

  void add_dump(Job job) {
    if (job.kernel.empty() && !job.options.function)
      fail_at(keys_.place(), "a dump needs function = \"...\", or the kernel that the device ran");
    job.got = *keys_.text("got");
    CompareRequest request{{}, parse_dump_name(job.got, folder_), {}, {}, job.options};
    for (const std::string& input : keys_.list("input"))
      request.inputs.push_back(parse_dump_name(input, folder_));
    if (keys_.has("dtype")) request.dtype = job.options.dtype;
    job.options.dtype = at_place(keys_.place("got"), [&] { return open_dumps(request).dtype(); });
    if (job.kernel.empty()) {
      job.options.target = nullptr;
    } else {
      request.kernel = job.kernel;
      job.candidates = {at_place(keys_.place("kernel", job.kernel), [&] {
        return prepare_for_dumps(job.kernel, job.options, request.inputs.size());
      })};
    }
    for (const auto& ranges : ranges_for(job.options.dtype, request.inputs.size())) {
      request.coverage = job.coverage;
      request.coverage.ranges = ranges;
      // Only reading it through finds a bad value.
      at_place(keys_.place("got"), [&] { return compare(request).elements; });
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
      Job baseline{*kernel, job.options, job.coverage};
      at_place(keys_.place("against"), [&] {
        baseline.candidates = prepare(*kernel, job.options);
        if (baseline.candidates.size() > 1)
          fail("against names {} kernels; give one", baseline.candidates.size());
        work_of(baseline.candidates[0], job.coverage);
      });
      against = add_once({std::move(baseline), place_, true});
    }
    add_once({job, place_, false, against});
  }

  const Keys& keys_;
  const WarningSink& warn_;
  Question& question_;
  fs::path folder_;
  std::string place_;
  bool is_dump_;
  bool is_search_;
};

}  // namespace

void add_parts(const Keys& keys, const fs::path& file, const WarningSink& warn, Question& question) {
  Grid(keys, file, warn, question).expand();
}

}  // namespace ulplab
