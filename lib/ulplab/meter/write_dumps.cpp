#include "ulplab/meter/write_dumps.h"

#include <deque>
#include <numeric>

#include "ulplab/dump/dump_writer.h"
#include "ulplab/meter/dump_stream.h"
#include "ulplab/meter/measure.h"
#include "ulplab/meter/output_runner.h"
#include "ulplab/meter/row_set.h"
#include "ulplab/meter/values.h"
#include "ulplab/number/float_environment.h"

namespace ulplab::meter {
namespace {

class OutputWorker final : public BatchWorker {
 public:
  OutputWorker(const Candidate& candidate, const Coverage& coverage, const dump::DumpSet& inputs,
               dump::DumpWriter& writer)
      : runner_(output_runner(candidate, coverage)),
        candidate_(candidate),
        name_(in_quotes(inputs.name(0).text())),
        writer_(writer) {}

  void work(Batch& batch) override {
    batch.got.resize(outputs_for(batch.first + batch.chunk.size()) - outputs_for(batch.first));
    runner_(batch.chunk.view(), batch.got);
    bytes_ = writer_.encode(batch.got);
  }

  void finish(const Batch& batch) override { writer_.write_encoded(bytes_, batch.got.size()); }

 private:
  uint64_t outputs_for(uint64_t inputs) const {
    const dump::ArrayShape shape = shape_of_outputs(name_, {inputs}, candidate_);
    return std::accumulate(shape.begin(), shape.end(), uint64_t{1}, std::multiplies());
  }

  score::Runner runner_;
  const Candidate& candidate_;
  std::string name_;
  dump::DumpWriter& writer_;
  std::string bytes_;
};

}  // namespace

uint64_t write_outputs(const Candidate& candidate, dump::DumpSet& inputs, const std::filesystem::path& output,
                       const Coverage& coverage, const score::Execution& execution) {
  std::optional<dump::ArrayShape> shape = inputs.shape();
  if (shape) candidate.subject->warn_of_shape(*shape);
  if (candidate.rows) check_rows_of(inputs, candidate);
  if (shape) shape = shape_of_outputs(in_quotes(inputs.name(0).text()), *shape, candidate);
  dump::DumpWriter writer(output, candidate.options.result_type(), shape);
  stream_dumps(inputs, candidate.arity, candidate.launch_length(), execution,
               [&] { return std::make_unique<OutputWorker>(candidate, coverage, inputs, writer); });
  writer.commit();
  return writer.count();
}

score::InputSet inputs_for_device(const KernelOptions& options, int arity, Coverage coverage) {
  const std::optional<std::string>& function = options.function;
  const exact::Expression expression = exact::parse_expression(function.value_or("x"));
  require_elementwise(expression);
  if (arity > kMostOperands)
    fail("a function has at most {}, and {} output files are given", arity_text(kMostOperands), arity);
  if (function && expression.arity != arity)
    fail("function {} has {}, so give {} output file{}", in_quotes(expression.text),
         arity_text(expression.arity), split(arity_text(expression.arity), " ")[0],
         expression.arity == 1 ? "" : "s");
  std::vector<score::Axis> axes = axes_for({{"the set of inputs", {}, {}, {}}, options, arity}, coverage);
  if (!coverage.values.empty()) return listed_inputs(coverage, options);
  coverage = sampled_if_wide(std::move(coverage), options.dtype, arity);
  return inputs_for(options.dtype, std::move(axes), expression, coverage, options.out_dtype);
}

uint64_t write_inputs(const score::InputSet& inputs, Type dtype,
                      const std::vector<std::filesystem::path>& outputs, const score::Execution& execution) {
  const DefaultFloatEnvironment environment;
  std::error_code ignored;
  const auto place = [&](size_t i) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(outputs[i], ignored), ignored);
  };
  for (size_t i = 0; i < outputs.size(); ++i) {
    for (size_t k = 0; k < i; ++k) {
      if (place(i) == place(k))
        fail("{} is given for {}", in_quotes(outputs[k].string()),
             outputs.size() == 2 ? "both inputs; name two files" : "two inputs; name a file for each");
    }
  }
  std::deque<dump::DumpWriter> writers;
  for (const auto& path : outputs) writers.emplace_back(path, dtype);
  score::Chunk chunk;
  for (size_t i = 0; i < inputs.chunks(); ++i) {
    inputs.fill(i, chunk);
    for (size_t k = 0; k < writers.size(); ++k) writers[k].write(chunk.columns.at(k));
    if (execution.progress) execution.progress(chunk.size());
  }
  for (dump::DumpWriter& writer : writers) writer.commit();
  return writers.front().count();
}

}  // namespace ulplab::meter
