#include "ulplab/meter/candidate.h"

#include "ulplab/exec/row_machine.h"
#include "ulplab/language/printer.h"
#include "ulplab/number/value_text.h"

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
    if (lowered_.row > 0)
      return [machine = exec::RowMachine(lowered_.with_rounding(rounding), mpfr_only)](
                 const Columns& inputs, auto got) mutable { machine.run(inputs, got); };
    return [machine = exec::Machine(lowered_.with_rounding(rounding), mpfr_only)](
               const Columns& inputs, auto got) mutable { machine.run(inputs, got); };
  }
  std::optional<lower::Cost> cost() const override { return cost_; }
  std::vector<std::string> assumed() const override { return lowered_.assumed(); }
  std::optional<std::string> identity() const override {
    return join(*print(kernel_, options_, source_.get()).lines, "\n");
  }
  score::Description description() const override {
    if (const std::optional<lower::Iteration>& it = cost_.iteration)
      return {"a program",
              "use show or explain",
              {{"cycles", fmt::format("{} a tile, {:.4f} an element; {}", cost_.cycles, cost_.per_element(),
                                      iteration_text(*it))},
               {"registers", std::to_string(it->registers) + (it->spills ? " (it spills)" : "")}}};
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

exact::RowFunction Candidate::row_function() const {
  return {kernel.function, parse_real(kFp32, rows.value().eps), rows->gamma, rows->beta};
}

size_t Candidate::launch_length() const {
  return std::max<size_t>(subject->launch_length(), rows ? rows->length : 1);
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

std::optional<RowSetting> rows_for(std::string_view name, const exact::Expression& function, bool over_rows,
                                   KernelOptions& options) {
  score::LaunchOptions& launch = options.launch;
  if (!over_rows && (launch.row || launch.eps))
    fail("{} is for a function of rows, such as layernorm, not {}", option_text(launch.row ? "row" : "eps"),
         in_quotes(function.text.empty() ? name : function.text));
  if (!over_rows) return std::nullopt;
  if (!launch.row) launch.row = options.default_row;
  if (!launch.row)
    fail("{} needs the length of a row, as in {}", printable(function.over_rows() ? function.text : name),
         option_text("row", "1024"));
  if (*launch.row > kLongestRow)
    fail("a row has at most {} elements, and those of the input have {}; give their length with {}",
         with_commas(kLongestRow), with_commas(*launch.row), option_text("row"));
  const std::string eps = launch.eps.value_or(std::string(kernels::kDefaultEps));
  if (const double value = parse_real(kFp32, eps); !(value >= 0) || std::isinf(value))
    fail("{} takes a finite number from 0, not {}", option_text("eps"), in_quotes(eps));
  return RowSetting{static_cast<uint64_t>(*launch.row), eps, is_one_a_row(function)};
}

Candidate prepare(kernels::Kernel kernel, const KernelOptions& options,
                  std::shared_ptr<const language::Source> source) {
  const int arity = kernel.program.arity();
  if (options.function) kernel.function = exact::parse_expression(*options.function);
  if (options.function) check_arity(kernel.function, printable(kernel.source), arity);
  Candidate candidate{
      .kernel = std::move(kernel), .options = options, .arity = arity, .source = std::move(source)};
  const kernels::Kernel& own = candidate.kernel;
  score::LaunchOptions& launch =
      candidate.options.launch = {.row = options.launch.row, .eps = options.launch.eps};
  const bool over_rows =
      own.function.over_rows() || (own.program.over_rows() && without_dead_code(own.program).over_rows());
  // The kernel's own eps is the reference's too.
  if (over_rows && !own.parameter("eps").empty()) launch.eps = own.parameter("eps");
  candidate.rows = rows_for(own.source, own.function, over_rows, candidate.options);
  launch.eps = options.launch.eps;
  candidate.options.modes.row = launch.row.value_or(0);
  candidate.subject = std::make_shared<ProgramSubject>(candidate);
  if (!candidate.rows) return candidate;
  const lower::Step& result = candidate.lowered().steps[candidate.lowered().result];
  if (result.per_row && !candidate.rows->one_output && !own.function.nodes.empty())
    fail("{} returns one value for a row, and {} has one for each element", printable(own.source),
         in_quotes(own.function.text));
  candidate.rows->one_output = result.per_row;
  return candidate;
}

language::Source written_out(const Candidate& candidate) {
  candidate.lowered();
  return print(candidate.kernel, candidate.options, candidate.source.get());
}

}  // namespace ulplab::meter
