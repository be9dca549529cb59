#include "ulplab/meter/compare.h"

#include <algorithm>

#include "ulplab/base/error.h"
#include "ulplab/base/text.h"
#include "ulplab/meter/dump_stream.h"
#include "ulplab/request/operator_candidate.h"
#include "ulplab/score/seen_inputs.h"
#include "ulplab/score/within_budget.h"
#include "ulplab/number/float_environment.h"

namespace ulplab {
namespace {

constexpr uint64_t kShortDump = 4 * kChunkInputs;

void check_arity(std::string_view what, size_t arity, size_t files) {
  if (arity == files) return;
  fail("{} has {}", what,
       arity == 2 ? "two inputs, so give two input files, or two columns as in FILE:1 FILE:2"
                  : "one input, so give one input file");
}

Candidate candidate_for(const CompareRequest& request, Type dtype) {
  KernelOptions options = request.options;
  options.dtype = dtype;
  options.dtype_is_default = false;
  if (request.kernel) return prepare_for_dumps(*request.kernel, options, request.inputs.size());
  if (!options.function) {
    fail("say what {} should hold with --function, as in --function sinh, or with --kernel",
         in_quotes(request.got.text()));
  }
  const Expression function = parse_expression(*options.function);
  check_arity("function " + in_quotes(function.text), function.arity, request.inputs.size());
  return {{request.got.text(), {}, {}, function}, {dtype, nullptr, options.function}, function.arity};
}

std::vector<Axis> axes_for(const Candidate& candidate, const Coverage& coverage) {
  if (coverage.sample) fail("a dump is scored whole, and takes no sample");
  if (!coverage.ranges.empty() && std::ssize(coverage.ranges) != candidate.arity)
    fail("give a range once for each of the dump's input files, or not at all");
  return parse_axes(candidate.options.dtype, candidate.arity, coverage.ranges);
}

// Then the scorer can follow f with a polynomial.
bool is_consecutive(const Chunk& chunk) {
  return chunk.y.empty() && chunk.x.front() / kChunkInputs == chunk.x.back() / kChunkInputs &&
         std::ranges::adjacent_find(chunk.x, [](Bits a, Bits b) { return b != a + 1; }) == chunk.x.end();
}

// What the workers share.
struct Job {
  Comparison& comparison;
  Scoring scoring;
  std::vector<Axis> axes;
  SeenInputs seen;
  std::vector<Watcher*> watchers;
  Records records{};
};

class Comparer final : public BatchWorker {
 public:
  explicit Comparer(Job& job) : job_(job) {
    const Result& result = job.comparison.result;
    if (job.comparison.model_mismatches)
      model_ = result.candidate.subject(AssumedRounding::nearest, result.coverage.mpfr_only)();
  }

  void work(Batch& batch) override {
    accuracy_ = {};
    mismatches_ = 0;
    first_mismatches_.clear();
    if (!job_.comparison.result.coverage.ranges.empty()) keep_those_in_range(batch);
    if (batch.got.empty()) return;
    batch.chunk.consecutive = is_consecutive(batch.chunk);
    Scorer(job_.scoring, job_.records, batch.first < kShortDump ? kTiesAmongFew : kTiesAmongMany)
        .score(batch.chunk, batch.got, accuracy_);
    watched_.clear();
    for (const Watcher* watcher : job_.watchers)
      watched_.emplace_back(watcher->fresh())->see(batch.chunk, batch.got);
    if (model_) find_mismatches(batch);
  }

  void finish(const Batch& batch) override {
    if (batch.got.empty()) return;
    Comparison& total = job_.comparison;
    total.result.accuracy.append(accuracy_);
    job_.seen.see(batch.chunk);
    for (size_t i = 0; i < watched_.size(); ++i) job_.watchers[i]->append(*watched_[i]);
    if (total.model_mismatches) *total.model_mismatches += mismatches_;
    for (const Mismatch& mismatch : first_mismatches_) {
      if (total.first_mismatches.size() < kMostMismatches) total.first_mismatches.push_back(mismatch);
    }
  }

 private:
  void keep_those_in_range(Batch& batch) {
    Chunk& chunk = batch.chunk;
    const bool pairs = !chunk.y.empty();
    kept_.clear();
    for (size_t i = 0; i < chunk.x.size(); ++i) {
      if (job_.axes[0].index_of(chunk.x[i]) && (!pairs || job_.axes[1].index_of(chunk.y[i])))
        kept_.push_back(i);
    }
    for (AlignedVector<Bits>* column : {&chunk.x, &chunk.y, &batch.got}) {
      if (column->empty()) continue;
      for (size_t i = 0; i < kept_.size(); ++i) (*column)[i] = (*column)[kept_[i]];
      column->resize(kept_.size());
    }
  }

