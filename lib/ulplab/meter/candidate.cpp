#include "ulplab/meter/candidate.h"

#include "ulplab/exec/machine.h"
#include "ulplab/language/printer.h"

namespace ulplab::meter {
namespace {

language::Source print(const kernels::Kernel& kernel, const KernelOptions& options,
                       const language::Source* source) {
  language::Source names = source != nullptr ? *source : language::Source{};
  // A built-in's function is written in x, y, z and w, and so is one that the user gives.
  if (source == nullptr || options.function) names.inputs = {"x", "y", "z", "w"};
  names.inputs.resize(kernel.program.arity());
  return print_kernel(kernel, names, *options.target, options.dtype);
}

class ProgramSubject final : public score::Subject {
 public:
  explicit ProgramSubject(const Candidate& candidate)
      : kernel_(candidate.kernel),
        options_(candidate.options),
        source_(candidate.source),
        lowered_(lower::lower(kernel_.program, *options_.target, options_.modes, kernels::software_routine)),
        cost_(cost_of(lowered_, *options_.target, options_.tile)) {}

  score::Runner runner(ir::AssumedRounding rounding, bool mpfr_only) const override {
    return [machine = exec::Machine(lowered_.with_rounding(rounding), mpfr_only)](
               const Columns& inputs, auto got) mutable { machine.run(inputs, got); };
  }
  std::optional<lower::Cost> cost() const override { return cost_; }
  std::vector<std::string> assumed() const override { return lowered_.assumed(); }
  std::optional<std::string> identity() const override {
    return join(*print(kernel_, options_, source_.get()).lines, "\n");
  }
  score::Description description() const override {
    return {
        "a program",
        "use show or explain",
        {{"cycles", fmt::format("{} a tile, {:.4f} an element", cost_.cycles, cost_.per_element())},
         {"buffer", with_commas(cost_.buffer_bytes) + (cost_.fits ? " bytes" : " bytes (does not fit)")}}};
  }
  const lower::Lowered* program() const override { return &lowered_; }

 private:
  kernels::Kernel kernel_;
  KernelOptions options_;
  std::shared_ptr<const language::Source> source_;
  lower::Lowered lowered_;
  lower::Cost cost_;
};

}  // namespace

score::RunnerFactory Candidate::runners(ir::AssumedRounding rounding, bool mpfr_only) const {
  return [kept = subject, rounding, mpfr_only] { return kept->runner(rounding, mpfr_only); };
}

score::Scoring Candidate::scoring(const Coverage& coverage) const {
  return {options.dtype,    kernel.function, coverage.ignore_subnormals, coverage.mpfr_only,
          coverage.budgets, coverage.atol,   options.out_dtype};
}

const lower::Lowered& Candidate::lowered() const {
  if (const lower::Lowered* program = subject->program()) return *program;
  const score::Description is = subject->description();
  fail("{} is {}, not a program, so it has no instructions to show; {}", in_quotes(kernel.source), is.kind,
       is.use);
}

std::string arity_text(int arity) {
  constexpr std::array<std::string_view, kMostOperands> kWords = {"one input", "two inputs", "three inputs",
                                                                  "four inputs"};
  return arity >= 1 && arity <= kMostOperands ? std::string(kWords.at(arity - 1))
                                              : count_text(arity, "input");
}

void check_arity(const exact::Expression& function, std::string_view name, int arity) {
  if (function.arity > arity)
    fail("function {} has {}, and {} has {}", in_quotes(function.text), arity_text(function.arity), name,
         split(arity_text(arity), " ")[0]);
}

Candidate prepare(kernels::Kernel kernel, const KernelOptions& options,
                  std::shared_ptr<const language::Source> source) {
  const int arity = kernel.program.arity();
  if (options.function) kernel.function = exact::parse_expression(*options.function);
  if (options.function) check_arity(kernel.function, printable(kernel.source), arity);
  Candidate candidate{
      .kernel = std::move(kernel), .options = options, .arity = arity, .source = std::move(source)};
  candidate.options.launch = {};
  candidate.subject = std::make_shared<ProgramSubject>(candidate);
  return candidate;
}

language::Source written_out(const Candidate& candidate) {
  candidate.lowered();
  return print(candidate.kernel, candidate.options, candidate.source.get());
}

}  // namespace ulplab::meter
