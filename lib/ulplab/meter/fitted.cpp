#include "ulplab/meter/fitted.h"

#include <fmt/ranges.h>

#include "ulplab/ir/builder.h"
#include "ulplab/number/value_text.h"

namespace ulplab::meter {
namespace {

// x^0 or x^1 times a polynomial, or a quotient of two, in x or its square. The factor keeps the sign of a
// zero. It comes after the division, since some chips' Div flushes subnormals.
struct Factored {
  bool times_x = false;
  bool squared = false;
  std::vector<double> above{};
  std::vector<double> below{};  // empty if there is nothing to divide by
};

// Every coefficient from `first` on, or every second one, up to the last that is not zero.
std::vector<double> terms_of(const std::vector<double>& c, size_t first, bool squared) {
  std::vector<double> terms;
  for (size_t power = first; power < c.size(); power += squared ? 2 : 1) terms.push_back(c[power]);
  while (!terms.empty() && terms.back() == 0) terms.pop_back();
  return terms;
}

Factored factored(const fit::FitProblem& problem, const fit::Fit& fit) {
  const bool divides = !terms_of(fit.denominator, 1, false).empty();
  // A quotient may come out even or odd without being asked to.
  const auto lacks = [&](size_t parity) {
    return divides && terms_of(fit.denominator, 1, true).empty() &&
           terms_of(fit.coefficients, parity, true).empty();
  };
  const bool even = problem.terms == fit::Terms::even || lacks(1);
  Factored form{!even && fit.coefficients.size() > 1 && fit.coefficients[0] == 0,
                even || problem.terms == fit::Terms::odd || lacks(0)};
  form.above = terms_of(fit.coefficients, form.times_x ? 1 : 0, form.squared);
  if (form.above.empty()) form.above = {0};
  if (divides) form.below = terms_of(fit.denominator, 0, form.squared);
  return form;
}

}  // namespace

std::string source_of(const fit::FitProblem& problem, const fit::Fit& fit) {
  const Factored form = factored(problem, fit);
  const auto poly = [&](const std::vector<double>& c) {
    return fmt::format("poly({}, {:a})", form.squared ? "x * x" : "x", fmt::join(c, ", "));
  };
  if (form.below.empty()) return (form.times_x ? "x * " : "") + poly(form.above);
  const std::string quotient = poly(form.above) + " / " + poly(form.below);
  return form.times_x ? "x * (" + quotient + ")" : quotient;
}

Candidate candidate_of(const fit::FitProblem& problem, const fit::Fit& fit, const KernelOptions& options) {
  const Factored form = factored(problem, fit);
  const bool divides = !form.below.empty();
  const bool narrow = options.target->has(ir::Op::mul, options.dtype) &&
                      (!divides || options.target->has(ir::Op::div, options.dtype)) &&
                      problem.coefficients.value_or(options.dtype) == options.dtype;
  const Type compute = narrow ? options.dtype : Type::fp32;
  kernels::Kernel kernel{
      divides ? "rational" : "poly", {{"compute", std::string(name_of(compute))}}, {}, problem.function};
  const ir::Value x = cast(input(kernel.program, options.dtype), compute);
  const ir::Value u = form.squared ? x * x : x;
  const auto poly = [&](const std::vector<double>& c) {
    ir::Value sum = constant_like(x, c.back());
    for (size_t k = c.size() - 1; k-- > 0;) sum = mad(sum, u, c[k]);
    return sum;
  };
  ir::Value y = poly(form.above);
  if (divides) y = y / poly(form.below);
  kernel.program.result = cast(form.times_x ? x * y : y, options.dtype).index;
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
