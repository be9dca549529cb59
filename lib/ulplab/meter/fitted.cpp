#include "ulplab/meter/fitted.h"

#include "ulplab/ir/builder.h"
#include "ulplab/number/value_text.h"

namespace ulplab::meter {
namespace {

// x^0 or x^1 times a polynomial in x or its square. The factor keeps the sign of a zero.
struct Factored {
  bool times_x = false;
  bool squared = false;
  std::vector<double> coefficients{};
};

Factored factored(const fit::FitProblem& problem, const fit::Fit& fit) {
  const bool no_constant = problem.terms != fit::Terms::even && fit.degree() > 0 && fit.coefficients[0] == 0;
  Factored form{no_constant, problem.terms != fit::Terms::all};
  for (int power = no_constant ? 1 : 0; power <= fit.degree(); power += form.squared ? 2 : 1)
    form.coefficients.push_back(fit.coefficients[power]);
  while (form.coefficients.size() > 1 && form.coefficients.back() == 0) form.coefficients.pop_back();
  return form;
}

}  // namespace

std::string source_of(const fit::FitProblem& problem, const fit::Fit& fit) {
  const Factored form = factored(problem, fit);
  std::string text = fmt::format("{}poly({}", form.times_x ? "x * " : "", form.squared ? "x * x" : "x");
  for (const double c : form.coefficients) text += fmt::format(", {:a}", c);
  return text + ")";
}

Candidate candidate_of(const fit::FitProblem& problem, const fit::Fit& fit, const KernelOptions& options) {
  const bool narrow = options.target->has(ir::Op::mul, options.dtype) &&
                      problem.coefficients.value_or(options.dtype) == options.dtype;
  const Type compute = narrow ? options.dtype : Type::fp32;
  kernels::Kernel kernel{"poly", {{"compute", std::string(name_of(compute))}}, {}, problem.function};
  const Factored form = factored(problem, fit);
  const ir::Value x = cast(input(kernel.program, options.dtype), compute);
  const ir::Value u = form.squared ? x * x : x;
  ir::Value sum = constant_like(x, form.coefficients.back());
  for (size_t k = form.coefficients.size() - 1; k-- > 0;) sum = mad(sum, u, form.coefficients[k]);
  kernel.program.result = cast(form.times_x ? x * sum : sum, options.dtype).index;
  return prepare(std::move(kernel), options);
}

std::string range_of(const fit::FitProblem& problem, Type dtype) {
  const Format format = format_of(dtype);
  // An end that the dtype holds is written in hex, since its shortest decimal could exclude it.
  const auto text = [&](double end) {
    const std::string decimal = fmt::format("{}", end);
    const bool held = format.to_double(round_to(format, end)) == end;
    return held && parse_real(format, decimal) != end ? fmt::format("{:a}", end) : decimal;
  };
  return fmt::format("{}:{}", text(problem.lo), text(problem.hi));
}

}  // namespace ulplab::meter