  void find_mismatches(const Batch& batch) {
    const Format format = format_of(job_.scoring.dtype);
    modelled_.resize(batch.got.size());
    model_(batch.chunk.x, batch.chunk.y, modelled_);
    for (size_t i = 0; i < modelled_.size(); ++i) {
      const Bits got = batch.got[i];
      if (format.same_or_both_nan(got, modelled_[i])) continue;
      if (mismatches_++ >= kMostMismatches) continue;
      first_mismatches_.push_back(
          {batch.first + (kept_.empty() ? i : kept_[i]), batch.chunk.input(i), got, modelled_[i]});
    }
  }

  Job& job_;
  Runner model_;
  AlignedVector<Bits> modelled_;
  std::vector<size_t> kept_;  // with ranges: where in the batch each element was
  Accuracy accuracy_;
  std::vector<std::unique_ptr<Watcher>> watched_;
  uint64_t mismatches_ = 0;
  std::vector<Mismatch> first_mismatches_;
};

}  // namespace

Candidate prepare_for_dumps(std::string_view kernel, const KernelOptions& options, size_t input_files) {
  std::vector<Candidate> candidates = prepare(kernel, options);
  if (candidates.size() != 1)
    fail("{} names {} kernels; give one value to each parameter", in_quotes(kernel), candidates.size());
  check_arity(in_quotes(candidates[0].kernel.source), candidates[0].arity, input_files);
  return std::move(candidates[0]);
}

std::optional<Type> dtype_for_dumps(std::string_view kernel, const KernelOptions& options,
                                    const std::vector<DumpName>& files) {
  const auto has_header = [](const DumpName& file) {
    return format_by_extension(file.path) == DumpFormat::npy;
  };
  if (!is_operator(kernel, options.folder) || std::ranges::any_of(files, has_header)) return std::nullopt;
  return prepare(kernel, options).front().options.dtype;
}

DumpSet open_dumps(const CompareRequest& request) {
  std::vector<DumpName> files = request.inputs;
  files.push_back(request.got);
  const bool open = !request.dtype && request.kernel;
  return {request.inputs, request.got,
          open ? dtype_for_dumps(*request.kernel, request.options, files) : request.dtype};
}

Comparison compare(const CompareRequest& request, const Execution& execution,
                   std::span<Watcher* const> watchers) {
  DumpSet dumps = open_dumps(request);
  return compare(request, dumps, execution, watchers);
}

Comparison compare(const CompareRequest& request, DumpSet& dumps, const Execution& execution,
                   std::span<Watcher* const> watchers) {
  const DefaultFloatEnvironment environment;
  Comparison comparison{
      {candidate_for(request, dumps.dtype()), request.coverage, false, {}}, request.inputs, request.got};
  Result& result = comparison.result;
  const Coverage& coverage = result.coverage;
  if (request.kernel) comparison.model_mismatches = 0;
  const std::vector<Axis> axes = axes_for(result.candidate, coverage);
  Job job{comparison,
          {dumps.dtype(), result.candidate.kernel.function, coverage.ignore_subnormals, coverage.mpfr_only,
           coverage.budgets},
          axes,
          {axes, dumps.size()},
          {watchers.begin(), watchers.end()}};
  const auto standard = coverage.standard ? watch_dump(*coverage.standard, job.scoring) : nullptr;
  if (standard) job.watchers.push_back(standard.get());

  // Otherwise an element does not keep its place in its launch.
  const size_t launch = launch_length(result.candidate);
  const bool in_launches = launch <= kChunkInputs && coverage.ranges.empty();
  refuse_rows(result.candidate);
  if (!in_launches) require_elementwise(result.candidate);
  comparison.elements = stream_dumps(dumps, result.candidate.arity, in_launches ? launch : 1, execution,
                                     [&] { return std::make_unique<Comparer>(job); });
  if (result.accuracy.positions() == 0) {
    fail("no element of {} is in the range {}", in_quotes(request.inputs[0].text()),
         printable(join(coverage.ranges, " and ")));
  }
  take_peaks_as_witnesses(coverage.budgets, result.accuracy);
  result.exhaustive = job.seen.all();
  if (standard) result.standard = standard->verdict();
  comparison.warnings = dumps.warnings();
  return comparison;
}

}  // namespace ulplab
